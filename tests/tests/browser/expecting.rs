//! An expectation holds only if the page is so, and otherwise says what is there.

use std::time::Duration;

use arc_core::Code;
use arc_core::tools::{Click, Expect, Wait};
use arc_tests::Calls;
use arc_tests::browser::Tab;
use serde_json::json;

const BRIEFLY: Duration = Duration::from_millis(200);

#[tokio::test]
async fn each_part_holds_or_fails_with_what_is_there() {
    let tab = Tab::new().await;
    tab.show(
        "<ul><li><input type=checkbox checked> Milk<li><input type=checkbox> Eggs</ul><input aria-label=New value=Figs>
        <p hidden>Secret</p><button onclick=\"console.error('broke'); fetch('/status/500')\">Break</button>",
    )
    .await;
    let expect = Expect::new;
    for holds in [
        expect().on(r#"checkbox checked (in "Milk")"#).text("eggs").url("/page.html").clean(true),
        expect().on("checkbox").count(2),
        expect().on("dialog").count(0),
        expect().on(r#"checkbox checked (in "Eggs")"#).absent(true),
        expect().text("Figs").absent(true),
        expect().text("Secret").absent(true),
    ] {
        tab.ok(holds).await;
    }
    tab.ok(Click::new("button")).await;
    for (fails, found) in [
        (expect().on(r#"checkbox checked (in "Eggs")"#), r#"unchecked (in "Eggs")"#),
        (expect().on("checkbox").count(3), "found 2"),
        (expect().on("checkbox").count(0), "found 2"),
        (expect().on("button").absent(true), r#"button "Break""#),
        (expect().text("Figs"), r#"textbox "New""#),
        (expect().text("Milk").absent(true), "it shows"),
        (expect().on("button").url("/orders"), "/page.html"),
        (expect().clean(true), "1 console error and 1 failed request"),
    ] {
        let refusal = tab.refused(fails.at_most(BRIEFLY)).await;
        assert!(refusal.code() == Code::ExpectationFailed && refusal.message().contains(found), "{refusal}");
    }
    tab.show("Calm").await;
    tab.ok(expect().clean(true)).await;
}

#[tokio::test]
async fn one_that_could_not_fail_is_refused_before_a_browser_is_needed() {
    let tab = Tab::new().await;
    for mut arguments in [
        json!({}),
        json!({"clean": false, "text": "", "url": ""}),
        json!({"absent": true, "url": "/"}),
        json!({"count": 2, "text": "Milk"}),
        json!({"on": "button", "count": 2, "absent": true}),
        json!({"text": " "}),
        json!({"text": "Milk", "seconds": 61}),
    ] {
        arguments["action"] = "expect".into();
        let refusal = tab.agent.refused("arc_browser_act", arguments.clone()).await;
        assert_eq!(refusal.code(), Code::InvalidArgument, "{arguments}");
    }
}

#[tokio::test]
async fn a_wait_may_be_long_and_its_timeout_shows_the_page() {
    let tab = Tab::new().await;
    tab.show(
        "<p id=out>Building</p><script>fetch('/status/503');
        setTimeout(() => out.innerHTML = '<a href=#>Report</a>', 6500)</script>",
    )
    .await;
    let late = tab.refused(Wait::for_node("link").at_most(BRIEFLY)).await;
    assert_eq!(late.code(), Code::Timeout);
    assert!(late.message().contains("\"Building\"") && late.message().contains("/status/503"), "{late}");
    assert!(tab.ok(Wait::for_node("link").at_most(Duration::from_secs(60))).await.text.contains("Report"));
    assert_eq!(tab.refused(Wait::new(Duration::from_secs(6))).await.code(), Code::InvalidArgument);
}

#[tokio::test]
async fn nothing_is_absent_from_a_page_that_cannot_be_read() {
    let tab = Tab::new().await;
    tab.show("<button onclick=alert()>Ask</button><a href=/after/60000>Leave</a>").await;
    let gone =
        || [Expect::new().text("Ask"), Expect::new().on("button")].map(|it| it.absent(true).at_most(BRIEFLY));
    tab.ok(Click::new("button")).await;
    for expectation in gone() {
        assert_eq!(tab.refused(expectation).await.code(), Code::DialogOpen);
    }
    tab.open("page.html").await;
    tab.ok(Click::new("link")).await;
    for expectation in gone() {
        assert_eq!(tab.refused(expectation).await.code(), Code::ExpectationFailed);
    }
}

//! Mocks stage a page's data. They become none of its code, and open no way off loopback.

use std::time::Duration;

use arc_core::tools::{Click, Expect, ListRequests, Mock, Reload, Screenshot, SetConditions};
use arc_tests::browser::{Tab, tree};

use crate::boundary::Forbidden;

/// A button that asks for each address, and shows what came.
fn asking(addresses: &[&str]) -> String {
    format!(
        "<p id=out></p><button id=go>Ask</button><script>go.onclick = async () => {{
          out.textContent = 'Loading';
          const init = {{method: 'PUT', headers: {{'x-shop': '1'}}, credentials: 'include'}};
          const ask = (url) => fetch(url, init).then(async (it) => `${{it.status}} ${{await it.text()}}`, () => 'no answer');
          out.textContent = (await Promise.all({addresses:?}.map(ask))).join(' / ');
        }}</script>"
    )
}

async fn ask(tab: &Tab, expected: &str) {
    tab.ok(Click::new("button")).await;
    tab.ok(Expect::new().text(expected).at_most(Duration::from_secs(30))).await;
}

#[tokio::test]
async fn empty_error_and_loading_states_are_staged_and_still_disclosed_when_lifted() {
    let tab = Tab::new().await;
    tab.show(&asking(&["/status/200?page=1"])).await;
    let set = async |mock| tab.ok(SetConditions::new().mock(mock)).await;
    set(Mock::new("/status/200").method("get").body("[]")).await;
    ask(&tab, "200 status 200").await;
    set(Mock::new("/status/200").body("[]")).await;
    ask(&tab, "200 []").await;
    set(Mock::new("/status/*").status(503).body("down")).await;
    ask(&tab, "503 down").await;
    set(Mock::new("/status/*").status(202).delay(Duration::from_millis(50))).await;
    ask(&tab, "202").await;
    set(Mock::new("/status/*").delay(Duration::from_secs(600))).await;
    ask(&tab, "Loading").await;
    assert_eq!(tab.ok(ListRequests::new().find("pending delayed")).await.requests.len(), 1);

    tab.ok(SetConditions::new().reset(true)).await;
    let page = tab.ok(Expect::new().text("200 status 200").at_most(Duration::from_secs(30))).await;
    assert!(page.text.ends_with("[4 mocked requests on this page]"), "{}", page.text);
    let receipt = tab.ok(Screenshot::new("After the mocks")).await;
    let captured = receipt.page.as_ref().unwrap();
    assert_eq!((captured.mocked_requests, captured.failed_requests), (Some(4), Some(1)));
    assert_eq!(tab.ok(Reload::new()).await.mocked_requests, 0);
}

#[tokio::test]
async fn a_body_becomes_no_script_style_frame_or_page() {
    let tab = Tab::new().await;
    tab.folder.write("app.js", "document.body.append('real script')");
    tab.folder.write("worker.js", "onfetch = (event) => event.respondWith(fetch(event.request.url))");
    tab.publish("frame.html", "real frame");
    let register = "<script>navigator.serviceWorker.register('worker.js'); navigator.serviceWorker.ready.then(() => document.body.append('Ready'))</script>";
    tab.show(&format!(
        "<iframe src=frame.html></iframe><script src=app.js></script>{register}{}",
        asking(&["/a"])
    ))
    .await;
    tab.ok(Expect::new().text("Ready").at_most(Duration::from_secs(30))).await;
    let painted = Mock::new("*").body("document.title = 'painted'").content_type("text/javascript");
    tab.ok(SetConditions::new().mock(painted)).await;
    let page = tab.ok(Reload::new()).await;
    assert!(page.title == "page.html" && page.mocked_requests == 0, "{}", page.text);
    assert!(tree(&page).contains("real script") && tree(&page).contains("real frame"), "{}", page.text);
    ask(&tab, "200 document.title").await;
}

#[tokio::test]
async fn no_mock_lets_a_request_leave_loopback() {
    let (tab, forbidden) = (Tab::new().await, Forbidden::new());
    let away = format!("http://{}", forbidden.host());
    let addresses = [
        format!("{away}/answered"),
        format!("{away}/slowed"),
        "/moved".into(),
        format!("/redirect?to={away}/a"),
    ];
    tab.show(&asking(&addresses.each_ref().map(String::as_str))).await;
    let slow = |url: &str| Mock::new(url).delay(Duration::from_millis(10));
    let set = SetConditions::new().mock(Mock::new(&addresses[0]).method("PUT").body("staged"));
    tab.ok(set
        .mock(Mock::new("/moved").status(302).body(&away))
        .mock(slow(&format!("{away}/*")))
        .mock(slow("*")))
        .await;
    ask(&tab, &format!("200 staged / no answer / 302 {away} / no answer")).await;
    assert!(!forbidden.was_reached());
    let blocked = tab.ok(ListRequests::new().find("blocked")).await;
    assert!(blocked.body().contains("/slowed") && !blocked.body().contains("/answered"), "{}", blocked.text);
}

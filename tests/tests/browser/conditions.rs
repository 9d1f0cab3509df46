//! Conditions reach every page, reload none, and are disclosed.

use arc_core::tools::{
    Click, ColorScheme, Expect, OpenPage, Reload, Screenshot, SetConditions, Steps, TypeText, Viewport,
};
use arc_core::{Code, Host};
use arc_tests::browser::{Tab, tree};
use arc_tests::cli::Cli;
use arc_tests::{Calls, Folder};
use serde_json::json;

/// Says what it finds as it starts, and whenever its button is clicked.
const PROBE: &str = "<p id=found></p><button id=again>Again</button><script>
    const is = (query) => matchMedia(`(${query})`).matches;
    (again.onclick = () => found.textContent = [
      location.hash.slice(1), is('prefers-color-scheme: dark') ? 'dark' : 'light', is('prefers-reduced-motion') ? 'calm' : 'lively',
      is('pointer: coarse') ? 'finger' : is('hover') ? 'mouse' : 'nothing', navigator.languages[0], (1234.5).toLocaleString(),
      new Date(0).getHours(), new Date().getFullYear() === 2001 && new Intl.DateTimeFormat().format().endsWith('2001') ? 'then' : 'today',
    ].join(' '))()</script>";
const USUAL: &str = "light lively mouse en-US 1,234.5";
const STAGED: &str = "dark calm finger de-DE 1.234,5 9 then";

fn everything() -> SetConditions {
    let set = SetConditions::new()
        .width(375)
        .height(667)
        .color_scheme(ColorScheme::Dark)
        .touch(true)
        .reduced_motion(true);
    set.locale("de-DE").timezone("Asia/Tokyo").now("2001-06-01T12:00:00Z")
}

#[tokio::test]
async fn conditions_come_and_go_without_a_reload_and_receipts_tell_of_them() {
    let tab = Tab::new().await;
    let page = tab.show(&format!("<input aria-label=Note>{PROBE}")).await;
    assert!(tree(&page).contains(USUAL) && page.notes().is_empty(), "{}", page.text);
    let plain = json!(tab.ok(Screenshot::new("Plain")).await.data);
    assert_eq!(
        (&plain["conditions"], &plain["failed_requests"], &plain["mocked_requests"]),
        (&json!({}), &json!(0), &json!(0))
    );
    tab.ok(TypeText::new("textbox", "half a thought")).await;

    tab.ok(everything()).await;
    let page = tab.ok(Click::new("button")).await;
    assert!(page.text.contains(STAGED), "{}", page.text);
    insta::assert_snapshot!(page.notes()[0], @"[conditions: width 375, height 667, color_scheme dark, touch, reduced_motion, locale de-DE, timezone Asia/Tokyo, now 2001-06-01T12:00:00Z]");
    let staged = tab.ok(Screenshot::new("Staged")).await;
    let captured = staged.page.as_ref().unwrap();
    assert_eq!((staged.width, captured.viewport), (375, Some(Viewport { width: 375, height: 667 })));
    assert_eq!(captured.conditions.as_ref(), Some(&page.conditions));
    assert!(staged.text.contains("color_scheme dark"), "{}", staged.text);

    tab.ok(SetConditions::new().reset(true)).await;
    tab.ok(Click::new("button")).await;
    let page = tab.look().await;
    assert!(
        [USUAL, "today", "half a thought"].iter().all(|text| tree(&page).contains(text)),
        "{}",
        page.text
    );
    let lifted = tab.ok(Screenshot::new("Lifted")).await;
    assert!(
        lifted.width == 1280 && lifted.page.as_ref().unwrap().lifted_conditions.contains(&"now".into()),
        "{}",
        lifted.text
    );
    let page = tab.ok(Reload::new()).await;
    assert!(page.notes().is_empty() && tree(&page).contains("today"), "{}", page.text);
}

#[tokio::test]
async fn conditions_set_before_the_first_page_reach_frames_workers_and_new_tabs() {
    let tab = Tab::new().await;
    let probe = tab.publish("probe.html", PROBE);
    tab.folder
        .write("worker.js", "postMessage(`worker ${new Date().getFullYear()} ${new Date(0).getHours()}`)");
    let url = tab.publish(
        "page.html",
        &format!(
            "<iframe src={}#frame></iframe><a href=probe.html#tab target=_blank>Tab</a> <button onclick=\"window.open('probe.html')\">Popup</button>
            <script>new Worker('worker.js').onmessage = ({{data}}) => document.body.append(data)</script>",
            probe.replace("127.0.0.1", "localhost")
        ),
    );
    let shows = |text: &str| Expect::new().text(text).at_most(std::time::Duration::from_secs(60));
    let steps =
        Steps::new().then(everything()).then(OpenPage::new(&url)).then(shows(&format!("frame {STAGED}")));
    tab.ok(steps.then(shows("worker 2001 9")).then(Click::new("link")).then(shows(&format!("tab {STAGED}"))))
        .await;
    assert_eq!(tab.ok(Screenshot::new("A new tab")).await.width, 375);
    let again = Steps::new().then(OpenPage::new(&url)).then(Click::new(r#"button "Popup""#));
    tab.ok(again.then(Expect::new().url("probe.html")).then(shows(STAGED))).await;
}

#[tokio::test]
async fn a_touch_screen_is_tapped_and_stays_through_a_full_page_screenshot() {
    let tab = Tab::new().await;
    tab.ok(SetConditions::new().touch(true).width(200).height(200)).await;
    tab.show(
        "<style>html { background: #f00; height: 900px } @media (pointer: coarse) { html { background: #00f } }</style>
        <button onclick=\"this.after(`${event.pointerType} ${matchMedia('(hover: none)').matches}`)\">Tap</button>",
    )
    .await;
    let png = tab.ok(Screenshot::new("All of it").full_page(true)).await.read().unwrap();
    assert_eq!(image::load_from_memory(&png).unwrap().to_rgb8().get_pixel(150, 800).0, [0, 0, 255]);
    let page = tab.ok(Click::new("button")).await;
    assert!(page.text.contains("touch true"), "{}", page.text);
}

#[tokio::test]
async fn offline_fails_requests_until_it_is_lifted_even_on_an_error_page() {
    let tab = Tab::new().await;
    tab.show("<button onclick=\"fetch('/status/200').catch(() => this.after('online: ' + navigator.onLine))\">Ask</button>").await;
    tab.ok(SetConditions::new().offline(true)).await;
    let page = tab.ok(Click::new("button")).await;
    assert!(
        page.text.contains("online: false") && page.text.contains("[conditions: offline]"),
        "{}",
        page.text
    );
    assert_eq!(tab.ok(Screenshot::new("Offline")).await.page.as_ref().unwrap().failed_requests, Some(1));
    let refusal = tab.refused(OpenPage::new(tab.site.url("page.html"))).await;
    assert!(refusal.message().contains("set offline"), "{refusal}");
    tab.ok(SetConditions::new().offline(false)).await;
    assert!(tree(&*tab.open("page.html").await).contains("Ask"));
}

#[tokio::test]
async fn a_wrong_value_is_named_and_starts_no_browser() {
    let tab = Tab::on(Host::builder(), Folder::empty()).await;
    let mock = |mock| json!({"mocks": [{"url": "/a", "status": 200}, mock]});
    for (arguments, named) in [
        (json!({"timezone": "Mars/Olympus"}), "Mars/Olympus"),
        (json!({"timezone": "Europe/Berln"}), "did you mean Europe/Berlin?"),
        (json!({"locale": "not a locale"}), "not a locale"),
        (json!({"now": "next week"}), "next week"),
        (json!({"color_scheme": "sepia"}), "sepia"),
        (json!({"width": 8001}), "width"),
        (mock(json!({"status": 500})), "mocks[1].url"),
        (mock(json!({"url": " ", "status": 500})), "mocks[1].url"),
        (mock(json!({"url": "file:///a", "status": 500})), "mocks[1].url"),
        (mock(json!({"url": "/a"})), "would change nothing"),
        (mock(json!({"url": "/a", "status": 101})), "mocks[1].status"),
        (mock(json!({"url": "/a", "delay": -1})), "mocks[1].delay"),
        (mock(json!({"url": "/a", "delay": 1e300})), "mocks[1].delay"),
        (
            mock(json!({"url": "/a", "status": 302, "content_type": "a/b\r\nLocation: /b"})),
            "mocks[1].content_type",
        ),
    ] {
        let refusal = tab.agent.refused("arc_browser_set", arguments.clone()).await;
        let words = format!("{} {}", refusal.message(), refusal.hint().unwrap_or_default());
        assert!(refusal.code() == Code::InvalidArgument && words.contains(named), "{arguments}: {words}");
    }
    assert!(tab.room.sessions().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_line_sets_a_mock_and_reads_its_request() {
    let tab = Tab::new().await;
    let url =
        tab.publish("page.html", "<script>fetch('/api/items', {method: 'PUT', body: 'pears'})</script>");
    let cli = Cli::new(tab.folder.path());
    cli.text(&["room", "set", "--access", "full"]);
    cli.text(&[
        "browser",
        "set",
        "--color-scheme",
        "dark",
        "--mock",
        "/api/*",
        "--status",
        "409",
        "--body",
        "taken",
    ]);
    assert!(cli.text(&["browser", "open", &url]).contains("color_scheme dark, mock /api/* 409"));
    assert!(
        cli.text(&["browser", "inspect", "requests", "--find", "api"])
            .contains("2 PUT /api/items 409 failed mocked fetch")
    );
    let read = cli.data(&["browser", "inspect", "request", "2", "--all"]);
    assert_eq!((&read["request_body"], &read["response_body"]), (&json!("pears"), &json!("taken")));
}

//! The rail's lists, and what the operator can do.

use std::fs;
use std::io::Write;
use std::net::TcpStream;

use arc_core::Code;
use arc_tests::{Calls, Folder, eventually, free_port, listening, static_server};
use fantoccini::key::Key;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

#[tokio::test]
async fn a_target_shows_live_health_and_a_log_that_stays_put_and_can_be_restarted_and_stopped() {
    let (served, port) = (Served::new(Folder::with(&[("health", "")])), free_port());
    let browser = Chromium::at(&served).await;
    browser.click("Work").await;
    served.cli.text(&["room", "set", "--access", "full"]);
    let target = json!({
        "action": "register", "name": "site", "cwd": served.folder.path(), "argv": static_server(port),
        "port": port, "health_path": "/health",
    });
    served.cli.ok("arc_preview_target", target).await;
    browser.shows("#work .badge", "Healthy").await;
    browser.shows(".message", "site is healthy").await;

    let mut visitor = TcpStream::connect(("127.0.0.1", port)).unwrap();
    visitor.write_all(b"GET /a-new-line HTTP/1.0\r\n\r\n").unwrap();
    browser.shows("#work .log", "/a-new-line").await;

    let pid = || served.cli.data(&["preview", "status"])["targets"][0]["pid"].clone();
    let before = pid();
    browser.click("Restart site").await;
    eventually("it had another process", async || ![&before, &json!(null)].contains(&&pid())).await;
    browser.shows("#work .card", &format!("pid {}", pid())).await;

    let request = |path: &str| drop(arc_tests::preview::get(port, path));
    browser.shows("#work .badge", "Healthy").await;
    (0..210).for_each(|line| request(&format!("/health?early-{line}")));
    browser.shows("#work .log", "early-209").await;
    let reading = "(({scrollTop, textContent}) => [scrollTop, textContent])(document.querySelector('.log'))";
    browser.value("document.querySelector('.log').scrollTop -= 20").await;
    let before = browser.value(reading).await;
    request("/health?late");
    fs::remove_file(served.folder.join("health")).unwrap();
    browser.shows("#work .badge", "Unhealthy").await;
    browser.shows("#work .log.paused", "").await;
    assert_eq!(browser.value(reading).await, before);
    browser.value("document.querySelector('.log').scrollTop += 20").await;
    browser.shows("#work .log", "?late").await;

    browser.click("Stop site").await;
    browser.shows("#work", "No servers running").await;
    eventually("the server was gone", async || !listening(port)).await;
}

#[tokio::test]
async fn a_session_can_be_closed_and_the_room_put_back_to_safe() {
    let served = Served::new(Folder::with(&[("index.html", "<title>Home page</title>")]));
    let port = free_port();
    // It outlasts the request to end, and so the change of the room's settings.
    let stubborn = ["sh", "-c", r#"trap '' TERM; exec "$@""#, "sh"].map(String::from);
    served.serve(stubborn.into_iter().chain(static_server(port)).collect(), port).await;
    served.cli.ok("arc_browser_open", json!({"url": format!("http://127.0.0.1:{port}/")})).await;
    let browser = Chromium::at(&served).await;
    browser.shows("#people .session", "Home page").await;
    browser.shows(".message", "shell opened a page").await;

    browser.click("Close browser of shell").await;
    browser.until("!document.querySelector('.session')").await;
    assert_eq!(served.cli.refused("arc_browser_snapshot", json!({})).await.code(), Code::NoSession);

    browser.click("Back to Safe").await;
    browser.shows("#access", "Safe").await;
    assert!(!listening(port));
    assert_eq!(served.cli.data(&["room", "show"])["access"], "safe");
    assert_eq!(browser.count("#room-header button").await, 0);
}

#[tokio::test]
async fn receipts_and_documents_are_listed() {
    let files =
        [("docs/plan.md", "Launch on 3 March"), ("todo.md", ""), ("private/pay.md", ""), (".hidden.md", "")];
    let served = Served::new(Folder::with(&files));
    served.cli.text(&["room", "set", "--deny", "private/"]);
    let browser = Chromium::at(&served).await;
    browser.click("Receipts").await;
    let receipt = served.add_artifact("A square");
    browser.shows("#receipts .card", receipt["sha256"].as_str().unwrap()).await;
    browser.until("document.querySelector('#receipts img[alt=\"A square\"]').naturalWidth === 24").await;

    fs::write(receipt["path"].as_str().unwrap(), "changed").unwrap();
    browser.refresh().await.unwrap();
    browser.shows(".message", "missing or damaged").await;

    browser.click("Files").await;
    browser.shows("#files-note", "2 documents").await;
    browser.press([char::from(Key::Tab)].into_iter().chain("PLAN".chars())).await;
    browser.shows("#files-note", "1 document").await;
    browser.click("docs/plan.md").await;
    browser.shows("#pane pre", "Launch on 3 March").await;

    let utf16: Vec<u8> = "\u{feff}Café in UTF-16".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, text) in [(&utf16[..], "Café in UTF-16"), (b"Caf\xe9 for \x803", "Café for €3")] {
        served.folder.write("docs/plan.md", bytes);
        browser.click("docs/plan.md").await;
        browser.shows("#pane pre", text).await;
    }

    served.cli.text(&["-C", "docs", "room", "show"]);
    browser.click("docs").await;
    browser.shows("#files .file", "plan.md").await;
    assert_eq!(browser.value("document.querySelector('#filter').value").await, "");
}

#[tokio::test]
async fn a_failed_target_is_viewed_as_its_log() {
    let (served, port) = (Served::new(Folder::with(&[("works", "")])), free_port());
    let script = r#"test -e works && exec "$@"; echo the config is gone; exit 3"#;
    let fragile = ["sh", "-c", script, "sh"].map(String::from);
    served.serve(fragile.into_iter().chain(static_server(port)).collect(), port).await;
    fs::remove_file(served.folder.join("works")).unwrap();
    served.cli.refused("arc_preview_target", json!({"action": "restart", "name": "site"})).await;
    let browser = Chromium::at(&served).await;
    browser.click("Work").await;
    browser.shows("#work .badge", "Failed").await;
    browser.click("View site").await;
    browser.shows("#pane .log", "the config is gone").await;
    assert_eq!(browser.count("iframe").await, 0);

    served.folder.write("works", "");
    browser.click("Restart site").await;
    browser.enter_preview().await;
    browser.shows("a", "works").await;
}

#[tokio::test]
async fn it_can_be_used_by_keyboard_alone() {
    let served = Served::new(Folder::with(&[("plan.md", "Launch on 3 March")]));
    let browser = Chromium::at(&served).await;
    let tab_to = async |selector: &str| {
        for _ in 0..30 {
            browser.press([Key::Tab]).await;
            if browser.value(&format!("document.activeElement.matches('{selector}')")).await == true {
                return;
            }
        }
        panic!("Tab never reached {selector}");
    };

    served.ui(json!({"verb": "open_preview", "path": "plan.md"})).await;
    browser.shows(".offer", "plan.md").await;
    tab_to(".offer .primary").await;
    browser.press([Key::Enter]).await;
    browser.shows("#pane:focus", "Launch on 3 March").await;
    browser.press([Key::Escape]).await;
    assert_eq!(browser.count("#pane[hidden]").await, 1);

    tab_to("#note").await;
    browser.press("Looks right".chars().chain([Key::Enter.into()])).await;
    browser.shows(".message", "Looks right").await;

    tab_to("#tab-people").await;
    browser.press([Key::Left]).await;
    browser.shows("#files .file", "plan.md").await;
    tab_to(".file").await;
    browser.press([Key::Enter]).await;
    browser.shows("#pane pre", "Launch on 3 March").await;
    browser.shows(".file[aria-current]:focus", "plan.md").await;

    tab_to("#divider").await;
    let width = "document.querySelector('#pane').offsetWidth";
    let before = browser.value(width).await;
    browser.press([Key::Left]).await;
    browser.until(&format!("{width} > {before}")).await;
}

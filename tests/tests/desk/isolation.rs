//! What agents and pages write stays text, and a previewed page learns nothing of the desk.

use std::sync::{Arc, Mutex};

use arc_tests::{Calls, Folder, free_port, static_server};
use axum::http::HeaderMap;
use axum::response::Html;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

const MARKUP: &str = "<blink onclick=alert(1)>\"&amp;";

#[tokio::test]
async fn labels_logs_titles_alt_text_and_files_stay_text() {
    let name = format!("{MARKUP}.md");
    let page = format!("<title>{}</title>", MARKUP.replace('&', "&amp;"));
    let (served, port) = (Served::new(Folder::with(&[(&name, MARKUP), ("index.html", &page)])), free_port());
    let noisy = ["sh", "-c", r#"echo "$0"; exec "$@""#, MARKUP]
        .map(String::from)
        .into_iter()
        .chain(static_server(port));
    served.serve(noisy.collect(), port).await;
    served.cli.text(&["--as", MARKUP, "browser", "open", &format!("http://127.0.0.1:{port}/")]);
    let id = &served.add_artifact(MARKUP)["artifact_id"];
    let browser = Chromium::at(&served).await;
    let is_text = async |selector| {
        browser.shows(selector, MARKUP).await;
        assert_eq!(browser.count("blink").await, 0);
    };

    for selector in ["#people h3", "#people .session", ".message strong", ".message .clamp"] {
        is_text(selector).await;
    }
    for (tab, selector) in [("Work", ".log"), ("Receipts", "#receipts h3"), ("Files", ".file")] {
        browser.click(tab).await;
        is_text(selector).await;
    }
    served.ui(json!({"verb": "open_preview", "path": name, "label": MARKUP})).await;
    is_text(".offer strong").await;
    browser.click("Open").await;
    is_text("#pane h2").await;
    is_text("#pane pre").await;
    served.cli.ok("arc_ui_command", json!({"verb": "open_artifact", "artifact_id": id})).await;
    is_text("#pane dd").await;
}

/// Reports all that a framed page can find out about its parent, and what it is allowed to do.
const CURIOUS_PAGE: &str = r#"<!doctype html><body><script type="module">
const attempt = async (what) => { try { return String(await what()); } catch { return "refused"; } };
const desk = location.ancestorOrigins[0];
window.found = {
  address: await attempt(() => parent.location.href),
  document: await attempt(() => parent.document.title),
  fetch: await attempt(async () => (await fetch(desk, { credentials: "include" })).text()),
  navigate: await attempt(() => { top.location = location.href; }),
  popup: await attempt(() => open(location.href)),
  known: [document.referrer, document.cookie, name, JSON.stringify([localStorage, sessionStorage])].join(""),
};
</script>"#;

/// Serves a page on loopback, and keeps the headers of every request for it.
async fn page_server(page: String) -> (u16, Arc<Mutex<String>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, seen) = (listener.local_addr().unwrap().port(), Arc::<Mutex<String>>::default());
    let log = Arc::clone(&seen);
    let app = axum::Router::new().fallback(async move |headers: HeaderMap| {
        log.lock().unwrap().push_str(&format!("{headers:?}"));
        Html(page)
    });
    tokio::spawn(axum::serve(listener, app).into_future());
    (port, seen)
}

#[tokio::test]
async fn the_previewed_page_cannot_obtain_the_token_or_move_the_desk() {
    let served = Served::new(Folder::empty());
    let (port, seen) = page_server(CURIOUS_PAGE.into()).await;
    let browser = Chromium::at(&served).await;
    served.ui(json!({"verb": "open_preview", "url": format!("http://127.0.0.1:{port}/")})).await;
    browser.click("Open").await;
    browser.enter_preview().await;
    browser.until("'found' in window").await;
    assert_eq!(
        browser.value("found").await,
        json!({
            "address": "refused", "document": "refused", "fetch": "refused", "navigate": "refused",
            "popup": "null", "known": "[{},{}]",
        })
    );
    let seen = seen.lock().unwrap();
    assert!(seen.contains("iframe") && !seen.contains(served.token()) && !seen.contains("cookie"), "{seen}");
}

#[tokio::test]
async fn the_desk_cannot_be_framed_even_with_its_token() {
    let served = Served::new(Folder::empty());
    let (port, _) = page_server(format!("<iframe src='{}'></iframe>", served.url)).await;
    let browser = Chromium::start(&[]).await;
    browser.goto(&format!("http://127.0.0.1:{port}/")).await.unwrap();
    browser.enter_preview().await;
    assert_eq!(browser.value("location.protocol").await, "chrome-error:");
}

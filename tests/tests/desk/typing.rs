//! Nothing that an agent or its page does takes the operator's words elsewhere.

use arc_tests::{Folder, eventually};
use fantoccini::key::Key;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

/// Focuses its field or its window when it is told to. With a query it focuses its field over and over.
const GRABBING_PAGE: &str = "<h1>The app</h1><input><script>
  const grab = () => document.querySelector('input').focus();
  onmessage = ({ data }) => data === 'field' ? grab() : focus();
  if (location.search) setInterval(grab, 10);
  setTimeout(() => parent.postMessage('loaded', '*'), 50);
</script>";

#[tokio::test]
async fn a_draft_keeps_its_room_and_the_focus() {
    let served = Served::new(Folder::with(&[("index.html", GRABBING_PAGE), ("annex/a.md", "")]));
    let url = format!("http://localhost:{}/", served.serve_folder().await);
    served.cli.text(&["room", "set", "--auto-preview", "on"]);
    let browser = Chromium::at(&served).await;
    let preview = async |url: &str| {
        browser.value("(window.loaded = false, onmessage = () => (loaded = true), 0)").await;
        served.ui(json!({"verb": "open_preview", "url": url})).await;
        browser.until("loaded").await;
    };

    preview(&url).await;
    browser.focus("#note").await;
    browser
        .value("(note.onfocus = () => (window.regained = true), frames[0].postMessage('field', '*'))")
        .await;
    browser.until("window.regained").await;
    // The operator may still go there.
    let page = browser.point_at(".page").await;
    let is_entered = async || {
        browser.click_at(&page, 1).await;
        browser.value("document.activeElement.tagName").await == "IFRAME"
    };
    eventually("a click reached the page", is_entered).await;
    browser.click_at(&browser.point_at("#note").await, 1).await;
    browser.shows("#note:focus", "").await;
    browser.press("One ".chars()).await;
    served.cli.text(&["-C", "annex", "ui", "open-room"]);
    browser.shows(".offer", "in annex").await;
    browser.press("two ".chars()).await;

    browser.value("frames[0].postMessage('field', '*')").await;
    browser.shows("#pane", "hidden while you type").await;
    browser.press("three".chars()).await;
    browser.value("frames[0].postMessage('window', '*')").await;
    browser.shows("#pane", "It was unloaded").await;
    browser.press([' ']).await;
    preview(&format!("{url}?at-once")).await;
    browser.press("four".chars().chain([Key::Enter.into()])).await;
    browser.shows(".message", "One two three four").await;
    browser.shows("iframe", "").await;
    browser.click("Close the preview").await;

    browser.focus("#note").await;
    browser.press("Unsent".chars()).await;
    browser.click("Open").await;
    browser.shows("h1", "annex").await;
    let draft = "document.querySelector('#note').value";
    assert_eq!(browser.value(draft).await, "");
    served.ui(json!({"verb": "open_room"})).await;
    browser.until(&format!("{draft} === 'Unsent'")).await;
}

//! Every verb of `arc_ui_command`, as the operator sees it.

use arc_tests::Folder;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

const SHOWS_THE_SAMPLE: &str = "document.querySelector('#pane img')?.naturalWidth === 24";

#[tokio::test]
async fn only_an_open_page_listens_and_a_later_one_gets_nothing() {
    let served = Served::new(Folder::with(&[("early.txt", "early"), ("late.txt", "late")]));
    assert_eq!(served.ui(json!({"verb": "open_preview", "path": "early.txt"})).await["delivered"], 0);
    let browser = Chromium::at(&served).await;
    assert_eq!(served.ui(json!({"verb": "open_preview", "path": "late.txt"})).await["delivered"], 1);
    browser.shows(".offer", "late.txt").await;
    assert_eq!(browser.count(".offer").await, 1);

    browser.goto("about:blank").await.unwrap();
    served.has_listeners(0).await;
    browser.back().await.unwrap();
    served.has_listeners(1).await;
}

#[tokio::test]
async fn an_offer_loads_nothing_until_it_is_accepted() {
    let served = Served::new(Folder::with(&[("app.html", "<h1>The app</h1>"), ("a.rs", "fn main() {}")]));
    let url = format!("http://127.0.0.1:{}/app.html", served.serve_folder().await);
    let browser = Chromium::at(&served).await;

    served.ui(json!({"verb": "open_preview", "url": url, "label": "Unwanted"})).await;
    browser.shows(".offer", &url).await;
    browser.click("Dismiss").await;
    assert_eq!(browser.count(".offer, iframe").await, 0);
    assert!(!served.cli.text(&["preview", "logs", "site"]).contains("app.html"));

    served.ui(json!({"verb": "open_preview", "path": "a.rs"})).await;
    browser.click("Open").await;
    browser.shows("#pane pre", "fn main() {}").await;

    let id = &served.add_artifact("A square")["artifact_id"];
    served.ui(json!({"verb": "open_preview", "artifact_id": id})).await;
    browser.click("Open").await;
    browser.until(SHOWS_THE_SAMPLE).await;

    served.ui(json!({"verb": "open_preview", "url": url, "label": "Wanted"})).await;
    browser.click("Open").await;
    browser.shows("#pane h2", "Wanted").await;
    browser.enter_preview().await;
    browser.shows("h1", "The app").await;
}

#[tokio::test]
async fn auto_preview_opens_a_targets_page_at_once() {
    let served = Served::new(Folder::with(&[("index.html", "<h1>The app</h1>")]));
    let url = format!("http://localhost:{}/", served.serve_folder().await);
    served.cli.text(&["room", "set", "--auto-preview", "on"]);
    let browser = Chromium::at(&served).await;
    served.ui(json!({"verb": "open_preview", "url": url})).await;
    browser.enter_preview().await;
    browser.shows("h1", "The app").await;
}

#[tokio::test]
async fn the_other_verbs_bring_up_their_room_and_their_subject() {
    let served = Served::new(Folder::with(&[("annex/a.md", "# A")]));
    let receipt = served.add_artifact("A square");
    let browser = Chromium::at(&served).await;
    let visit_annex = async || {
        served.cli.text(&["-C", "annex", "ui", "open-room"]);
        browser.shows("h1", "annex").await;
    };

    visit_annex().await;
    for tab in ["work", "flows", "receipts", "files", "people"] {
        served.ui(json!({"verb": "open_rail_tab", "tab": tab})).await;
        browser.shows(&format!("#tab-{tab}[aria-selected=true]"), "").await;
        browser.shows(&format!("#{tab} li"), "").await;
        browser.shows("h1", "arc-test-").await;
    }

    visit_annex().await;
    served.ui(json!({"verb": "open_artifact", "artifact_id": receipt["artifact_id"]})).await;
    browser.until(SHOWS_THE_SAMPLE).await;
    assert_eq!(browser.value("document.documentElement.scrollHeight <= innerHeight").await, true);
    browser.shows("#pane", receipt["sha256"].as_str().unwrap()).await;

    served.cli.text(&["artifact", "remove", receipt["artifact_id"].as_str().unwrap()]);
    browser.shows(".message", "has been removed").await;
    assert_eq!(browser.count("#pane[hidden]").await, 1);
}

#[tokio::test]
async fn a_receipts_message_is_brought_into_view_even_after_a_restart() {
    let mut served = Served::new(Folder::empty());
    let focus =
        json!({"verb": "focus_message", "message_id": served.add_artifact("The first")["message_id"]});
    for _ in 0..8 {
        served.add_artifact("A later one");
    }
    let browser = Chromium::start(&[]).await;
    let top_of_first = "document.querySelector('.message').getBoundingClientRect().top";
    for _ in 0..2 {
        browser.open(&served).await;
        browser.until(&format!("{top_of_first} < 0")).await;
        served.ui(focus.clone()).await;
        browser.shows(".message[aria-current]", "The first").await;
        browser.until(&format!("{top_of_first} > 0")).await;
        served.restart();
    }
}

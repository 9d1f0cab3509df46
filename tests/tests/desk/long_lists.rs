//! A room with more receipts than are loaded at once.

use arc_tests::Folder;
use fantoccini::key::Key;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

#[tokio::test]
async fn old_receipts_are_a_few_keys_away_and_a_removed_one_is_not_damaged() {
    let served = Served::new(Folder::empty());
    let ids: Vec<_> =
        (0..104).map(|n| served.add_artifact(&format!("Shot {n}."))["artifact_id"].clone()).collect();
    served.cli.text(&["artifact", "remove", ids[1].as_str().unwrap()]);
    let browser = Chromium::at(&served).await;
    browser.shows(".message:nth-child(2)", "has been removed").await;
    assert_eq!(browser.count(".broken").await, 0);

    browser.press([Key::Tab; 5]).await;
    browser.shows("#tab-people:focus", "").await;
    browser.press([Key::End, Key::Left, Key::Tab, Key::Down, Key::Enter]).await;
    browser.shows("#pane h2", "Shot 102.").await;
    assert_eq!(browser.count("#receipts .card").await, 100);
    // The pane has made the timeline narrower, and its newest message is still in view.
    browser
        .until("document.querySelector('.message:last-child').getBoundingClientRect().bottom < innerHeight")
        .await;
    browser.press([Key::Escape]).await;
    assert_eq!(browser.count("#pane[hidden]").await, 1);

    served.ui(json!({"verb": "open_artifact", "artifact_id": ids[0]})).await;
    browser.shows("#receipts .card[aria-current]", "Shot 0.").await;
    browser
        .until("document.querySelector('.card[aria-current]').getBoundingClientRect().top < innerHeight")
        .await;

    browser.press([Key::Tab]).await;
    browser.shows("#more-receipts:focus", "").await;
    browser.press([Key::Enter]).await;
    browser.shows("#receipts .card:focus-within", "Shot 3.").await;
    assert_eq!(browser.count("#receipts .card").await, 103);

    browser.focus("#note").await;
    browser.press([Key::Escape]).await;
    assert_eq!(browser.count("#pane[hidden]").await, 1);
}

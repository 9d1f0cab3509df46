//! What the page says and keeps when Arc does not answer, and that many tabs do not silence it.

use arc_tests::{Folder, kill};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

/// A suspended daemon goes on when this is dropped, so that a failed test can still stop it.
struct Suspended(Pid);

impl Drop for Suspended {
    fn drop(&mut self) {
        kill_process(self.0, Signal::CONT).unwrap();
    }
}

#[tokio::test]
async fn a_suspended_daemon_gets_a_warning_and_a_dead_one_leaves_what_was_last_seen() {
    let served = Served::new(Folder::with(&[("annex/a.md", "")]));
    served.serve_folder().await;
    served.add_artifact("Still on show");
    served.cli.text(&["-C", "annex", "room", "show"]);
    let daemon = served.cli.daemon_pid().unwrap();
    let browser = Chromium::at(&served).await;
    browser.click("Work").await;
    browser.shows(".log", "GET /").await;
    browser.until("document.querySelectorAll('#gone[hidden], #stalled[hidden]').length === 2").await;

    let suspended = Suspended(Pid::from_raw(daemon as i32).unwrap());
    kill_process(suspended.0, Signal::STOP).unwrap();
    browser.shows("#stalled", "not answering").await;
    browser.shows("#work .badge", "Was healthy").await;
    drop(suspended);
    browser.shows("#connection", "Live").await;
    browser.shows("#work .badge", "Healthy").await;

    // While the timeline is hidden, its new images are not loaded.
    browser.click("View site").await;
    browser.click("Hide or show the timeline").await;
    served.add_artifact("Never loaded");
    browser.shows("#tab-receipts", "2").await;

    kill(daemon);
    browser.shows("#gone", "arc desk").await;
    browser.click("annex").await;
    browser.shows("#timeline", "Arc did not answer").await;
    browser.shows("#work", "Arc did not answer").await;
    browser.value("document.querySelector('.room:not([aria-current])').click()").await;
    browser.shows(".message", "Still on show").await;
    browser.shows(".log", "GET /").await;
    browser.click("Receipts").await;
    browser.shows("#receipts .broken", "Arc did not answer").await;
    assert_eq!(browser.count(".broken.bad").await, 0);
}

#[tokio::test]
async fn seven_tabs_all_work_and_outlast_the_first() {
    let served = Served::new(Folder::with(&[("a.txt", ""), ("b.txt", "")]));
    served.serve_folder().await;
    let browser = Chromium::at(&served).await;
    let first = browser.window().await.unwrap();
    for _ in 0..6 {
        browser.switch_to_window(browser.new_window(true).await.unwrap().handle).await.unwrap();
        browser.open(&served).await;
    }
    let last = browser.window().await.unwrap();
    served.ui(json!({"verb": "open_preview", "path": "a.txt"})).await;
    browser.shows(".offer", "a.txt").await;

    browser.switch_to_window(first).await.unwrap();
    browser.shows(".offer", "a.txt").await;
    browser.click("Work").await;
    browser.click("Stop site").await;
    browser.shows("#work", "No servers running").await;

    browser.close_window().await.unwrap();
    browser.switch_to_window(last).await.unwrap();
    served.add_artifact("Saved after the first tab was closed");
    browser.shows(".message", "after the first tab").await;
    served.ui(json!({"verb": "open_preview", "path": "b.txt"})).await;
    browser.shows(".offer", "b.txt").await;
}

//! A click or a key reaches only the button that the operator meant.

use arc_tests::{Folder, free_port, static_server};
use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::served::Served;

const SETTLED: &str = "!document.querySelector('[data-arrived]')";
const FOCUS_IS_ON_A_BUTTON: &str = "document.activeElement.matches('button')";

#[tokio::test]
async fn stopping_twice_stops_one_target_and_focus_never_passes_to_another() {
    let served = Served::new(Folder::with(&[("annex/a.md", "")]));
    for name in ["a", "b", "c", "d"] {
        let port = free_port();
        served.serve_as(name, static_server(port), port).await;
    }
    let browser = Chromium::at(&served).await;
    browser.click("Work").await;
    let cards = async |count: usize| {
        browser.until(&format!("document.querySelectorAll('#work .card').length === {count}")).await;
    };
    // A button is busy from the moment that it acts.
    let busy = async || browser.count("[aria-busy]").await;

    let point = browser.point_at("[aria-label='Stop a']").await;
    browser.click_at(&point, 1).await;
    cards(3).await;
    browser.until(SETTLED).await;
    browser.click_at(&point, 2).await;
    assert_eq!(busy().await, 0);

    browser.focus("[aria-label='Stop b']").await;
    browser.press([Key::Enter]).await;
    cards(2).await;
    assert_eq!(browser.value(FOCUS_IS_ON_A_BUTTON).await, false);
    browser.press([Key::Enter]).await;

    browser.focus("[aria-label='Stop d']").await;
    served.cli.text(&["preview", "stop", "c"]);
    cards(1).await;
    assert_eq!(browser.value("document.activeElement.ariaLabel").await, "Stop d");
    let targets = served.cli.data(&["preview", "status"])["targets"].clone();
    assert_eq!((&targets[0]["name"], &targets[1]), (&json!("d"), &Value::Null));

    served.cli.text(&["-C", "annex", "room", "set", "--access", "full"]);
    browser.focus("#room-header button").await;
    served.cli.text(&["-C", "annex", "ui", "open-room"]);
    browser.shows("h1", "annex").await;
    assert_eq!(browser.value(FOCUS_IS_ON_A_BUTTON).await, false);
}

#[tokio::test]
async fn one_offer_is_handled_at_a_time_and_those_that_wait_outlast_a_reload() {
    let large = "x".repeat(1_900_000);
    let files = [("a.txt", "A"), ("b.txt", "B"), ("c.txt", &large), ("d.txt", &large), ("e.txt", &large)];
    let served = Served::new(Folder::with(&files));
    let browser = Chromium::at(&served).await;
    let offer = async |path: &str| {
        served.ui(json!({"verb": "open_preview", "path": path})).await;
        browser.shows(".offer", path).await;
    };
    let waiting = "[...document.querySelectorAll('.offer .mono')].map((path) => path.textContent).join()";

    offer("a.txt").await;
    let open = browser.point_at(".offer .primary").await;
    for path in ["b.txt", "c.txt", "d.txt", "e.txt", "a.txt"] {
        offer(path).await;
    }
    browser.click_at(&open, 1).await;
    browser.shows("#pane h2", "a.txt").await;
    browser.until(SETTLED).await;
    browser.click_at(&open, 2).await;
    assert_eq!(browser.value(waiting).await, "b.txt,c.txt,d.txt,e.txt");

    // Two clicks that the system does not take for a double click.
    let dismiss = browser.point_at(".offer button:last-child").await;
    let twice = format!(
        "[1, 2].forEach(() => document.elementFromPoint({}, {}).click())",
        dismiss["x"], dismiss["y"]
    );
    browser.value(&twice).await;
    assert_eq!(browser.value(waiting).await, "c.txt,d.txt,e.txt");

    browser.click("Files").await;
    browser.refresh().await.unwrap();
    browser.shows("#pane pre", "A").await;
    browser.shows("#tab-files[aria-selected=true]", "").await;
    assert_eq!(browser.value(waiting).await, "c.txt,d.txt,e.txt");
    served.folder.write("c.txt", "C");
    browser.click("Open").await;
    browser.shows("#pane pre", "C").await;
}

//! Calls, flows, runs and staged receipts, and Arc's own check of how all that is laid out.

use std::fs;

use arc_tests::cli::Cli;
use arc_tests::{Calls, Folder, eventually};
use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::served::Served;

/// A page with a box of 60 × 40 pixels at 100, 80.
fn page(heading: &str, colour: &str) -> String {
    format!(
        "<title>Shop</title><link rel=icon href=data:,><h1>{heading}</h1><script>fetch('/api/stock')</script>
         <div style='position: absolute; left: 100px; top: 80px; width: 60px; height: 40px; background: {colour}'>"
    )
}

/// A room whose flow `home` has passed once.
async fn shop() -> Served {
    let served = Served::new(Folder::with(&[("index.html", &page("Pears", "green"))]));
    let port = served.serve_folder().await;
    let steps = json!([
        {"action": "set", "width": 400, "height": 300, "locale": "de-DE", "mocks": [{"url": "/api/stock", "status": 201}]},
        {"action": "open", "url": format!("http://127.0.0.1:{port}/")},
        {"action": "screenshot", "alt": "The shop"},
        {"action": "expect", "text": "Pears", "seconds": 0.5},
        {"action": "reload"},
    ]);
    served.cli.ok("arc_flow", json!({"action": "save", "name": "home", "steps": steps})).await;
    served.cli.text(&["flow", "run", "home"]);
    served
}

#[tokio::test]
async fn calls_flows_and_runs_are_shown_as_they_happen() {
    let served = shop().await;
    let browser = Chromium::at(&served).await;
    assert!(!served.cli.json(&["--as", "reader", "read", "<b>absent.md"], b"").is_ok());
    let calls = served.cli.data(&["calls"])["calls"].clone();
    let tokens = format!("{} tokens", calls.as_array().unwrap().last().unwrap()["tokens"]);
    browser.shows("#people .call", "Refused: not_found").await;
    browser.click("Calls of reader").await;
    for words in ["read_file", "<b>absent.md", &tokens] {
        browser.shows("#pane .call", words).await;
    }
    served.cli.text(&["--as", "reader", "call", "list_files", "{}"]);
    browser.shows("#pane .call:first-child", "list_files").await;
    assert_eq!(browser.count("#pane .call").await, 2);

    served.folder.write("index.html", page("Pears", "red"));
    browser.click("Flows").await;
    browser.shows(".flow .badges", "PassedStale").await;
    browser.click("Run again: home").await;
    browser.shows(".flow", "1 screenshot changed").await;
    assert_eq!(browser.value("document.querySelector('.flow').textContent.includes('Stale')").await, false);
    browser.click("Steps of home").await;
    browser.shows("#pane .step", "2,400 pixels changed in 1 region").await;
    browser
        .until(
            "[...document.querySelectorAll('.layers img')].map((i) => i.naturalWidth).join() === '400,400'",
        )
        .await;
    let marked = "((mark, all) => [mark.x + mark.width / 2 - all.x, mark.y + mark.height / 2 - all.y].map((at) => \
        Math.round(at * 400 / all.width)))(...['.layers rect', '.layers'].map((s) => document.querySelector(s).getBoundingClientRect()))";
    assert_eq!(browser.value(marked).await, json!([130, 100]));
    browser.focus(".comparison [type=range]").await;
    browser.press([Key::End]).await;
    browser.until("getComputedStyle(document.querySelector('.after')).clipPath.endsWith(' 100%)')").await;

    let downloads = Folder::empty();
    let allow = json!({"behavior": "allow", "downloadPath": downloads.path()});
    browser.devtools("Browser.setDownloadBehavior", allow).await;
    browser.click("Save the report").await;
    let report =
        downloads.join(format!("{}-report.html", served.folder.path().file_name().unwrap().display()));
    let is_saved = async || fs::read_to_string(&report).is_ok_and(|html| html.contains("1 flow: 1 passed"));
    eventually("the report was saved", is_saved).await;

    served.folder.write("index.html", page("Plums", "red"));
    browser.click("Run again: home").await;
    browser.shows("#pane h3", "Failed at step 4 of 5").await;
    browser.shows("#pane .failure", "expectation_failed").await;
    browser.shows("#pane", "1 step not reached").await;
    browser.shows(".flow .badge", "Failed").await;
    browser.shows("#tab-flows .bad", "1/1").await;
    browser.click("Show the run").await;
    browser.shows("#pane h3", "Passed 5 steps").await;
    browser.shows("#pane .notice", "has changed since").await;

    browser.value("document.querySelector('.message .thumbnail').click()").await;
    for fact in ["Viewport400 × 300", "Conditionslocale de-DE", "Mocks/api/stock → 201", "1 mocked request"]
    {
        browser.shows("#pane .facts", fact).await;
    }
}

/// Arc's browser refuses the desk of its own host, so another host looks at it.
#[tokio::test]
async fn arcs_own_layout_check_finds_no_fault() {
    let served = shop().await;
    served.folder.write("index.html", page("Plums", "red"));
    assert!(!served.cli.run(&["flow", "run", "home"], b"").status.success());
    served.folder.write("notes/plan.md", "# Plan");
    let elsewhere = Folder::empty();
    let inspector = Cli::new(elsewhere.path());
    inspector.text(&["room", "set", "--access", "full"]);
    inspector.ok("arc_browser_open", json!({"url": served.url})).await;
    served.has_listeners(1).await;
    served.ui(json!({"verb": "open_preview", "path": "notes/plan.md", "label": "The plan"})).await;

    let click = |on: &str| json!({"action": "click", "on": on});
    let views: [(Vec<Value>, &str); 5] = [
        (vec![click(r#"button "All calls in this room""#)], "All calls"),
        (vec![click("tab #3"), click(r#"button "Steps of home""#)], "Mark changes"),
        (vec![click("tab #2"), json!({"action": "set", "color_scheme": "dark"})], "GET /"),
        (vec![click("tab #4"), click(r#"button "The shop" #1"#)], "Viewport"),
        (vec![click("tab #5"), click(r#"button "Open""#)], "# Plan"),
    ];
    let check = async |mut steps: Vec<Value>, text: &str| {
        steps.push(json!({"action": "expect", "text": text, "seconds": 60}));
        inspector.ok("arc_browser_steps", json!({"steps": steps, "view": "none"})).await;
        let sweep = json!({"what": "layout", "widths": [375, 680, 900, 1100, 1440]});
        let found = inspector.ok("arc_browser_inspect", sweep).await;
        assert_eq!(found.data["faults"], json!([]), "{text}: {}", found.text);
    };
    for (steps, text) in views {
        check(steps, text).await;
    }
    served.cli.text(&["room", "set", "--access", "sealed", "--share", "notes"]);
    check(Vec::new(), "Reaches no port").await;
}

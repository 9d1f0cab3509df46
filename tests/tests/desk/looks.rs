//! Themes, a narrow window, and empty states.

use arc_tests::Folder;
use serde_json::json;

use crate::chromium::Chromium;
use crate::served::Served;

/// The lowest WCAG contrast of any visible text against the colour behind it.
const WORST_CONTRAST: &str = r#"(() => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => getComputedStyle(e).backgroundColor.startsWith("rgb(") ? getComputedStyle(e).backgroundColor : behind(e.parentElement);
  const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((e) => {
    const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
})()"#;

#[tokio::test]
async fn it_is_legible_in_light_and_in_dark() {
    let served = Served::new(Folder::empty());
    served.serve_folder().await;
    served.add_artifact("A square");
    for (scheme, canvas) in [(1, "rgb(245, 245, 247)"), (0, "rgb(18, 19, 23)")] {
        let browser = Chromium::start(&[&format!("--blink-settings=preferredColorScheme={scheme}")]).await;
        browser.open(&served).await;
        served.ui(json!({"verb": "open_preview", "url": "localhost:3000"})).await;
        browser.click("Work").await;
        browser.shows(".offer", "").await;
        assert_eq!(browser.value("getComputedStyle(document.documentElement).backgroundColor").await, canvas);
        assert!(browser.value(WORST_CONTRAST).await.as_f64().unwrap() >= 4.5);
    }
}

#[tokio::test]
async fn at_900_pixels_everything_fits_however_long_the_words() {
    let long = "W".repeat(200);
    let served = Served::new(Folder::with(&[(&format!("{long}.md"), &long.repeat(10))]));
    served.serve_folder().await;
    served.cli.text(&["room", "set", "--budget", "20000", "--folder", "off"]);
    let receipt = served.add_artifact(&long);
    let browser = Chromium::at(&served).await;
    browser.set_window_size(900, 700).await.unwrap();
    browser.until("innerWidth === 900").await;
    served.ui(json!({"verb": "open_artifact", "artifact_id": receipt["artifact_id"]})).await;
    served.cli.text(&[
        "--as",
        &long,
        "ui",
        "open-preview",
        "--path",
        &format!("{long}.md"),
        "--label",
        &long,
    ]);
    browser.shows(".offer", &long).await;

    let sticking_out = "[...document.querySelectorAll('body *')].filter((e) => !e.closest('.line') \
        && e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML.slice(0, 80))";
    for tab in ["People", "Work", "Receipts", "Files"] {
        browser.click(tab).await;
        browser.shows("[role=tabpanel] li:not(.placeholder)", "").await;
        assert_eq!(browser.value(sticking_out).await, json!([]), "{tab}");
    }
    for part in ["#rooms button", "#room-header button", "#timeline", "#note", "#pane img"] {
        browser.shows(part, "").await;
    }
    assert_eq!(browser.value("document.documentElement.scrollHeight <= innerHeight").await, true);
}

#[tokio::test]
async fn an_empty_list_says_what_would_fill_it_and_a_room_that_is_made_again_is_empty() {
    let served = Served::new(Folder::empty());
    let browser = Chromium::at(&served).await;
    browser.shows("#timeline", "arc mcp").await;
    for (tab, advice) in [
        ("Work", "--access sealed"),
        ("Flows", "arc flow save"),
        ("Receipts", "arc artifact add"),
        ("Files", "Markdown"),
        ("People", "first tool call"),
    ] {
        browser.click(tab).await;
        browser.shows("#rail .empty", advice).await;
    }

    served.add_artifact("From before");
    browser.shows(".message", "From before").await;
    served.cli.text(&["room", "remove"]);
    browser.shows("#no-room", "No rooms yet").await;
    served.cli.text(&["room", "show"]);
    browser.shows("#timeline", "arc mcp").await;
    browser.click("Receipts").await;
    browser.shows("#receipts", "No evidence yet").await;
}

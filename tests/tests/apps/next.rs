use arc_tests::{Calls, eventually};
use serde_json::json;

use crate::app::{ACT, App};

const BADGE: &str = r#"button "Open 1 issue""#;
const ADD_UP: &str = r#"button "Add up""#;

/// The server draws the page before its script has come, and forgets its errors whenever it has compiled
/// something. So a person too may have to click again, and a click may find nothing.
async fn click_until_the_page_shows(app: &App, buttons: &[&str], texts: &[&str]) {
    eventually(&format!("the page showed {texts:?}"), async || {
        for button in buttons {
            app.fixture.agent.envelope(ACT, json!({"action": "click", "on": button})).await;
        }
        let page = app.look().await;
        texts.iter().all(|text| page.text.contains(text))
    })
    .await;
}

#[tokio::test]
async fn an_error_is_read_from_the_overlay_and_corrected() {
    let app = App::start("next", "/").await;
    app.wait_for(r#"button "Open Next.js Dev Tools""#).await;
    let overlay = [
        r#"dialog "Runtime TypeError""#,
        r#""Cannot read properties of undefined (reading 'reduce')""#,
        r#""app/page.jsx (14:20) @ addUp""#,
        "JSON.parse(BASKET).lines",
    ];
    click_until_the_page_shows(&app, &[ADD_UP, BADGE], &overlay).await;

    let folder = &app.fixture.folder;
    let source = std::fs::read_to_string(folder.join("app/page.jsx")).unwrap();
    folder.write("app/page.jsx", source.replace(".lines", ".items"));
    app.wait_until_gone("dialog").await;
    app.act(json!({"action": "reload"})).await;
    click_until_the_page_shows(&app, &[ADD_UP], &["Total: 11"]).await;
    app.call(ACT, json!({"action": "expect", "on": BADGE, "absent": true, "clean": true})).await;
    the_console_has_the_source_line_and_the_whole_hydration_diff(&app).await;
}

/// Its greeting differs between the server and the browser.
const MISMATCH: &str = r#""use client";
export default function Greeting() {
  return <main><p>{typeof window === "undefined" ? "Good morning" : "Good evening"}</p></main>;
}
"#;

async fn the_console_has_the_source_line_and_the_whole_hydration_diff(app: &App) {
    let console = async |find: &str| {
        app.call("arc_browser_inspect", json!({"what": "console", "find": find})).await.text
    };
    let thrown = console("reading 'reduce'").await;
    assert!(thrown.contains("app/page.jsx:14:20)"), "{thrown}");

    app.fixture.folder.write("app/page.jsx", MISMATCH);
    app.wait_for(r#""Good evening""#).await;
    app.act(json!({"action": "reload"})).await;
    eventually("React had hydrated the page", async || {
        console("Hydration failed").await.contains("Hydration failed")
    })
    .await;
    let diff = console("Hydration failed").await;
    let has =
        |sign: &str, text: &str| diff.lines().any(|line| line.starts_with(sign) && line.ends_with(text));
    assert!(has("| +", "Good evening") && has("| -", "Good morning"), "{diff}");
}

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
}

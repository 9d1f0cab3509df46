use arc_tests::eventually;
use serde_json::json;

use crate::app::App;

const BADGE: &str = r#"button "Open 1 issue""#;

/// The server draws the button before its script has come, so a person too may have to click again.
async fn add_up_until_the_page_shows(app: &App, text: &str) {
    eventually(&format!("the page showed {text}"), async || {
        app.click(r#"button "Add up""#).await;
        app.look().await.text.contains(text)
    })
    .await;
}

#[tokio::test]
async fn an_error_is_read_from_the_overlay_and_corrected() {
    let app = App::start("next", "/").await;
    add_up_until_the_page_shows(&app, BADGE).await;
    app.click(BADGE).await;
    app.wait_for(r#""app/page.jsx (14:20) @ addUp""#).await;
    let overlay = app.look().await;
    for shown in [r#"dialog "Runtime TypeError""#, "(reading 'reduce')", "JSON.parse(BASKET).lines"] {
        assert!(overlay.text.contains(shown), "{}", overlay.text);
    }

    let folder = &app.fixture.folder;
    let source = std::fs::read_to_string(folder.join("app/page.jsx")).unwrap();
    folder.write("app/page.jsx", source.replace(".lines", ".items"));
    app.wait_until_gone("dialog").await;
    app.act(json!({"action": "reload"})).await;
    add_up_until_the_page_shows(&app, "Total: 11").await;
    app.act(json!({"action": "expect", "on": BADGE, "absent": true, "clean": true})).await;
}

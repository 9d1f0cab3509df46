use serde_json::json;

use crate::app::App;

#[tokio::test]
async fn only_the_application_that_is_too_wide_for_a_phone_has_a_layout_fault() {
    let app = App::start("pages", "/tailwind/").await;
    let first = app.look().await.data["url"].as_str().unwrap().to_owned();
    for (page, shown, kinds) in [
        ("tailwind", r#"button "Save""#, json!([])),
        ("monaco", "textbox", json!([])),
        ("dnd-kit", r#"heading "Done""#, json!(["overflow"])),
    ] {
        app.call("arc_browser_open", json!({"url": first.replace("tailwind", page)})).await;
        app.wait_for(shown).await;
        let reply = app.call("arc_browser_inspect", json!({"what": "layout"})).await;
        let found: Vec<_> =
            reply.data["faults"].as_array().unwrap().iter().map(|fault| &fault["kind"]).collect();
        assert_eq!(json!(found), kinds, "{page}: {}", reply.text);
    }
}

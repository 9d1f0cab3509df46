use serde_json::{Value, json};

use crate::app::App;

#[tokio::test]
async fn a_link_is_copied_and_one_is_revoked_by_a_button_that_shows_on_hover() {
    let app = App::start("pages", "/tailwind/").await;
    app.act(json!({"action": "hover", "on": r#""Old roadmap""#})).await;
    app.wait_for_count(r#"button "Revoke""#, 1).await;
    app.click(r#"button "Revoke" (in "Old roadmap")"#).await;

    let refused = app.click(r#"button "Save""#).await;
    assert!(refused.text.contains("Please fill out this field."), "{}", refused.text);

    app.announces(app.click(r#"button "Copy" (in "Roadmap")"#).await, "Link copied").await;
    app.click(r#"textbox "Home link*""#).await;
    app.press("Control+v").await;
    app.click(r#"checkbox "Links expire""#).await;
    app.click(r#"button "Save""#).await;
    let sharing = json!({"home": "/s/k9x4", "expire": "on", "links": ["Budget", "Roadmap"]});
    assert_eq!(app.saved("sharing", &Value::Null).await, sharing);
}

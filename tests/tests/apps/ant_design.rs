use serde_json::{Value, json};

use crate::app::App;

#[tokio::test]
async fn a_server_is_added_in_a_modal_and_another_is_removed() {
    let app = App::start("pages", "/antd/").await;
    app.click(r#"button "plus Add server""#).await;
    app.type_into(r#"textbox "* Name :""#, "cedar").await;
    app.click(r#"button "OK""#).await;
    app.wait_for(r#""Choose a region""#).await;

    // The list renders only its first rows, which Warsaw is not among.
    app.type_into(r#"combobox "* Region :""#, "wars").await;
    app.click(r#""Warsaw""#).await;
    app.click(r#"combobox "Roles :""#).await;
    app.click(r#""Database""#).await;
    app.click(r#""Cache""#).await;
    app.click(r#"textbox "* Name :""#).await;
    app.wait_until_gone(r#""Queue""#).await;
    app.click(r#"switch "Backups :""#).await;
    app.announces(app.click(r#"button "OK""#).await, "Server added").await;
    let added = app.saved("servers", &Value::Null).await;
    let cedar = json!({"name": "cedar", "region": "r19", "roles": ["database", "cache"], "backups": true});
    assert_eq!(added[2], cedar);

    app.wait_until_gone("dialog").await;
    app.click(r#"button "delete" (in "birch")"#).await;
    app.click(r#"button "OK""#).await;
    assert_eq!(app.saved("servers", &added).await, json!([added[0], cedar]));
}

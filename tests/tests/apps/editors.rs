use serde_json::{Value, json};

use crate::app::App;

/// The editors close brackets and indent lines by themselves, which must not alter what is typed.
#[tokio::test]
async fn settings_are_read_and_rewritten_in_monaco() {
    const EDITOR: &str = r#"textbox "Editor content""#;
    let app = App::start("pages", "/monaco/").await;
    app.wait_for(EDITOR).await;
    let page = app.look().await;
    assert!(page.text.contains(r#"\"replicas\": 2,\n"#), "{}", page.text);

    let settings = json!({"name": "café (new)", "replicas": 5, "ports": [8080, 8443], "limits": {"cpu": 2}});
    let text = format!("{settings:#}");
    app.type_into(EDITOR, &text).await;
    app.wait_for(&format!("{EDITOR} value {}", json!(text))).await;
    app.press("Control+s").await;
    assert_eq!(app.saved("settings", &Value::Null).await, settings);
}

#[tokio::test]
async fn a_function_is_replaced_and_added_to_in_codemirror() {
    const RULE: &str = "function price(order) {\n  if (order.total > 50) {\n    return order.total;\n  }\n  return order.total + 5;\n}";
    let app = App::start("pages", "/codemirror/").await;
    app.wait_for("textbox multiline").await;
    let page = app.look().await;
    assert!(page.text.contains(r"{\n  const shipping = 5;\n"), "{}", page.text);

    app.type_into("textbox", RULE).await;
    app.press("Control+Home").await;
    app.act(json!({"action": "type", "text": "export "})).await;
    app.click(r#"button "Save""#).await;
    assert_eq!(app.saved("rule", &Value::Null).await, format!("export {RULE}"));
}

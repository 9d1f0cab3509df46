use serde_json::{Value, json};

use crate::app::App;

#[tokio::test]
async fn cards_are_dragged_within_a_column_and_to_others() {
    let app = App::start("pages", "/dnd-kit/").await;
    let mut board = Value::Null;
    for (card, to) in [
        ("Fix the login", r#"button "Write the tests""#),
        ("Draw the icons", r#"heading "Done""#),
        ("Update the manual", r#"heading "Doing""#),
    ] {
        app.act(json!({"action": "drag", "on": format!("button {card:?}"), "to": to})).await;
        board = app.saved("board", &board).await;
    }
    let expected = json!({"To do": ["Fix the login", "Write the tests"], "Doing": ["Update the manual"], "Done": ["Draw the icons"]});
    assert_eq!(board, expected);
}

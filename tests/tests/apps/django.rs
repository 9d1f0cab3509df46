use arc_tests::browser::served::{ADMIN_PASSWORD, django_user};
use serde_json::json;

use crate::app::App;

const PASSWORD: &str = "analytical-1843";

#[tokio::test]
async fn a_user_is_added_made_staff_and_found() {
    let app = App::start("django", "/admin/login/").await;
    app.type_into(r#"textbox "Username:""#, "admin").await;
    app.type_into(r#"textbox "Password:""#, ADMIN_PASSWORD).await;
    app.click(r#"button "Log in""#).await;
    app.click(r#"link "Add" (in "Users")"#).await;

    app.type_into(r#"textbox "Username:""#, "ada").await;
    app.type_into(r#"textbox "Password:""#, PASSWORD).await;
    app.type_into(r#"textbox "Password confirmation:""#, PASSWORD).await;
    app.click(r#"button "Save""#).await;

    app.click(r#"checkbox "Staff status""#).await;
    let permissions = ["user | Can view user", "group | Can view group"]
        .map(|name| format!("Authentication and Authorization | {name}"));
    let available = r#"listbox "Available user permissions Choose user permissions by selecting them and then select the \"Choose\" arrow button.""#;
    app.act(json!({"action": "select", "on": available, "options": permissions})).await;
    app.click(r#"button "Choose selected user permissions""#).await;
    app.click(r#"button "Save""#).await;

    app.type_into(r#"textbox "Search""#, "ada").await;
    let steps = json!([
        {"action": "press", "key": "Enter"},
        {"action": "expect", "url": "q=ada", "seconds": 60},
        {"action": "expect", "on": r#"img "True" (in "ada")"#, "count": 1, "seconds": 60},
        {"action": "expect", "on": r#"link "admin""#, "absent": true},
        {"action": "screenshot", "alt": "Ada is staff"},
    ]);
    let page = app.call("arc_browser_steps", json!({"steps": steps})).await;
    assert_eq!(page.data["receipts"].as_array().unwrap().len(), 1);
    assert_eq!(
        django_user(app.fixture.folder.path(), "ada", PASSWORD),
        json!({"staff": true, "permissions": ["auth.view_group", "auth.view_user"]})
    );
}

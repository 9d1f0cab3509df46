use arc_core::Code;
use arc_tests::{Fixture, project};
use serde_json::{Value, json};

async fn operate(fixture: &Fixture, mut operation: Value) -> arc_core::Result<Value> {
    operation["workspace"] = json!(fixture.folder.path());
    fixture.host.operate(operation).await.into_result().map(|reply| reply.data)
}

#[tokio::test]
async fn settings_are_set_one_by_one_and_shown() {
    let fixture = Fixture::new(project());
    for operation in [
        json!({"op": "room.set", "access": "full", "auto-preview": "on", "budget": "500", "deny": ["a/", "b/"]}),
        json!({"op": "room.set", "folder": false, "undeny": "a/", "language": "french"}),
        json!({"op": "room.allow", "cwd": "notes", "argv": ["npm", "start"]}),
    ] {
        operate(&fixture, operation).await.unwrap();
    }
    let expected = json!({
        "id": fixture.room.id(), "workspace": fixture.folder.path(), "access": "full", "folder": "off", "reach": [], "share": [],
        "auto_preview": "on", "budget": 500, "deny": ["b/"], "language": "french",
        "commands": [{"cwd": fixture.folder.join("notes"), "argv": ["npm", "start"]}],
    });
    assert_eq!(operate(&fixture, json!({"op": "room.show"})).await.unwrap(), expected);
    let reset =
        operate(&fixture, json!({"op": "room.set", "budget": "none", "commands": "none"})).await.unwrap();
    assert_eq!((&reset["budget"], &reset["commands"]), (&Value::Null, &json!("none")));
}

#[tokio::test]
async fn a_wrong_operation_names_its_field_and_changes_nothing() {
    let fixture = Fixture::new(project());
    for (operation, code, named) in [
        (json!({"op": "room.sett"}), Code::InvalidArgument, "room.set?"),
        (json!({"op": "room.set", "access": "full", "denny": "a/"}), Code::InvalidArgument, "`denny`"),
        (json!({"op": "room.set", "access": "root"}), Code::InvalidArgument, "`access`"),
        (json!({"op": "room.set", "access": "full", "budget": -3}), Code::InvalidArgument, "`budget`"),
        (json!({"op": "room.set", "access": "full", "language": "elvish"}), Code::InvalidArgument, "english"),
        (json!({"op": "room.set", "access": "full", "undeny": "a/"}), Code::NotFound, "a/"),
        (json!({"op": "room.allow", "argv": []}), Code::InvalidArgument, "`argv`"),
        (json!({"op": "buffer.open", "path": "../a.md", "text": ""}), Code::OutOfScope, "../a.md"),
        (json!({"op": "room.show", "room_id": "x"}), Code::InvalidArgument, "`room_id`"),
    ] {
        let error = operate(&fixture, operation).await.unwrap_err();
        assert!(error.code() == code && error.to_string().contains(named), "{}: {error}", error.code());
    }
    assert_eq!(fixture.room.settings(), arc_core::Settings::default());
}

#[tokio::test]
async fn a_post_is_in_the_timeline() {
    let fixture = Fixture::new(project());
    let posted = operate(&fixture, json!({"op": "room.post", "text": "Look at the form"})).await.unwrap();
    let message = &operate(&fixture, json!({"op": "room.timeline"})).await.unwrap()["messages"][0];
    assert_eq!(
        (&message["message_id"], &message["text"]),
        (&posted["message_id"], &json!("Look at the form"))
    );
}

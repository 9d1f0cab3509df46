//! `arc_ui_command`, as a listener on the public event API sees it.

use std::os::unix::fs::symlink;
use std::process::Command;

use arc_core::tools::UiCommand;
use arc_core::{Access, Code};
use arc_tests::{Calls, Fixture, Folder, free_port, static_server, succeed};
use serde_json::{Value, json};

use crate::support::*;

/// The event that a command gives, without the fields that every event has.
async fn heard(fixture: &Fixture, arguments: Value) -> Value {
    let events = fixture.room.events();
    let reply = fixture.agent.ok("arc_ui_command", arguments).await;
    let mut commands = std::iter::from_fn(|| events.try_next()).map(|event| json!(event));
    let mut event = commands.find(|event| event["type"] == "ui_command").unwrap();
    assert_eq!((&reply.data["delivered"], &reply.data["presentation"]), (&json!(1), &event["presentation"]));
    assert_eq!((&event["room_id"], &event["agent"]), (&json!(fixture.room.id()), &json!("tester")));
    event
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["type", "room_id", "at", "agent"].contains(&key.as_str()));
    event
}

fn preview(what: &str, value: impl Into<Value>) -> Value {
    with(json!({"verb": "open_preview"}), what, value)
}

async fn refusal(fixture: &Fixture, arguments: Value) -> Code {
    let events = fixture.room.events();
    let code = fixture.agent.refused("arc_ui_command", arguments).await.code();
    assert_eq!(events.try_next(), None);
    code
}

#[tokio::test]
async fn every_verb_is_one_flat_event() {
    let fixture = Fixture::new(Folder::with(&[("src/main.rs", "fn main() {}\n")]));
    let (id, note) = (put(&fixture.agent, png(0)).await.artifact_id, fixture.room.post("Look").unwrap());
    for arguments in [
        json!({"verb": "open_room"}),
        json!({"verb": "open_artifact", "artifact_id": id}),
        json!({"verb": "focus_message", "message_id": note}),
        json!({"verb": "open_rail_tab", "tab": "work"}),
    ] {
        assert_eq!(heard(&fixture, arguments.clone()).await, arguments);
    }
    for arguments in
        [with(preview("url", "http://localhost:3000/a"), "label", "App"), preview("artifact_id", id)]
    {
        assert_eq!(heard(&fixture, arguments.clone()).await, with(arguments, "presentation", "offered"));
    }
    assert_eq!(
        heard(&fixture, preview("path", "./src/main.rs")).await,
        json!({"verb": "open_preview", "path": "src/main.rs", "text": "fn main() {}\n", "presentation": "offered"})
    );
}

#[tokio::test]
async fn it_reaches_those_who_listen_now_and_nobody_later() {
    let (fixture, elsewhere) = (Fixture::new(Folder::empty()), Folder::empty());
    let send = async || fixture.agent.call(UiCommand::preview_url("localhost:3000")).await.unwrap();
    let strangers = fixture.host.room(elsewhere.path()).unwrap().events();
    let unseen = send().await;
    assert_eq!(unseen.delivered, 0);
    insta::assert_snapshot!(unseen.text, @r"
    Nobody saw it: no desk is open, and it will not be shown later.
    [say it in words; ask the operator to open the desk (arc desk)]
    ");

    let (of_room, of_host) = (fixture.room.events(), fixture.host.events());
    assert_eq!((of_room.try_next(), of_host.try_next()), (None, None));
    insta::assert_snapshot!(send().await.text, @"Offered to the operator, who may or may not open it (2 listeners).");
    drop(of_host);
    assert_eq!(send().await.delivered, 1);
    assert_eq!((fixture.room.timeline(), strangers.try_next()), (vec![], None));
}

#[tokio::test]
async fn only_a_running_targets_url_opens_unasked_and_only_with_auto_preview() {
    let (fixture, port) = (Fixture::new(Folder::with(&[("a.txt", "a")])).full().await, free_port());
    let target = json!({
        "action": "register", "name": "site", "cwd": fixture.folder.path(), "argv": static_server(port), "port": port,
    });
    fixture.agent.ok("arc_preview_target", target).await;
    let (own, other) =
        (format!("http://localhost:{port}/a.txt"), format!("http://localhost:{}/", free_port()));
    let shown = async |what, value: &str| heard(&fixture, preview(what, value)).await["presentation"].clone();
    assert_eq!(shown("url", &own).await, "offered");

    fixture.room.update(|settings| settings.auto_preview = true).await.unwrap();
    assert_eq!(shown("url", &own).await, "opened");
    for other in [other, format!("http://[::1]:{port}/"), format!("https://localhost:{port}/")] {
        assert_eq!(shown("url", &other).await, "offered", "{other}");
    }
    assert_eq!(shown("path", "a.txt").await, "opened");
    assert_eq!(shown("artifact_id", &put(&fixture.agent, png(0)).await.artifact_id).await, "opened");

    let elsewhere = Folder::empty();
    let neighbour = fixture.host.room(elsewhere.path()).unwrap();
    neighbour.update(|settings| settings.auto_preview = true).await.unwrap();
    assert_eq!(
        neighbour.agent("other").ok("arc_ui_command", preview("url", &*own)).await.data["presentation"],
        "offered"
    );

    fixture.agent.ok("arc_preview_target", json!({"action": "stop", "name": "site"})).await;
    assert_eq!(shown("url", &own).await, "offered");
}

#[tokio::test]
async fn a_url_obeys_the_browsers_rule() {
    let fixture = Fixture::new(Folder::empty());
    let _desk = fixture.host.reserve_port(4321);
    for url in
        ["http://127.0.0.2/", "javascript:1", "data:text/html,hi", "file:///a.txt", "http://localhost:4321/"]
    {
        assert_eq!(refusal(&fixture, preview("url", url)).await, Code::UrlRefused, "{url}");
    }
}

#[tokio::test]
async fn a_safe_room_shows_only_what_is_plainly_inside_it() {
    let outside = Folder::with(&[("out.txt", "secret")]);
    let fixture =
        Fixture::new(Folder::with(&[(".env", "secret"), ("private/a.txt", "secret"), ("a.txt", "secret")]));
    symlink("a.txt", fixture.folder.join("link.txt")).unwrap();
    symlink(outside.path(), fixture.folder.join("door")).unwrap();
    fixture.room.update(|settings| settings.deny.push("private/".into())).await.unwrap();
    let absolute = outside.join("out.txt").to_str().unwrap().to_owned();
    let relative = format!("../{}/out.txt", outside.path().file_name().unwrap().display());
    let paths = [".env", "private/a.txt", "link.txt", "door/out.txt", &absolute, &relative];
    for path in paths.into_iter().chain([".absent", "private/absent", "door/absent"]) {
        assert_eq!(refusal(&fixture, preview("path", path)).await, Code::OutOfScope, "{path}");
    }

    fixture.room.set_access(Access::Full).await.unwrap();
    for path in paths {
        assert_eq!(heard(&fixture, preview("path", path)).await["text"], "secret", "{path}");
        let envelope = fixture.agent.envelope("arc_ui_command", preview("path", path)).await;
        assert!(!json!(envelope).to_string().contains("secret"));
        assert_eq!(fixture.room.text_file(path).await.unwrap_err().code(), Code::OutOfScope, "{path}");
    }
    assert_eq!(heard(&fixture, preview("path", "door/out.txt")).await["path"], absolute);
}

#[tokio::test]
async fn a_file_is_utf8_text_of_at_most_two_million_bytes() {
    for (access, folder) in [(Access::Safe, "plain"), (Access::Full, ".hidden")] {
        let fixture = Fixture::new(Folder::empty());
        fixture.room.set_access(access).await.unwrap();
        let file = |name: &str, content: &[u8]| {
            fixture.folder.write(&format!("{folder}/{name}"), content);
            preview("path", format!("{folder}/{name}"))
        };
        let largest = "é".repeat(1_000_000);
        assert!(heard(&fixture, file("largest", largest.as_bytes())).await["text"] == largest);
        assert_eq!(heard(&fixture, file("empty", b"")).await["text"], "");
        assert_eq!(refusal(&fixture, file("over", &vec![b'x'; 2_000_001])).await, Code::TooLarge);
        assert_eq!(refusal(&fixture, file("latin", b"caf\xe9")).await, Code::Unreadable);
        assert_eq!(refusal(&fixture, file("nul", b"a\0b")).await, Code::Unreadable);
        assert_eq!(refusal(&fixture, preview("path", format!("{folder}/absent"))).await, Code::NotFound);

        let pipe = format!("{folder}/pipe");
        succeed(Command::new("mkfifo").arg(fixture.folder.join(&pipe)));
        let irregular = if access == Access::Safe { Code::OutOfScope } else { Code::Unreadable };
        assert_eq!(refusal(&fixture, preview("path", pipe)).await, irregular);
        assert_eq!(refusal(&fixture, preview("path", folder)).await, irregular);
    }
}

#[tokio::test]
async fn a_file_that_is_being_edited_is_shown_as_the_editor_has_it() {
    let fixture = Fixture::new(Folder::with(&[("plan.md", "saved")]));
    fixture.room.open_buffer("plan.md", "unsaved").unwrap();
    assert_eq!(heard(&fixture, preview("path", "plan.md")).await["text"], "unsaved");
}

#[tokio::test]
async fn a_receipts_message_can_be_focused_after_a_restart() {
    let state = Folder::empty();
    let fixture = lasting(&state);
    let (receipt, note) = (put(&fixture.agent, png(0)).await, fixture.room.post("Passing").unwrap());
    let fixture = restart(fixture, &state);
    let focus = json!({"verb": "focus_message", "message_id": receipt.message_id});
    assert_eq!(heard(&fixture, focus.clone()).await, with(focus.clone(), "artifact_id", receipt.artifact_id));
    assert_eq!(refusal(&fixture, with(focus, "message_id", note)).await, Code::NotFound);
}

#[tokio::test]
async fn a_wrong_argument_is_named() {
    let fixture = Fixture::new(Folder::empty());
    let mut refusals = Vec::new();
    for arguments in [
        json!({"verb": "open_preview"}),
        with(preview("url", "localhost:3000"), "path", "a.txt"),
        with(preview("url", "localhost:3000"), "label", "x".repeat(201)),
        json!({"verb": "open_artifact"}),
        json!({"verb": "focus_message"}),
        json!({"verb": "open_rail_tab"}),
        json!({"verb": "open_rail_tab", "tab": "receipt"}),
    ] {
        let refusal = fixture.agent.refused("arc_ui_command", arguments).await;
        assert_eq!(refusal.code(), Code::InvalidArgument);
        refusals.push(refusal.to_string());
    }
    insta::assert_snapshot!(refusals.join("\n"), @r#"
    open_preview needs exactly one of `url`, `artifact_id` and `path` (make one call for each thing to show)
    open_preview needs exactly one of `url`, `artifact_id` and `path` (make one call for each thing to show)
    `label` must have 0 to 200 characters, not 201
    `artifact_id` is required for open_artifact
    `message_id` is required for focus_message
    `tab` is required for open_rail_tab
    `tab` cannot be "receipt" (did you mean receipts?)
    "#);
    let stray = fixture.agent.ok("arc_ui_command", json!({"verb": "open_room", "tab": "work"})).await;
    assert!(stray.text.ends_with("[open_room does not use `tab`]"));
}

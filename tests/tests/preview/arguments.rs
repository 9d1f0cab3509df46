//! What is refused before anything starts.

use arc_core::tools::{ListTargets, TargetList};
use arc_core::{AllowedCommand, Code, Commands};
use arc_tests::preview::{SERVER, TOOL, Web, fixture, server_folder};
use arc_tests::{Calls, Fixture, free_port, tokens};
use serde_json::json;

use crate::shown;

#[tokio::test]
async fn each_bad_argument_is_named() {
    let (fixture, port) = (fixture().await, free_port());
    let cases = [
        ("name", json!([null, "", "Web", "a b", "a_b", "é", "a".repeat(33)])),
        ("cwd", json!([null, "", ".", "site", "/no/such/folder", "/\0", fixture.folder.join("server.py")])),
        ("argv", json!([null, [], [""], "npm run dev", ["a\0b"], ["sh", "x".repeat(300_000)]])),
        ("port", json!([null, 0, 80, 1023, 65536, -1, "http"])),
        ("timeout_seconds", json!([-1, 3601, 1e300])),
        ("wait_seconds", json!([-1, 3601])),
        ("health_status", json!([99, 199, 600, "ok"])),
        ("env", json!([["NAME"], ["=value"], ["A B=c"], ["A=\0"]])),
        ("action", json!([null, "start"])),
        (
            "health_path",
            json!([
                "health",
                "//127.0.0.2/",
                "/\\127.0.0.2/",
                "/\t/127.0.0.2/",
                "@127.0.0.2/",
                ".2/",
                "http://127.0.0.2/",
                "/a\r\nHost: b"
            ]),
        ),
    ];
    for (name, values) in cases {
        for value in values.as_array().unwrap() {
            let error = fixture.agent.refused(TOOL, fixture.arguments(port, json!({name: value}))).await;
            assert_eq!(error.code(), Code::InvalidArgument, "{name}: {error}");
            assert!(error.message().starts_with(&format!("`{name}")), "{name}: {error}");
        }
    }
    let typed = fixture.agent.call(fixture.request(&SERVER, 80)).await.unwrap_err();
    assert_eq!(typed.message(), "`port` must be from 1024 to 65535, not 80");
    assert!(fixture.events().is_empty());
}

#[tokio::test]
async fn an_unknown_target_is_not_found() {
    let fixture = fixture().await;
    assert_eq!(fixture.agent.call(ListTargets::new()).await.unwrap().text, "[no targets]");
    fixture.agent.call(fixture.request(&SERVER, free_port())).await.unwrap();
    for action in ["status", "logs", "stop", "restart"] {
        let error = fixture.agent.refused(TOOL, json!({"action": action, "name": "wbe"})).await;
        assert_eq!(
            shown(&error, &[]),
            "not_found: there is no target called \"wbe\"\nhint: the targets are web"
        );
    }
    let other = fixture.host.room(std::env::temp_dir()).unwrap();
    assert_eq!(other.stop_target("web").await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn empty_arguments_are_absent_and_those_of_other_actions_are_named() {
    let (fixture, port) = (fixture().await, free_port());
    let empty = json!({"health_path": "", "health_status": 0, "timeout_seconds": 0, "wait_seconds": 0, "env": [], "tail": 0, "find": ""});
    let reply = fixture.agent.ok(TOOL, fixture.arguments(port, empty)).await;
    assert!(reply["healthy"] == true && !reply.text.contains('['), "{}", reply.text);
    let reply = fixture.agent.ok(TOOL, json!({"action": "status", "name": "", "port": 0, "tail": 5})).await;
    assert!(reply.text.ends_with("[status does not use `tail`]"), "{}", reply.text);
    let list: TargetList = serde_json::from_value(reply.data).unwrap();
    assert_eq!(list.targets, fixture.room.targets());
}

#[tokio::test]
async fn a_safe_room_refuses() {
    let fixture = Fixture::new(server_folder());
    let error = fixture.agent.refused(TOOL, fixture.arguments(free_port(), json!({}))).await;
    assert_eq!(error.code(), Code::FullAccessRequired);
}

#[tokio::test]
async fn only_the_listed_commands_start() {
    let (fixture, port) = (fixture().await, free_port());
    let refused = async |more| fixture.agent.refused(TOOL, fixture.arguments(port, more)).await;
    fixture.room.update(|settings| settings.commands = Commands::None).await.unwrap();
    assert_eq!(refused(json!({})).await.code(), Code::CommandRefused);

    let allowed = AllowedCommand::new(fixture.folder.path(), SERVER);
    fixture.room.update(|settings| settings.commands.allow(allowed)).await.unwrap();
    for more in [
        json!({"argv": ["python3"]}),
        json!({"argv": ["python3", "server.py", "--no-reuse"]}),
        json!({"cwd": "/"}),
        json!({"cwd": "/no/such/folder"}),
    ] {
        assert_eq!(refused(more).await.code(), Code::CommandRefused);
    }
    let error = refused(json!({"env": ["PYTHONSTARTUP=x"]})).await;
    insta::assert_snapshot!(shown(&error, &[(&fixture.folder.path().display(), "FOLDER")]), @r#"
    command_refused: this room may start only these commands, with no `env`:
      {"cwd":"FOLDER","argv":["python3","server.py"]}
    hint: start one of them exactly; ask the operator to allow it (arc room allow --cwd DIR -- ARGV)
    "#);
    let respelled = json!({"cwd": fixture.folder.join("./"), "env": []});
    assert_eq!(fixture.agent.ok(TOOL, fixture.arguments(port, respelled)).await["healthy"], true);
}

#[tokio::test]
async fn the_values_of_variables_are_never_shown() {
    let (fixture, port) = (fixture().await, free_port());
    let with = |env| fixture.arguments(port, json!({"env": env}));
    let mut seen = vec![format!("{:?}", fixture.request(&SERVER, port).env("TOKEN", "hunter2"))];
    for arguments in [
        with(json!(["hunter2"])),
        fixture.arguments(port, json!({"argv": ["TOKEN=hunter2", "python3"]})),
        with(json!(["TOKEN=hunter2"])),
        with(json!(["TOKEN=hunter2!"])),
        json!({"action": "status"}),
    ] {
        seen.push(json!(fixture.agent.envelope(TOOL, arguments).await).to_string());
    }
    seen.extend([
        format!("{:?}", fixture.room),
        json!((fixture.room.timeline(), fixture.room.calls())).to_string(),
    ]);
    assert!(seen[4].contains("differs in env"), "{}", seen[4]);
    seen.iter().for_each(|text| assert!(!text.contains("hunter2"), "{text}"));
}

#[tokio::test]
async fn the_definition_is_short() {
    let tool = fixture().await.agent.tools().into_iter().find(|tool| tool.name == TOOL).unwrap();
    let count = tokens(&format!("{} {} {}", tool.name, tool.description, tool.input_schema));
    assert!(count <= 300, "{count} tokens");
}

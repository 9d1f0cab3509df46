//! The record of calls, and observers.

use std::sync::{Arc, Mutex};

use arc_core::event::EventKind;
use arc_core::tools::{ReadFile, RegisterTarget, TypeText};
use arc_core::{Code, Host};
use arc_tests::{Calls, Fixture, eventually, free_port, listening, project, static_server, tokens};
use serde_json::json;

#[tokio::test]
async fn every_call_is_observed_and_recorded_once_however_it_ends() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let host = Host::builder().observer(|_, _| panic!("a bug in the first observer")).observer(
        move |call, outcome| {
            log.lock().unwrap().push((call.tool.clone(), outcome.result.err().map(|error| error.code())));
        },
    );
    let fixture = Fixture::on(host.build().unwrap(), project());
    let agent = &fixture.agent;

    let typed = agent.call(ReadFile::new("plan.md").start_line(3)).await.unwrap();
    agent.ok("read_file", json!({"path": "plan.md", "start_line": "3", "cursor": ""})).await;
    agent.refused("read_file", json!({"path": ".hidden.md"})).await;
    agent.refused("read_file", json!({})).await;
    agent.refused("rm", json!({})).await;
    agent.refused("arc_browser_open", json!({"url": "localhost:1"})).await;
    fixture.room.set_access(arc_core::Access::Full).await.unwrap();
    let port = free_port();
    let start =
        RegisterTarget::new("web", fixture.folder.path(), static_server(port), port).health_path("/never");
    tokio::select! {
        _ = agent.call(start) => panic!("it became healthy"),
        () = eventually("the server listens", async || listening(port)) => {}
    }

    let calls = fixture.room.calls();
    let recorded: Vec<_> = calls.iter().map(|call| (call.tool.clone(), call.code)).collect();
    assert_eq!(recorded, *seen.lock().unwrap());
    use Code::*;
    let refusals = [OutOfScope, InvalidArgument, UnknownTool, FullAccessRequired, Cancelled].map(Some);
    assert_eq!(Vec::from_iter(recorded.iter().map(|call| call.1)), [&[None, None][..], &refusals].concat());
    for call in &calls[..2] {
        assert_eq!(
            (&*call.summary, call.tokens, call.ok),
            (r#"path="plan.md" start_line=3"#, tokens(&typed.text), true)
        );
    }
    assert_eq!(calls[5].summary, r#"url="localhost:1""#);
    assert!(calls.is_sorted_by_key(|call| &call.at));
}

#[tokio::test]
async fn typed_text_and_the_values_of_env_are_never_recorded() {
    const SECRET: &str = "dummy-4711";
    let seen = Arc::new(Mutex::new(String::new()));
    let log = Arc::clone(&seen);
    let host =
        Host::builder().observer(move |call, _| log.lock().unwrap().push_str(&call.arguments.to_string()));
    let fixture = Fixture::on(host.build().unwrap(), project());
    let fields = json!([{"ref": "@e1", "text": SECRET}]);
    let env = format!("TOKEN={SECRET}");
    for (tool, arguments) in [
        ("arc_browser_act", json!({"action": "type", "ref": "@e1", "text": SECRET})),
        ("arc_browser_act", json!({"action": "type", "ref": "@e1", "txet": SECRET})),
        ("arc_browser_act", json!({"action": "typ", "text": SECRET})),
        ("arc_browser_act", json!({"action": "dialog", "accept": true, "text": SECRET})),
        ("arc_browser_act", json!({"action": "fill", "fields": fields})),
        ("arc_browser_act", json!({"action": "fill", "fields": fields.to_string()})),
        ("arc_browser_act", json!({"action": "fill", "fields": fields.to_string(), "stray": 1})),
        ("arc_browser_act", json!({"action": "fill", "fields": [SECRET]})),
        ("arc_browser_steps", json!({"steps": [{"action": "type", "on": "textbox", "text": SECRET}]})),
        (
            "arc_browser_steps",
            json!({"steps": [{"action": "fill", "fields": fields.to_string(), "txet": SECRET}]}),
        ),
        ("arc_browser_type", json!({"text": SECRET})),
        (
            "arc_preview_target",
            json!({"action": "register", "name": "a", "cwd": "/", "argv": ["a"], "port": 4000, "env": [env]}),
        ),
        ("arc_preview_target", json!({"action": "register", "env": {"TOKEN": SECRET}})),
    ] {
        fixture.agent.refused(tool, arguments).await;
    }
    fixture.agent.call(TypeText::new("@e1", SECRET)).await.unwrap_err();
    fixture.agent.call(RegisterTarget::new("a", "/", ["a"], 4000).env("TOKEN", SECRET)).await.unwrap_err();

    let calls = fixture.room.calls();
    assert_eq!((calls.len(), &*calls[0].summary), (15, r#"type ref="@e1" text="…""#));
    for record in [json!(calls).to_string(), seen.lock().unwrap().clone()] {
        assert!(!record.contains(SECRET), "{record}");
    }
}

#[tokio::test]
async fn a_secret_is_masked_wherever_a_call_repeats_it() {
    let (fixture, port) = (Fixture::new(project()).full().await, free_port());
    let register = RegisterTarget::new("site", fixture.folder.path(), static_server(port), port);
    fixture.agent.call(register.env("API_KEY", "dummy-4711-abcdef")).await.unwrap();
    let logs = json!({"action": "logs", "name": "site", "find": "key=dummy-4711-abcdef"});
    fixture.agent.ok("arc_preview_target", logs).await;

    assert_eq!(fixture.room.calls()[1].summary, r#"logs name="site" find="key=[masked]""#);

    let argv = ["TOKEN=dummy", "sh", "-c", "A=$(date)"];
    fixture.agent.call(RegisterTarget::new("other", "/", argv, free_port())).await.unwrap_err();
    let summary = &fixture.room.calls()[2].summary;
    assert!(summary.contains(r#"["TOKEN=…","sh","-c","A=$(date)"]"#), "{summary}");
    fixture.host.shutdown().await;
}

#[tokio::test]
async fn the_latest_thousand_are_kept_and_only_listeners_that_ask_hear_of_them() {
    let fixture = Fixture::new(project());
    let (plain, asking) = (fixture.room.events(), fixture.room.events());
    asking.include_calls();
    for line in 1..=1010 {
        fixture.agent.call_json("read_file", json!({"path": ".a.md", "start_line": line})).await;
    }
    assert_eq!(plain.try_next(), None);
    assert!(
        matches!(asking.try_next().unwrap().kind, EventKind::Call(call) if call.code == Some(Code::OutOfScope))
    );

    let reply = fixture
        .host
        .operate(json!({"op": "calls", "room_id": fixture.room.id()}))
        .await
        .into_result()
        .unwrap();
    let calls = reply.data["calls"].as_array().unwrap();
    assert_eq!((calls.len(), &calls[0]["summary"]), (1000, &json!(r#"path=".a.md" start_line=11"#)));
    assert_eq!(
        Vec::from_iter(calls[0].as_object().unwrap().keys()),
        ["at", "agent", "tool", "ok", "code", "tokens", "ms", "summary"]
    );
    assert!(reply.body().ends_with("start_line=1010") && tokens(&reply.text) <= 6000);
}

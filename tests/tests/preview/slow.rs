//! A start that takes longer than its caller may wait. The file `sick` keeps the server from being healthy.

use std::time::Duration;

use arc_core::tools::{ListTargets, RegisterTarget, TargetState};
use arc_core::{Code, Error};
use arc_tests::preview::{SERVER, TOOL, Web, fixture};
use arc_tests::{Calls, Fixture, eventually, free_port, listening};
use serde_json::json;

const LONG: Duration = Duration::from_secs(3600);

async fn slow() -> (Fixture, u16) {
    let fixture = fixture().await;
    fixture.folder.write("sick", "");
    (fixture, free_port())
}

async fn cancel(fixture: &Fixture, request: RegisterTarget, port: u16) {
    tokio::select! {
        _ = fixture.agent.call(request) => panic!("it is not healthy yet"),
        () = eventually("it listens", async || listening(port)) => {}
    }
}

async fn becomes_healthy(fixture: &Fixture) {
    std::fs::remove_file(fixture.folder.join("sick")).unwrap();
    assert!(fixture.agent.call(ListTargets::new().name("web").wait(LONG)).await.unwrap().targets[0].healthy);
    assert_eq!(fixture.events(), ["started", "healthy"]);
}

#[tokio::test]
async fn with_a_wait_the_reply_comes_first_and_says_how_to_go_on() {
    let (fixture, port) = slow().await;
    let reply = fixture.agent.ok(TOOL, fixture.arguments(port, json!({"wait_seconds": 0.1}))).await;
    assert_eq!((&reply["state"], &reply["healthy"]), (&json!("starting"), &json!(false)));
    let note = r#"[web is still starting; wait for it with `arc_preview_target` action "status" and name "web" and wait_seconds 45]"#;
    assert!(reply.text.ends_with(note), "{}", reply.text);
    assert!(
        fixture.agent.ok(TOOL, json!({"action": "status", "wait_seconds": 0.1})).await.text.ends_with(note)
    );
    becomes_healthy(&fixture).await;
}

#[tokio::test]
async fn with_a_wait_the_start_outlasts_a_cancelled_call() {
    let (fixture, port) = slow().await;
    cancel(&fixture, fixture.request(&SERVER, port).wait(LONG), port).await;
    // Nor does a plain registration that joins it and leaves take it along.
    let joined = fixture.agent.call(fixture.request(&SERVER, port));
    assert!(tokio::time::timeout(Duration::from_millis(100), joined).await.is_err());
    becomes_healthy(&fixture).await;
}

#[tokio::test]
async fn without_one_the_next_call_says_what_became_of_it() {
    let (fixture, port) = slow().await;
    cancel(&fixture, fixture.request(&SERVER, port), port).await;
    eventually("it is undone", async || fixture.room.targets().is_empty()).await;
    let error: Error = fixture.agent.refused(TOOL, json!({"action": "logs", "name": "web"})).await;
    assert_eq!(error.code(), Code::NotFound);
    for text in [error.to_string(), fixture.agent.call(ListTargets::new()).await.unwrap().text] {
        assert!(text.contains("was cancelled") && text.contains("wait_seconds 45"), "{text}");
    }
    std::fs::remove_file(fixture.folder.join("sick")).unwrap();
    fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    assert!(!fixture.agent.call(ListTargets::new()).await.unwrap().text.contains("cancelled"));
}

#[tokio::test]
async fn a_start_that_fails_unattended_keeps_its_logs_and_gives_way() {
    let (fixture, port) = (fixture().await, free_port());
    let argv = ["sh", "-c", "until [ -e go ]; do sleep 0.02; done; echo no such module; exit 1"];
    fixture.agent.call(fixture.request(&argv, port).wait(Duration::from_millis(100))).await.unwrap();
    fixture.folder.write("go", "");
    let target = fixture.agent.call(ListTargets::new().wait(LONG)).await.unwrap().data.targets.remove(0);
    assert_eq!((target.state, target.logs), (TargetState::Failed, vec!["no such module".to_owned()]));

    let error = fixture.agent.call(fixture.request(&["false"], port).wait(LONG)).await.unwrap_err();
    assert!(error.code() == Code::StartFailed && fixture.room.targets().is_empty(), "{error}");
}

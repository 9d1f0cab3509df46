//! Crashes and health after the first answer.

use arc_core::event::EventKind;
use arc_core::tools::{ListTargets, TargetState};
use arc_core::{Code, Commands};
use arc_tests::preview::{SERVER, Web, fixture, get, probes, stranger};
use arc_tests::{Fixture, eventually, free_port};
use serde_json::json;

async fn running(argv: &[&str]) -> (Fixture, u16) {
    let (fixture, port) = (fixture().await, free_port());
    fixture.agent.call(fixture.request(argv, port)).await.unwrap();
    (fixture, port)
}

async fn crash_and_recover(fixture: &Fixture, port: u16) {
    let before = fixture.room.targets()[0].restarts;
    get(port, "/exit/7");
    fixture.until("it is back", |target| target.restarts > before && target.healthy).await;
}

fn delays(fixture: &Fixture) -> Vec<String> {
    fixture.details(|kind| matches!(kind, EventKind::TargetRestarting(_)))
}

#[tokio::test]
async fn a_crash_is_restarted_and_listeners_are_told() {
    let (fixture, port) = running(&SERVER).await;
    let (events, first) = (fixture.room.events(), fixture.room.targets()[0].pid);
    crash_and_recover(&fixture, port).await;
    assert_ne!(fixture.room.targets()[0].pid, first);
    assert_eq!(fixture.events(), ["started", "healthy", "crashed", "restarting", "started", "healthy"]);
    let crashed = json!(events.next().await.unwrap());
    assert_eq!(
        json!([crashed["type"], crashed["name"], crashed["detail"]]),
        json!(["target_crashed", "web", "the command exited with status 7"])
    );
    eventually("both runs are logged", async || fixture.logs() == ["serving", "exiting with 7", "serving"])
        .await;
}

#[tokio::test]
async fn five_failures_in_a_row_are_final_until_it_is_registered_again() {
    let (fixture, port) = running(&SERVER).await;
    // Becoming healthy for a moment does not reset the count.
    crash_and_recover(&fixture, port).await;
    fixture.folder.write("broken", "");
    get(port, "/exit/0");
    fixture.until("it has failed", |target| target.state == TargetState::Failed).await;
    assert_eq!(delays(&fixture), ["in 0.5 s", "in 1 s", "in 2 s", "in 4 s"]);
    assert_eq!(fixture.events().last().unwrap(), "failed");

    let status = fixture.agent.call(ListTargets::new().name("web")).await.unwrap();
    insta::assert_snapshot!(status.text.replace(&port.to_string(), "N"), @r"
    web http://127.0.0.1:N/ failed, 4 restarts: 5 failures in a row; the last: the command exited with status 1
      | serving
      | exiting with 7
      | serving
      | exiting with 0
      | the configuration is broken
      | the configuration is broken
      | the configuration is broken
    ");
    let target = &status.targets[0];
    assert_eq!((target.pid, target.healthy, &target.logs), (None, false, &fixture.logs()));

    std::fs::remove_file(fixture.folder.join("broken")).unwrap();
    let again = fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    assert_eq!((again.healthy, again.restarts), (true, 0));
}

#[tokio::test]
async fn a_healthy_stretch_resets_the_count() {
    let (fixture, port) = running(&SERVER).await;
    crash_and_recover(&fixture, port).await;
    // Six intervals are more than the stretch of 10 s, and the next probe shows that the sixth was counted.
    eventually("it has been healthy for long", async || probes(port).len() >= 8).await;
    crash_and_recover(&fixture, port).await;
    assert_eq!(delays(&fixture), ["in 0.5 s", "in 0.5 s"]);
}

#[tokio::test]
async fn health_is_probed_for_as_long_as_it_lives() {
    let lapse = async |file: &str, detail: &str| {
        let (fixture, _) = running(&SERVER).await;
        fixture.folder.write(file, "");
        let target = fixture.until("it is unhealthy", |target| !target.healthy).await;
        assert_eq!((target.state, target.detail.as_deref()), (TargetState::Running, Some(detail)));
        std::fs::remove_file(fixture.folder.join(file)).unwrap();
        let recovered = fixture.until("it is healthy again", |target| target.healthy).await;
        assert_eq!((recovered.pid, recovered.detail), (target.pid, None));
        assert_eq!(fixture.events(), ["started", "healthy", "unhealthy", "healthy"]);
    };
    tokio::join!(lapse("sick", "GET / answered 500"), lapse("hang", "GET / got no answer"));
}

#[tokio::test]
async fn a_stranger_who_takes_over_the_port_is_not_health() {
    let (fixture, port) = running(&SERVER).await;
    get(port, "/close");
    eventually("it has let go of the port", async || fixture.logs().contains(&"closed".into())).await;
    stranger(port);
    let detail = Some(format!("another process has taken port {port}"));
    assert!(!fixture.until("the stranger is noticed", |target| target.detail == detail).await.healthy);
}

#[tokio::test]
async fn a_restart_does_not_mistake_a_stranger_for_the_target() {
    let (fixture, port) = running(&SERVER).await;
    get(port, "/exit/1");
    // Nothing is awaited here, so the supervisor cannot restart the server first.
    while !fixture.processes().is_empty() || arc_tests::listening(port) {
        std::thread::yield_now();
    }
    stranger(port);
    let in_use = |detail: &String| detail.starts_with(&format!("port {port} is in use"));
    let target = fixture.until("the stranger is noticed", |target| target.detail.iter().any(in_use)).await;
    assert_eq!((target.healthy, target.restarts), (false, 0));
}

#[tokio::test]
async fn a_command_that_is_no_longer_allowed_is_not_restarted() {
    let (fixture, port) = running(&SERVER).await;
    fixture.room.update(|settings| settings.commands = Commands::None).await.unwrap();
    get(port, "/exit/1");
    let target = fixture.until("it has failed", |target| target.state == TargetState::Failed).await;
    assert_eq!(target.detail.unwrap(), "the command is no longer allowed");
    assert_eq!(fixture.events(), ["started", "healthy", "crashed", "restarting", "failed"]);
    assert_eq!(
        fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap_err().code(),
        Code::CommandRefused
    );
}

#[tokio::test]
async fn registering_during_a_backoff_waits_and_stopping_ends_it() {
    let (fixture, port) = running(&SERVER).await;
    let crash = async || {
        get(port, "/exit/1");
        fixture.until("it backs off", |target| target.state == TargetState::Backoff).await
    };
    assert_eq!(crash().await.pid, None);
    let again = fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    assert_eq!((again.healthy, again.restarts), (true, 1));
    crash().await;
    fixture.room.stop_target("web").await.unwrap();
    assert!(fixture.processes().is_empty() && fixture.events().last().unwrap() == "stopped");
}

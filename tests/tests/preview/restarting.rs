//! A restart that was asked for.

use arc_core::tools::{RestartTarget, TargetState};
use arc_core::{Code, Commands};
use arc_tests::preview::{FAMILY, SERVER, Web, fixture, get, stat};
use arc_tests::{eventually, free_port};

#[tokio::test]
async fn it_ends_the_whole_family_and_keeps_the_logs_and_the_variables() {
    let (fixture, port) = (fixture().await, free_port());
    fixture.agent.call(fixture.request(&FAMILY, port).env("KEPT", "as registered")).await.unwrap();
    let old = fixture.processes();
    let target = fixture.room.agent("other").call(RestartTarget::new("web")).await.unwrap();
    assert!(target.healthy && old.iter().all(|&pid| stat(pid).is_none()));
    assert!(get(port, "/facts").contains("as registered"));
    assert_eq!(fixture.events(), ["started", "healthy", "restarting", "started", "healthy"]);
    eventually("both runs are logged", async || fixture.logs().concat().matches("serving").count() == 2)
        .await;
}

#[tokio::test]
async fn one_that_fails_says_why_and_can_be_repeated() {
    let (fixture, port) = (fixture().await, free_port());
    fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    fixture.folder.write("broken", "");
    let error = fixture.agent.call(RestartTarget::new("web")).await.unwrap_err();
    assert!(error.code() == Code::StartFailed && error.message().ends_with("is broken"), "{error}");
    assert_eq!(fixture.room.targets()[0].state, TargetState::Failed);

    std::fs::remove_file(fixture.folder.join("broken")).unwrap();
    assert!(fixture.agent.call(RestartTarget::new("web")).await.unwrap().healthy);
}

#[tokio::test]
async fn a_command_that_is_no_longer_allowed_is_left_running() {
    let fixture = fixture().await;
    let target = fixture.agent.call(fixture.request(&SERVER, free_port())).await.unwrap();
    fixture.room.update(|settings| settings.commands = Commands::None).await.unwrap();
    assert_eq!(fixture.agent.call(RestartTarget::new("web")).await.unwrap_err().code(), Code::CommandRefused);
    assert_eq!(fixture.room.targets(), [target.data]);
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_restarts_leave_one_process() {
    let fixture = fixture().await;
    fixture.agent.call(fixture.request(&SERVER, free_port())).await.unwrap();
    let restarts = (0..8).map(|_| fixture.agent.call(RestartTarget::new("web")));
    futures_util::future::try_join_all(restarts).await.unwrap();
    assert_eq!(fixture.processes(), [fixture.room.targets()[0].pid.unwrap()]);
}

//! Runs that are cut short. Each must leave no process, and no run.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use arc_core::flow::Flow;
use arc_core::tools::{RunFlow, SaveFlow};
use arc_core::{Access, Code};
use arc_tests::cli::Cli;
use arc_tests::preview::{FAMILY, Web, processes_in, server_folder};
use arc_tests::{Fixture, Folder, eventually, free_port, kill};
use serde_json::json;
use tokio::sync::Notify;

/// Its target has a family of processes, and its second step waits for a minute.
fn endless(port: u16) -> String {
    format!(
        "name = 'endless'\ntargets = [{{ name = 'web', argv = {FAMILY:?}, port = {port} }}]
         steps = [{{ action = 'open', url = 'http://127.0.0.1:{port}/' }}, {{ action = 'expect', text = 'never', seconds = 60 }}]"
    )
}

async fn nothing_is_left(fixture: &Fixture, ended: usize) {
    let is_end = |event: &arc_core::event::Event| json!(event)["type"] == "run_ended";
    eventually("the run had ended", async || {
        fixture.room.timeline().into_iter().filter(is_end).count() == ended
    })
    .await;
    assert!(fixture.processes().is_empty() && fixture.host.is_idle());
    assert_eq!(fixture.room.flows().await.unwrap()[0].last_run, None);
}

#[tokio::test]
async fn cancelled_or_out_of_time_or_made_safe() {
    let fixture = Fixture::new(server_folder()).full().await;
    fixture.agent.call(SaveFlow::given(Flow::from_toml(endless(free_port())).unwrap())).await.unwrap();
    let waiting = Arc::new(Notify::new());
    let told = Arc::clone(&waiting);
    let agent = fixture.agent.clone().with_progress(move |doing| {
        if doing == "endless: step 2 of 2, expect" {
            told.notify_one();
        }
    });

    tokio::select! {
        reply = agent.call(RunFlow::all()) => panic!("{reply:?}"),
        () = waiting.notified() => assert!(!fixture.processes().is_empty()),
    }
    nothing_is_left(&fixture, 1).await;

    let late = fixture.agent.call(RunFlow::all().timeout(Duration::from_millis(700))).await;
    assert_eq!(late.unwrap_err().code(), Code::Timeout);
    assert!(fixture.processes().is_empty(), "they go before the answer comes");
    nothing_is_left(&fixture, 2).await;

    let make_safe = async {
        waiting.notified().await;
        fixture.room.set_access(Access::Safe).await.unwrap();
    };
    let (refused, ()) = tokio::join!(agent.call(RunFlow::all()), make_safe);
    assert_eq!(refused.unwrap_err().code(), Code::FullAccessRequired);
    nothing_is_left(&fixture, 3).await;
}

#[tokio::test]
async fn a_killed_daemon() {
    let (folder, results) = (server_folder(), Folder::empty());
    folder.write("endless.toml", endless(free_port()));
    let (arc, file) = (Cli::new(folder.path()), results.join("junit.xml"));
    arc.text(&["room", "set", "--access", "full"]);
    let mut command = arc.command(&["flow", "run", "endless.toml", "--junit", file.to_str().unwrap()]);
    let mut client = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the page was open", async || arc.text(&["session", "list"]).contains("http://")).await;
    kill(arc.daemon_pid().unwrap());

    assert_eq!(client.wait().unwrap().code(), Some(1));
    eventually("the target had gone", async || processes_in(folder.path()).is_empty()).await;
    assert!(crate::support::junit(&file)[0]["error"].is_string());
    assert_eq!(arc.data(&["flow", "list"]), json!({"flows": []}));
}

#[tokio::test]
async fn a_target_that_cannot_start_fails_the_run_and_anothers_target_is_left_alone() {
    let (fixture, port) = (Fixture::new(server_folder()).full().await, free_port());
    let run = async |text: String| {
        fixture.agent.call(RunFlow::given(Flow::from_toml(text).unwrap())).await.unwrap().data.runs.remove(0)
    };
    let crashing =
        run(endless(port).replace(&format!("{FAMILY:?}"), r#"["sh", "-c", "echo no such module; exit 3"]"#))
            .await;
    let error = crashing.error.unwrap();
    assert!(
        !crashing.passed && error.code() == Code::StartFailed && error.message().contains("no such module"),
        "{error}"
    );

    // It may serve other code, so it proves nothing of this flow.
    fixture.agent.call(fixture.request(&arc_tests::preview::SERVER, port)).await.unwrap();
    assert_eq!(run(endless(port)).await.error.unwrap().code(), Code::NameTaken);
    assert_eq!(fixture.room.targets().len(), 1);
}

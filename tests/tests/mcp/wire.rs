//! What the official clients do not let a test see or do.

use std::process::Stdio;

use arc_tests::cli::Cli;
use arc_tests::{eventually, free_port, kill, listening, project, static_server};
use serde_json::{Value, json};

use crate::session::Session;

fn register(arc: &Cli, port: u16) -> Value {
    arc.text(&["room", "set", "--access", "full"]);
    json!({"action": "register", "name": "site", "cwd": arc.folder, "argv": static_server(port), "port": port})
}

#[tokio::test]
async fn a_long_call_reports_progress_and_can_be_cancelled() {
    let (folder, port) = (project(), free_port());
    let arc = Cli::new(folder.path());
    let mut never_healthy = register(&arc, port);
    (never_healthy["health_path"], never_healthy["timeout_seconds"]) = ("/missing".into(), 300.into());
    let mut session = Session::open(&arc, &["mcp"]);
    session.request(
        "tools/call",
        json!({"name": "arc_preview_target", "arguments": never_healthy, "_meta": {"progressToken": "p"}}),
    );
    assert_eq!(session.wait_for(|m| m["method"] == "notifications/progress")["params"]["progressToken"], "p");
    eventually("the server listens", async || listening(port)).await;
    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": session.last_id}}));
    eventually("the start is undone", async || !listening(port)).await;
    assert_eq!(session.call("list_files", json!({}))["isError"], false);
}

#[tokio::test]
async fn a_restarted_daemon_is_reconnected_to() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let mut session = Session::open(&arc, &["mcp"]);
    kill(arc.daemon_pid().unwrap());
    eventually("the daemon is dead", async || arc.daemon_pid().is_none()).await;
    assert_eq!(session.call("read_file", json!({"path": "plan.md"}))["isError"], false);

    arc.text(&["daemon", "stop"]);
    arc.text(&["room", "set", "--folder", "off"]);
    session.wait_for(|message| message["method"] == "notifications/tools/list_changed");
    assert_eq!(session.call("read_file", json!({"path": "plan.md"}))["isError"], true);
}

#[test]
fn an_idle_server_does_not_bring_a_removed_room_back() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let other = project();
    let _idle = Session::open(&arc, &["mcp"]);
    let mut clock = Session::open(&arc, &["-C", other.path().to_str().unwrap(), "mcp"]);
    arc.text(&["room", "remove"]);
    // Each server looks for a new daemon at the same interval. When the second has found one twice,
    // the first has had its chance.
    for switch in ["off", "on"] {
        arc.text(&["daemon", "stop"]);
        arc.text(&["-C", other.path().to_str().unwrap(), "room", "set", "--folder", switch]);
        clock.wait_for(|message| message["method"] == "notifications/tools/list_changed");
    }
    assert_eq!(arc.data(&["room", "list"])["rooms"].as_array().unwrap().len(), 1);
}

#[test]
fn each_process_is_an_agent_of_its_own_and_none_counts_as_the_operator() {
    let folder = project();
    let arc = Cli::new(folder.path());
    arc.text(&["room", "set", "--budget", "210"]);
    let mut sessions = [&["mcp"][..], &["mcp"], &["--as", "one", "mcp"], &["mcp", "--as", "one"]]
        .map(|w| Session::open(&arc, w));
    let refused = sessions
        .each_mut()
        .map(|session| session.call("read_file", json!({"path": "plan.md"}))["isError"] == true);
    assert_eq!(refused, [false, false, false, true]);
    assert_eq!(arc.data(&["ui", "open-room"])["delivered"], 0);
}

#[tokio::test]
async fn the_browser_closes_with_the_agents_last_connection() {
    let (folder, port) = (project(), free_port());
    let arc = Cli::new(folder.path());
    let target = register(&arc, port);
    let [mut first, mut last] = [(); 2].map(|()| Session::open(&arc, &["--as", "one", "mcp", "--no-images"]));
    first.call("arc_preview_target", target);
    first.call("arc_browser_open", json!({"url": format!("http://127.0.0.1:{port}/")}));
    drop(first);

    let shot = last.call("arc_browser_screenshot", json!({"alt": "An empty list"}));
    assert_eq!((&shot["isError"], shot["content"].as_array().unwrap().len()), (&json!(false), 1));
    assert!(
        shot["content"][0]["text"].as_str().unwrap().contains("An empty list")
            && shot.get("structuredContent").is_none()
    );
    last.server.kill().unwrap();
    eventually("the session is closed", async || arc.data(&["session", "list"])["sessions"] == json!([]))
        .await;
}

#[test]
fn the_root_and_the_home_folder_are_served_only_when_named() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let serve = |cwd: &std::path::Path, words: &[&str]| {
        arc.command(words).current_dir(cwd).env("HOME", folder.path()).stdin(Stdio::null()).output().unwrap()
    };
    for cwd in ["/".as_ref(), folder.path()] {
        let refused = serve(cwd, &["--json", "mcp"]);
        assert!(refused.status.code() == Some(1) && refused.stdout.is_empty(), "{refused:?}");
    }
    assert!(serve(folder.path(), &["-C", ".", "mcp"]).status.success());
    assert!(serve(folder.path(), &["mcp", "-C", "."]).status.success());
}

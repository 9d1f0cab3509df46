//! What the official clients do not let a test see or do.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use arc_tests::cli::Cli;
use arc_tests::{eventually, free_port, kill, listening, project, static_server};
use serde_json::{Value, json};

struct Session {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Session {
    fn open(arc: &Cli, words: &[&str]) -> Self {
        let mut server = arc.command(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut session = Self { server, lines, last_id: 0 };
        let client = json!({"name": "wire", "version": "1"});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        session.result();
        session.send(json!({"method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
    }

    /// Every line on the way must be protocol.
    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = self.lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.inspect(|message| assert_eq!(message["jsonrpc"], "2.0")).find(wanted).unwrap()
    }

    fn result(&mut self) -> Value {
        let id = self.last_id;
        self.wait_for(|message| message["id"] == id)["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        self.result()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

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

#[tokio::test]
async fn an_idle_server_does_not_bring_a_removed_room_back() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let _session = Session::open(&arc, &["mcp"]);
    arc.text(&["room", "remove"]);
    // It looks for a new daemon every second.
    tokio::time::sleep(std::time::Duration::from_millis(2500)).await;
    assert_eq!(arc.data(&["room", "list"])["rooms"], json!([]));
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

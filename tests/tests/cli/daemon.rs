use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use arc_core::{Code, Host};
use arc_tests::cli::Cli;
use arc_tests::{Folder, eventually, free_port, kill, listening, static_server};

fn start_server(arc: &Cli) -> u16 {
    let port = free_port();
    let (number, argv) = (port.to_string(), static_server(port));
    arc.text(&["room", "set", "--access", "full"]);
    let words = ["preview", "start", "site", "--port", &number, "--"];
    arc.text(&words.into_iter().chain(argv.iter().map(String::as_str)).collect::<Vec<_>>());
    port
}

#[test]
fn ten_racing_commands_start_one_daemon() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let start = || arc.data(&["daemon", "start"])["pid"].as_u64().unwrap();
    let pids: BTreeSet<_> = std::thread::scope(|scope| {
        [(); 10].map(|()| scope.spawn(start)).map(|thread| thread.join().unwrap())
    })
    .into();
    assert_eq!(pids.len(), 1);
    let mode = |name: &str| arc.home.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("."), mode("daemon.sock")), (0o700, 0o600));
}

#[tokio::test]
async fn a_killed_daemon_leaves_no_server_and_is_replaced() {
    let folder = Folder::with(&[("a.md", "# A\n")]);
    let arc = Cli::new(folder.path());
    let port = start_server(&arc);
    kill(arc.daemon_pid().unwrap());
    eventually("the server is gone", async || !listening(port)).await;
    assert!(arc.home.join("daemon.sock").exists());
    assert_eq!((arc.daemon_pid(), &arc.data(&["ls"])["total"]), (None, &1.into()));
    assert_eq!(arc.data(&["room", "show"])["access"], "full");
    assert!(arc.daemon_pid().is_some());
}

#[test]
fn stopping_returns_when_all_is_gone() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let port = start_server(&arc);
    arc.text(&["daemon", "stop"]);
    assert!(!listening(port));
    Host::builder().state_dir(&arc.home).build().unwrap();
    assert_eq!(arc.data(&["daemon", "stop"])["running"], false);
}

#[test]
fn a_long_home_works() {
    let folder = Folder::empty();
    let mut arc = Cli::new(folder.path());
    arc.home = arc.home.join("a long name ".repeat(15)).join("é".repeat(100));
    assert_eq!(arc.data(&["daemon", "start"])["pid"].as_u64(), arc.daemon_pid().map(u64::from));
    assert!(arc.home.join("daemon.sock").exists());
}

#[test]
fn a_state_directory_that_another_host_owns_is_locked() {
    let folder = Folder::with(&[("a.md", "# A\n")]);
    let arc = Cli::new(folder.path());
    let _owner = Host::builder().state_dir(&arc.home).build().unwrap();
    assert_eq!(arc.json(&["room", "show"], b"").error().unwrap().code(), Code::StateLocked);
    assert_eq!(arc.data(&["ls"])["total"], 1);
}

#[test]
fn another_version_is_named_and_can_be_stopped() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let version = arc.data(&["daemon", "start"])["version"].as_str().unwrap().to_owned();
    arc.text(&["daemon", "stop"]);

    // The same program with another version in it. `cp` writes it, so that no thread of this
    // process holds it open for writing while another forks.
    let mut program = std::fs::read(&arc.program).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&program, &version).collect();
    places.into_iter().for_each(|place| program[place] = b'9');
    folder.write("patched", program);
    arc_tests::succeed(
        std::process::Command::new("install").args(["patched", "arc"]).current_dir(folder.path()),
    );
    let mut other = Cli::of(folder.join("arc"), folder.path());
    other.home = arc.home.clone();
    other.text(&["daemon", "start"]);

    let error = arc.json(&["room", "show"], b"").into_result().unwrap_err().to_string();
    assert!(
        error.contains(&version)
            && error.contains(&format!("9{}", &version[1..]))
            && error.contains("arc daemon stop")
    );
    assert!(!arc.json(&["doctor"], b"").is_ok());
    arc.text(&["daemon", "stop"]);
    arc.text(&["room", "show"]);
}

#[tokio::test]
async fn it_exits_when_idle_but_not_while_it_holds_something() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let socket = arc.home.join("daemon.sock");
    let outlasts_the_limit = async || {
        // The clock is another daemon, which holds nothing and has twice the limit.
        let idle = Cli::new(folder.path());
        arc_tests::succeed(idle.command(&["daemon", "start"]).env("ARC_IDLE_SECONDS", "2"));
        eventually("the idle daemon exits", async || !idle.home.join("daemon.sock").exists()).await;
        socket.exists()
    };
    let mut listener =
        arc.command(&["events"]).env("ARC_IDLE_SECONDS", "1").stdout(Stdio::null()).spawn().unwrap();
    eventually("the daemon runs", async || socket.exists()).await;
    assert!(outlasts_the_limit().await, "a client is connected");

    start_server(&arc);
    listener.kill().and_then(|()| listener.wait()).unwrap();
    assert!(outlasts_the_limit().await, "a target runs");

    arc.text(&["buffer", "open", "draft.md"]);
    arc.text(&["preview", "stop", "site"]);
    assert!(outlasts_the_limit().await, "a buffer is open");

    arc.text(&["buffer", "close", "draft.md"]);
    eventually("the daemon exits", async || !socket.exists()).await;
}

#[tokio::test]
async fn a_target_gets_the_environment_of_the_shell_and_its_logs_can_be_followed() {
    let (folder, port) = (Folder::empty(), free_port().to_string());
    let arc = Cli::new(folder.path());
    arc_tests::succeed(arc.command(&["room", "set", "--access", "full"]).env("OF_DAEMON", "daemon"));
    let server =
        r#"echo "<$OF_DAEMON|$OF_SHELL|$ADDED>"; exec python3 -m http.server $PORT --bind 127.0.0.1"#;
    let start = ["preview", "start", "site", "--port", &port, "-e", "ADDED=added", "--", "sh", "-c", server];
    arc_tests::succeed(arc.command(&start).env("OF_SHELL", "shell"));

    let mut follower =
        arc.command(&["preview", "logs", "site", "-f"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(follower.stdout.take().unwrap()));
    assert!(lines.by_ref().any(|line| line.unwrap() == "<|shell|added>"));
    arc.text(&["preview", "stop", "site"]);
    assert!(follower.wait().unwrap().success());
}

#[tokio::test]
async fn a_client_that_vanishes_takes_its_start_with_it() {
    let (folder, port) = (Folder::empty(), free_port());
    let arc = Cli::new(folder.path());
    arc.text(&["room", "set", "--access", "full"]);
    let never_healthy = [
        "preview",
        "start",
        "site",
        "--port",
        &port.to_string(),
        "--health-path",
        "/missing",
        "--timeout",
        "300",
        "--",
    ];
    let mut client =
        arc.command(&never_healthy).args(static_server(port)).stderr(Stdio::null()).spawn().unwrap();
    eventually("the server listens", async || listening(port)).await;
    client.kill().and_then(|()| client.wait()).unwrap();
    eventually("the start is undone", async || {
        !listening(port) && arc.data(&["preview", "status"])["targets"][0].is_null()
    })
    .await;
}

#[test]
fn it_keeps_none_of_its_starters_descriptors() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    // `cat` ends only when nothing holds the pipe. `timeout` turns a hang into a failure.
    let line = r#""$0" daemon start 3>&1 9>&1 | timeout 60 cat"#;
    let mut shell = std::process::Command::new("sh");
    arc_tests::succeed(shell.args(["-c", line]).arg(&arc.program).env("ARC_HOME", &arc.home));
    assert!(arc.daemon_pid().is_some());
}

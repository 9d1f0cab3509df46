//! Targets through the built `arc` and its daemon.

use std::process::Command;

use arc_tests::cli::Cli;
use arc_tests::preview::server_folder;
use arc_tests::{eventually, free_port, succeed};

/// Runs `arc` after `setup`, in a shell that has a descriptor to spare.
fn in_shell(arc: &Cli, setup: &str, words: &[&str]) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{setup} "$@" 7</dev/null"#), "sh"]).arg(&arc.program).args(words);
    succeed(shell.current_dir(&arc.folder).env("ARC_HOME", &arc.home));
}

#[tokio::test]
async fn a_target_has_its_callers_umask_and_nice_value_and_no_stray_descriptor() {
    let (folder, port) = (server_folder(), free_port().to_string());
    let arc = Cli::new(folder.path());
    in_shell(&arc, "umask 077;", &["room", "set", "--access", "full"]);
    in_shell(&arc, "umask 077;", &["daemon", "start"]);
    let script = "umask; nice; ls /proc/$$/fd; exec python3 server.py";
    in_shell(
        &arc,
        "umask 002; nice -n 40",
        &["preview", "start", "web", "-p", &port, "--", "sh", "-c", script],
    );
    arc.text(&["preview", "restart", "web"]);
    let expected = "0002\n19\n0\n1\n2\nserving\n".repeat(2);
    eventually("both runs have said so", async || arc.text(&["preview", "logs", "web"]) == expected).await;
    assert_eq!(arc.text(&["preview", "logs", "web", "--find", "SERV"]), "serving\nserving\n");
}

#[test]
fn a_slow_start_outlives_its_command() {
    let (folder, port) = (server_folder(), free_port().to_string());
    let arc = Cli::new(folder.path());
    arc.text(&["room", "set", "--access", "full"]);
    folder.write("sick", "");
    let start = format!(
        "preview start web -p {port} --wait 0.1 --health-path /x --health-status 200 -- python3 server.py"
    );
    let output = arc.run(&start.split(' ').collect::<Vec<_>>(), b"");
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.contains("wait for it with `arc preview status web --wait 45`"), "{printed}");
    std::fs::remove_file(folder.join("sick")).unwrap();
    assert_eq!(arc.data(&["preview", "status", "web", "--wait", "600"])["targets"][0]["healthy"], true);
}

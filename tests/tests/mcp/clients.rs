use std::process::Command;

use arc_tests::cli::Cli;
use arc_tests::{free_port, project, python, repository_root, succeed, tokens};
use serde_json::Value;

fn python_client(mode: &str) {
    let folder = project();
    let arc = Cli::new(folder.path());
    let mut client = python();
    client.arg(repository_root().join("tests/tests/mcp/main_job.py")).arg(&arc.program);
    client.args([mode, &free_port().to_string()]).current_dir(folder.path()).env("ARC_HOME", &arc.home);
    assert!(succeed(&mut client).ends_with("done\n"));
}

#[test]
fn the_python_client_runs_the_main_job_on_the_newest_protocol() {
    python_client("auto");
}

#[test]
fn the_python_client_runs_the_main_job_with_a_handshake() {
    python_client("legacy");
}

#[test]
fn the_typescript_client_lists_tools_that_fit_in_5000_tokens() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let mut client = Command::new("node");
    client.arg(repository_root().join("tests/tests/mcp/list_tools.mjs")).arg(&arc.program);
    let listed = succeed(client.current_dir(folder.path()).env("ARC_HOME", &arc.home));
    let tools: Vec<Value> = serde_json::from_str(&listed).unwrap();
    assert_eq!(tools.len(), arc_tests::tool_count());
    assert!(tokens(&listed) <= 5000, "{} tokens", tokens(&listed));
    let read_only = |name: &str| {
        tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"]["readOnlyHint"] == true
    };
    assert_eq!(["read_file", "git_log", "arc_browser_act"].map(read_only), [true, true, false]);
}

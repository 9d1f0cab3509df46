//! How clients start the server.

use std::process::Stdio;

use arc_tests::cli::Cli;
use arc_tests::{Folder, project, succeed};
use serde_json::json;

use crate::session::Session;

#[test]
fn the_tools_can_be_narrowed_to_groups() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let mut session = Session::open(&arc, &["mcp", "--tools", "history,evidence"]);
    session.request("tools/list", json!({}));
    let listed = session.result()["tools"].to_string();
    assert!(
        listed.contains(r#""git_log""#)
            && listed.contains(r#""arc_artifact""#)
            && !listed.contains(r#""read_file""#)
    );
    assert_eq!(session.call("read_file", json!({"path": "plan.md"}))["isError"], true);
    assert_eq!(session.call("git_log", json!({"wait_for_previous": true}))["isError"], false);
    assert_eq!(arc.run(&["mcp", "--tools", "docs"], b"").status.code(), Some(2));
}

#[test]
fn a_server_that_is_started_without_the_variables_still_obeys_the_operator() {
    let (folder, user) = (project(), Folder::empty());
    let arc = Cli::new(folder.path());
    let stripped = |words: &[&str]| {
        let mut command = arc.command(words);
        command.env_clear().env("HOME", user.path());
        command
    };
    succeed(arc.command(&["room", "set", "--deny", "notes/"]).env("HOME", user.path()));
    arc.text(&["daemon", "stop"]);

    for (words, path) in [(&["mcp"][..], "notes/team.md"), (&["-C", "notes", "mcp"], "team.md")] {
        let refused = Session::start(stripped(words)).call("read_file", json!({"path": path}));
        assert!(refused["content"][0]["text"].as_str().unwrap().starts_with("out_of_scope"), "{refused}");
    }
    assert!(!user.join(".local/state/arc").exists(), "there is a second state directory");
    let report = String::from_utf8(stripped(&["doctor"]).output().unwrap().stderr).unwrap();
    assert!(report.contains("FAIL  mcp") && report.contains(arc.home.to_str().unwrap()), "{report}");

    // With settings in two places there is no telling which the operator means.
    succeed(&mut stripped(&["room", "set", "--budget", "900"]));
    succeed(&mut stripped(&["daemon", "stop"]));
    let refused = stripped(&["mcp"]).stdin(Stdio::null()).output().unwrap();
    assert!(!refused.status.success() && String::from_utf8(refused.stderr).unwrap().contains("--state-dir"));
    succeed(&mut stripped(&["--state-dir", arc.home.to_str().unwrap(), "mcp"]));
}

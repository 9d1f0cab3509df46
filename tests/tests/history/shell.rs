//! What a Git user would type.

use arc_tests::cli::Cli;
use arc_tests::history::Script;
use serde_json::{Value, json};

#[test]
fn each_of_gits_ways_is_the_call_that_it_means() {
    let mut script = Script::default();
    for (subject, path) in [("One", "a.md"), ("Two", "[b].md"), ("Three", "docs/a.md"), ("Four", "a.md")] {
        script.commit(subject, |files| files.put(path, format!("Title\n{subject}\nEnd\n")));
    }
    let repo = script.build();
    repo.folder.write("a.md", "Title\nFive\nEnd\n");
    let cli = Cli::new(repo.folder.path());
    let absolute = format!("log {}/a.md ./[b].md", repo.folder.path().display());
    for (typed, tool, arguments) in [
        ("log -2 --oneline --follow -- a.md", "git_log", json!({"path": "a.md", "limit": 2})),
        ("log -1 HEAD", "git_log", json!({"limit": 1})),
        ("log --grep t --after 2024-03-03 --author writer", "git_log", json!({"message": "three"})),
        ("log a.md [b].md", "git_log", json!({"glob": ["!docs"]})),
        (&absolute, "git_log", json!({"glob": ["!docs"]})),
        ("log docs/*.md", "git_log", json!({"path": "docs"})),
        ("log -i -G two", "search_history", json!({"text": "Two"})),
        ("history Title --until 2024-03-01", "search_history", json!({"text": "Title", "path": "a.md"})),
        ("show", "show_commit", json!({"commit": "HEAD"})),
        ("show a.md", "show_commit", json!({"commit": "HEAD"})),
        ("show HEAD~1 a.md docs", "show_commit", json!({"commit": "HEAD~1"})),
        ("show HEAD~1:a.md", "file_at_commit", json!({"commit": "HEAD~1", "path": "a.md"})),
        ("diff --word-diff", "git_diff", json!({"words": true})),
        ("diff HEAD~3 docs", "git_diff", json!({"from": "HEAD~3", "path": "docs"})),
        ("diff HEAD~3 HEAD~1", "git_diff", json!({"from": "HEAD~3", "to": "HEAD~1"})),
        ("diff HEAD~3.. -- a.md docs", "git_diff", json!({"from": "HEAD~3", "to": "HEAD", "glob": ["a.md"]})),
        ("blame a.md:2-3", "git_blame", json!({"path": "a.md", "start_line": 2})),
        ("blame -L 1,+2 a.md", "git_blame", json!({"path": "a.md", "end_line": 2})),
    ] {
        let expected: Value = cli.data(&["call", tool, &arguments.to_string()]);
        assert_eq!(cli.data(&typed.split(' ').collect::<Vec<_>>()), expected, "{typed}");
    }
    assert_eq!(cli.daemon_pid(), None);
}

#[test]
fn a_slip_gets_a_hint() {
    let mut script = Script::default();
    script.commit("Write", |files| files.put("plan.md", "One\n").put("old.md", "Two\n"));
    script.commit("Remove", |files| files.remove("old.md"));
    let repo = script.build();
    let (cli, relative) = (Cli::new(repo.folder.path()), format!("diff {}~1", repo.hashes[1]));
    for (typed, hint) in [
        ("blame plan", "did you mean plan.md?"),
        ("cat HEAD plan", "did you mean plan.md?"),
        ("log plna.md", "did you mean plan.md?"),
        ("diff plan", "did you mean plan.md?"),
        ("blame old.md", "`arc log old.md`"),
        ("diff main", "a branch or a tag cannot be named"),
        ("log HEAD~1..", "takes no other commit"),
        (&relative, "is not a hash, HEAD or HEAD~n"),
    ] {
        let output = cli.run(&typed.split(' ').collect::<Vec<_>>(), b"");
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && stderr.contains(hint), "{typed}: {stderr}");
    }
    assert_eq!(cli.text(&["diff", "--stat", "HEAD~1"]).trim_end(), "deleted old.md [+0 -1]");
}

#[test]
fn all_pages_as_json_lose_nothing() {
    let (mut script, long) = (Script::default(), "word ".repeat(20_000) + "end");
    script.commit(&format!("Write\n\n{long}"), |files| files.put("a.md", "ab ".repeat(40_000)));
    let repo = script.build();
    let cli = Cli::new(repo.folder.path());
    assert!(cli.data(&["show", "--all"])["message"].as_str().unwrap().trim_end().ends_with(&long));
    let pieces = cli.data(&["read", "--all", "a.md"])["lines"].take();
    let line: String =
        pieces.as_array().unwrap().iter().map(|piece| piece["text"].as_str().unwrap()).collect();
    assert!(line == "ab ".repeat(40_000));
}

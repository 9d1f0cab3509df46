//! Narrowing a log or a search by date, author, message and glob.

use arc_core::Code;
use arc_tests::history::{Script, prose};
use arc_tests::{Calls, Fixture, Folder};
use serde_json::{Value, json};

/// The commits are made now, in this order, so their authors' dates are neither in order nor the committer's.
fn diary() -> Fixture {
    let folder = Folder::empty();
    folder.git(&["init", "-q"]);
    for (path, date, author, message) in [
        (
            "a.md",
            "2020-03-31T23:30:00-07:00",
            "Émile <emile@example.invalid>",
            "One\n\nAbout the\nlaunch date",
        ),
        ("b/b.md", "2020-02-29T23:30:00-07:00", "Writer <docs@example.invalid>", "Two"),
        ("b/c.md", "2020-04-01T00:30:00+09:00", "Writer <docs@example.invalid>", "Three: Launch"),
        ("d.md", "2020-03-01T00:00:00+09:00", "Émile <emile@example.invalid>", "Four"),
    ] {
        folder.write(path, format!("Entry in {path}\n"));
        folder.git(&["add", "-A"]);
        folder.git(&["commit", "-q", "--date", date, "--author", author, "-m", message]);
    }
    Fixture::new(folder)
}

#[tokio::test]
async fn each_filter_narrows_a_log_and_a_search_alike() {
    let diary = diary();
    for (mut arguments, expected) in [
        (json!({"since": "2020-03-01", "until": "2020-03-31"}), "Four, One"),
        (json!({"since": "2020-03", "until": "2020-03", "limit": 1}), "Four, One"),
        (json!({"since": "2020-04-01T06:30:00Z"}), "One"),
        (json!({"until": "2020-02-29"}), "Two"),
        (json!({"author": "éMILE"}), "Four, One"),
        (json!({"author": "docs@", "since": "2020-03"}), "Three: Launch"),
        (json!({"glob": ["b/**", "!c.md"]}), "Two"),
        (json!({"glob": ["!b"], "path": "a.md"}), "One"),
        (json!({"author": "nobody", "path": "a.md"}), ""),
        (json!({"since": "", "author": "", "glob": [], "limit": 0}), "Four, Three: Launch, Two, One"),
        (json!({"message": "LAUNCH"}), "Three: Launch, One"),
        (json!({"message": "the launch date"}), "One"),
    ] {
        let subjects = |commits: Vec<Value>| {
            commits.iter().map(|c| c["subject"].as_str().unwrap()).collect::<Vec<_>>().join(", ")
        };
        assert_eq!(
            subjects(diary.agent.every("git_log", "commits", arguments.clone()).await),
            expected,
            "{arguments}"
        );
        if arguments["message"].is_null() {
            arguments["text"] = "Entry".into();
            assert_eq!(
                subjects(diary.agent.every("search_history", "commits", arguments.clone()).await),
                expected,
                "{arguments}"
            );
        }
    }
}

#[tokio::test]
async fn a_bad_filter_is_named() {
    let diary = diary();
    let cursor = diary.agent.ok("git_log", json!({"limit": 1})).await.data["next_cursor"].take();
    for (arguments, name) in [
        (json!({"since": "March"}), "`since`"),
        (json!({"until": "2020-02-30"}), "`until`"),
        (json!({"since": "2021", "until": "2020"}), "`since`"),
        (json!({"glob": ["[a"]}), "`glob`"),
        (json!({"author": "a".repeat(1001)}), "`author`"),
        (json!({"author": "Writer", "cursor": cursor}), "`cursor`"),
    ] {
        let error = diary.agent.refused("git_log", arguments).await;
        assert!(error.code() == Code::InvalidArgument && error.message().starts_with(name), "{error}");
    }
    let mistyped = diary.agent.refused("git_log", json!({"path": "e.md", "author": "Writer"})).await;
    assert_eq!(mistyped.code(), Code::NotFound);
}

#[tokio::test]
async fn a_period_comes_on_one_page() {
    let log =
        crate::edits(40).build().agent.ok("git_log", json!({"since": "2024-03", "until": "2024-03"})).await;
    assert_eq!((log.data["commits"].as_array().unwrap().len(), &log.data["next_cursor"]), (31, &Value::Null));
}

#[tokio::test]
async fn a_glob_counts_only_what_it_chooses() {
    let mut script = Script::default();
    script.commit("Start", |files| files.put("a.md", prose("a")).put("b.md", prose("b")));
    let side = script.commit("Side", |files| files.append("a.md", "More"));
    let main = script.commit_on(&[0], "Main", |files| files.append("b.md", "More"));
    script.commit_on(&[main, side], "Merge", |files| files.append("a.md", "More"));
    let moved = script.commit("Move", |files| files.rename("a.md", "c.md"));
    let repo = script.build();

    assert_eq!(repo.numbers("git_log", json!({"glob": ["a.md"]})).await, [moved, side, 0]);
    let commits = repo.agent.every("git_log", "commits", json!({"glob": ["a.md"]})).await;
    assert_eq!(
        (&commits[0]["files"][0]["status"], &commits[2]["total_files"]),
        (&json!("renamed"), &json!(1))
    );
    assert_eq!((&commits[1]["parent"], &commits[2]["parent"]), (&json!(repo.hashes[0]), &Value::Null));
}

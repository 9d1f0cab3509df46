//! Nothing out of scope shows, nothing is run, and nothing is written.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use arc_core::{Agent, Code};
use arc_tests::history::{Repo, Script, prose};
use arc_tests::{Calls, Folder};
use serde_json::json;

/// Out of scope for a room on `work` that denies `hr/`.
const HIDDEN: [&str; 6] = [
    "secret.md",
    "workshop/secret.md",
    "work/.secret.md",
    "work/.x/secret.md",
    "work/secret.txt",
    "work/HR/secret.md",
];

/// Commits 1 and 4 touch only what is out of scope. Commit 2 moves it into scope, and 3 back out.
async fn with_secrets() -> (Repo, Agent) {
    let mut script = Script::default();
    script.commit("Start", |files| files.put("work/plan.md", prose("the plan")));
    script.commit("Add a secret", |files| {
        let files =
            files.link("work/secret-link.md", "../secret.md").link("work/secret-folder", "../workshop");
        HIDDEN
            .iter()
            .zip(0..)
            .fold(files, |files, (path, n)| files.put(path, prose(&n.to_string()) + "A secret\n"))
    });
    script.commit("Publish", |files| {
        let moves = HIDDEN.iter().zip(0..);
        moves.fold(files, |files, (path, n)| {
            files.remove(path).put(&format!("work/{n}.md"), prose(&n.to_string()))
        })
    });
    script.commit("Withdraw", |files| {
        let moves = HIDDEN.iter().zip(0..);
        moves.fold(files, |files, (path, n)| {
            files.rename(&format!("work/{n}.md"), path).append(path, "A secret")
        })
    });
    script.commit("Another secret", |files| {
        HIDDEN.iter().fold(files, |files, path| files.append(path, "secret"))
    });
    let repo = script.build();
    let room = repo.host.room(repo.folder.join("work")).unwrap();
    room.update(|settings| settings.deny = vec!["hr/".into()]).await.unwrap();
    (repo, room.agent("tester"))
}

/// The envelopes of a wide range of calls.
async fn everything(agent: &Agent, hashes: &[String], paths: &[&str]) -> String {
    let mut calls = vec![("git_log", json!({})), ("search_history", json!({"text": "e"}))];
    for path in paths {
        calls.extend([
            ("git_log", json!({"path": path})),
            ("search_history", json!({"text": "e", "path": path})),
            ("git_blame", json!({"path": path})),
        ]);
    }
    for commit in hashes {
        calls.push(("show_commit", json!({"commit": commit})));
        for to in hashes.iter().map(String::as_str).chain([""]) {
            calls.extend(
                [false, true].map(|words| ("git_diff", json!({"from": commit, "to": to, "words": words}))),
            );
        }
        for tool in ["show_commit", "file_at_commit"] {
            calls.extend(paths.iter().map(|path| (tool, json!({"commit": commit, "path": path}))));
        }
    }
    let mut seen = String::new();
    for (tool, arguments) in calls {
        seen += &serde_json::to_string(&agent.envelope(tool, arguments).await).unwrap();
    }
    seen
}

#[tokio::test]
async fn no_path_line_message_or_count_shows() {
    let (repo, agent) = with_secrets().await;
    for path in HIDDEN {
        repo.folder.write(path, "An uncommitted secret");
    }
    // A denied file is moved into scope, and that is not committed either.
    std::fs::remove_file(repo.folder.join("work/HR/secret.md")).unwrap();
    repo.folder.write("work/5.md", prose("5"));
    let seen =
        everything(&agent, &repo.hashes, &["plan.md", "0.md", "1.md", "2.md", "3.md", "4.md", "5.md"]).await;
    assert!(seen.contains("Point 3 about 5"));
    for word in ["secret", "work/", "renamed", "old_path"] {
        assert!(!seen.contains(word), "{word} shows");
    }

    let commits = agent.every("git_log", "commits", json!({})).await;
    let counts: Vec<_> = commits.iter().map(|commit| (&commit["subject"], &commit["total_files"])).collect();
    assert_eq!(json!(counts), json!([["Withdraw", 6], ["Publish", 6], ["Start", 1]]));
    assert_eq!(
        agent.ok("show_commit", json!({"commit": "HEAD"})).await.data,
        json!({
            "hash": repo.hashes[4], "author": "", "email": "", "date": "", "subject": "", "message": "",
            "files": [], "total_files": 0,
        })
    );
}

#[tokio::test]
async fn a_path_out_of_scope_is_refused_whether_or_not_it_exists() {
    let (repo, agent) = with_secrets().await;
    std::os::unix::fs::symlink("../secret.md", repo.folder.join("work/uncommitted.md")).unwrap();
    let outside =
        ["../secret.md", ".secret.md", ".x/secret.md", "secret.txt", "HR/secret.md", "secret-link.md"];
    let unreal =
        ["../no.md", ".no.md", "no.txt", "hr/no.md", "secret-folder/secret.md", "secret-folder/no.md"];
    for path in outside.into_iter().chain(unreal).chain(["HR", ".x", "secret-folder", "uncommitted.md"]) {
        for (tool, arguments) in [
            ("git_log", json!({"path": path})),
            ("search_history", json!({"path": path, "text": "secret"})),
            ("show_commit", json!({"path": path, "commit": "HEAD"})),
            ("show_commit", json!({"path": path, "commit": "HEAD~1"})),
            ("file_at_commit", json!({"path": path, "commit": "HEAD"})),
            ("git_diff", json!({"path": path})),
            ("git_diff", json!({"path": path, "from": "HEAD~4", "to": "HEAD"})),
            ("git_blame", json!({"path": path})),
        ] {
            assert_eq!(agent.refused(tool, arguments).await.code(), Code::OutOfScope, "{tool} {path}");
        }
    }
}

#[tokio::test]
async fn a_file_that_becomes_a_link_is_deleted() {
    let mut script = Script::default();
    script.commit("Write", |files| files.put("a.md", "Text\n"));
    script.commit("Link", |files| files.link("a.md", "/secret"));
    let shown = script.build().agent.ok("show_commit", json!({"commit": "HEAD"})).await;
    let patch = "--- a/a.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-Text\n";
    assert_eq!(shown.data["files"], json!([{"path": "a.md", "status": "deleted", "patch": patch}]));
}

#[tokio::test]
async fn what_was_remembered_under_one_scope_is_not_shown_under_the_next() {
    let mut script = Script::default();
    script.commit("Draft", |files| files.put("hr/plan.md", prose("the plan")));
    script.commit("Publish", |files| files.rename("hr/plan.md", "plan.md"));
    let repo = script.build();
    let arguments = || json!({"path": "plan.md"});
    assert_eq!(repo.numbers("git_log", arguments()).await, [1, 0]);
    let first = repo.agent.ok("git_log", json!({"path": "plan.md", "limit": 1})).await;

    repo.deny(&["hr/"]).await;
    assert_eq!(repo.numbers("git_log", arguments()).await, [1]);
    assert_eq!(
        repo.numbers("git_log", json!({"path": "plan.md", "cursor": first.data["next_cursor"]})).await,
        [0; 0]
    );
    repo.deny(&[]).await;
    assert_eq!(repo.numbers("git_log", arguments()).await, [1, 0]);
}

fn state(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(state(&path));
        }
        let modified = path.metadata().unwrap().modified().unwrap();
        all.insert(path.clone(), (modified, std::fs::read(path).unwrap_or_default()));
    }
    all
}

#[tokio::test]
async fn a_repositorys_programs_are_not_run_and_it_is_left_as_it_was() {
    let repo = crate::edits(3).build();
    let outside = Folder::empty();
    let (program, trace) = (outside.join("program"), outside.join("ran"));
    outside.write("program", format!("#!/bin/sh\ntouch '{}'\n", trace.display()));
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    repo.folder.write(".gitattributes", "*.md diff=x filter=x\n");
    for key in ["diff.x.textconv", "diff.x.command", "filter.x.smudge", "filter.x.clean", "core.fsmonitor"] {
        repo.folder.git(&["config", key, program.to_str().unwrap()]);
    }

    let before = state(repo.folder.path());
    assert!(everything(&repo.agent, &repo.hashes, &["plan.md", "no.md"]).await.contains("+Edit 2"));
    assert!(!trace.exists());
    assert_eq!(state(repo.folder.path()), before);

    repo.folder.git(&["show"]);
    assert!(trace.exists(), "Git itself does run the program");
}

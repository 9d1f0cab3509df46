//! What the tools print, and how they take odd content and bad arguments.

use std::io::Write;
use std::process::Stdio;

use arc_core::Code;
use arc_core::tools::{FileAtCommit, GitLog, SearchHistory, ShowCommit};
use arc_tests::history::{Repo, Script};
use arc_tests::{Calls, tokens};
use insta::assert_snapshot;
use serde_json::json;

fn release_plan() -> Repo {
    let plan = |day| format!("# Plan\n\nOwner: the docs team\nRelease: {day} May\n");
    let mut script = Script::default();
    script.commit("Write the plan", |files| files.put("plan.md", plan(3)).put("main.rs", "fn main() {}"));
    let side = script
        .commit("Postpone\nthe release\n\nThe printer is late.\n", |files| files.put("plan.md", plan(9)));
    let main = script.commit_on(&[0], "Add a menu", |files| files.put("café menu.md", "Soup"));
    script.commit_on(&[main, side], "Merge the delay", |files| files.put("plan.md", plan(9)));
    script.commit("File the plan", |files| files.rename("plan.md", "2024/plan.md"));
    script.build()
}

#[tokio::test]
async fn who_changed_the_release_date_is_one_call() {
    let repo = release_plan();
    let found = repo.agent.call(SearchHistory::new("Release")).await.unwrap();
    assert_snapshot!(found.text, @r"
    b28a700caf 2024-03-02 Writer: Postpone the release
      plan.md
      -4: Release: 3 May
      +4: Release: 9 May
    9cae4614e9 2024-03-01 Writer: Write the plan
      plan.md
      +4: Release: 3 May
    ");
    assert_eq!(
        json!(found.commits[0]),
        json!({
            "hash": repo.hashes[1], "author": "Writer", "email": "writer@example.invalid",
            "date": "2024-03-02T12:00:00+01:00", "subject": "Postpone the release", "parent": repo.hashes[0],
            "lines": [
                {"path": "plan.md", "sign": "-", "line": 4, "text": "Release: 3 May"},
                {"path": "plan.md", "sign": "+", "line": 4, "text": "Release: 9 May"},
            ],
        })
    );
    assert_snapshot!(repo.agent.call(SearchHistory::new("RELEASE")).await.unwrap().text, @"[no commit added or removed a line with that text; try any letter case with `ignore_case`]");
}

#[tokio::test]
async fn a_log() {
    assert_snapshot!(release_plan().agent.call(GitLog::new().limit(4)).await.unwrap().text, @r#"
    559050c285 2024-03-05 Writer: File the plan
      renamed plan.md → 2024/plan.md
    5be5f910d9 2024-03-04 Writer: Merge the delay [merge]
      modified plan.md
    328f4cce99 2024-03-03 Writer: Add a menu
      added café menu.md
    b28a700caf 2024-03-02 Writer: Postpone the release
      modified plan.md
    [4 commits; more with cursor "W1siNTU5MDUwYzI4NSIsNCwiOWNhZTQ2MTRlOSJdLG51bGxdfllJ"]
    "#);
}

#[tokio::test]
async fn a_commit_a_merge_and_the_root() {
    let repo = release_plan();
    let mut texts = Vec::new();
    for hash in &repo.hashes {
        texts.push(repo.agent.call(ShowCommit::new(hash)).await.unwrap().text);
    }
    assert_snapshot!(texts.join("\n=====\n"), @r"
    commit 9cae4614e9
    Writer <writer@example.invalid> 2024-03-01T12:00:00+01:00

    Write the plan

    added plan.md
    @@ -0,0 +1,4 @@
    +# Plan
    +
    +Owner: the docs team
    +Release: 3 May
    =====
    commit b28a700caf
    Writer <writer@example.invalid> 2024-03-02T12:00:00+01:00

    Postpone
    the release

    The printer is late.

    modified plan.md
    @@ -1,4 +1,4 @@
     # Plan
     
     Owner: the docs team
    -Release: 3 May
    +Release: 9 May
    =====
    commit 328f4cce99
    Writer <writer@example.invalid> 2024-03-03T12:00:00+01:00

    Add a menu

    added café menu.md
    @@ -0,0 +1 @@
    +Soup
    \ No newline at end of file
    =====
    commit 5be5f910d9
    Writer <writer@example.invalid> 2024-03-04T12:00:00+01:00
    [merge, against its first parent 328f4cce99]

    Merge the delay

    modified plan.md
    @@ -1,4 +1,4 @@
     # Plan
     
     Owner: the docs team
    -Release: 3 May
    +Release: 9 May
    =====
    commit 559050c285
    Writer <writer@example.invalid> 2024-03-05T12:00:00+01:00

    File the plan

    renamed plan.md → 2024/plan.md [unchanged]
    ");
}

#[tokio::test]
async fn a_commit_narrowed_to_a_path() {
    let repo = release_plan();
    for (path, files) in [("plan.md", 1), ("2024/plan.md", 1), ("2024", 1), ("café menu.md", 0)] {
        let shown = repo.agent.call(ShowCommit::new("HEAD").path(path)).await.unwrap();
        assert_eq!((shown.files.len(), shown.message.as_str()), (files, "File the plan"), "{path}");
    }
}

#[tokio::test]
async fn an_old_version() {
    let request = FileAtCommit::new("plan.md", "HEAD~2").start_line(3).end_line(9);
    assert_snapshot!(release_plan().agent.call(request).await.unwrap().text, @r"
    plan.md at 328f4cce99
    3: Owner: the docs team
    4: Release: 3 May
    [lines 3-4 of 4]
    ");
}

#[tokio::test]
async fn every_plain_spelling_names_the_file() {
    let mut script = Script::default();
    script.commit("Write", |files| {
        files.put("e\u{301}te\u{301}/caf\u{e9}.md", "Cre\u{300}me\n").put("x.md/a.md", "A\n")
    });
    let repo = script.build();
    let absolute = format!("{}/\u{e9}t\u{e9}/cafe\u{301}.md", repo.folder.path().display());
    for path in [&absolute, "./\u{e9}t\u{e9}\\caf\u{e9}.md", "\u{e9}t\u{e9}/"] {
        let found = repo.agent.call(SearchHistory::new("Cr\u{e8}me").path(path)).await.unwrap();
        assert_eq!(found.commits[0].lines[0].path, "e\u{301}te\u{301}/caf\u{e9}.md");
    }
    assert_eq!(repo.agent.call(FileAtCommit::new(absolute, "HEAD")).await.unwrap().total_lines, 1);
    assert_eq!(
        repo.agent.call(GitLog::new().path("x.md")).await.unwrap().commits[0].files[0].path,
        "x.md/a.md"
    );
}

#[tokio::test]
async fn old_contents_are_decoded_as_the_workspace_decodes_them() {
    let utf16: Vec<_> = "\u{feff}Café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut script = Script::default();
    script.commit("Write", |files| {
        let files = files.put("latin.md", b"Caf\xe9\n").put("stray.md", b"Caf\xc3\xa9\nand \xe9\n");
        files.put("wide.md", utf16).put("dos.md", "Café\r\n").put("blob.md", "Café\0\0\0\0\0")
    });
    script.commit("Convert", |files| {
        let files = files.put("dos.md", "Café\n").with_mode("latin.md", "100755", b"Caf\xe9\n");
        files.put("blob.md", "\0\0").put("new\nline.md", "")
    });
    let repo = script.build();

    for path in ["latin.md", "stray.md", "wide.md", "dos.md"] {
        let old = repo.agent.ok("file_at_commit", json!({"path": path, "commit": "HEAD~1"})).await;
        assert_eq!(old.data["lines"], repo.agent.ok("read_file", json!({"path": path})).await.data["lines"]);
    }
    let found = repo.agent.call(SearchHistory::new("Café")).await.unwrap();
    assert_eq!((found.commits.len(), found.commits[0].lines.len()), (1, 4));
    let binary = repo.agent.call(FileAtCommit::new("blob.md", "HEAD~1")).await.unwrap_err();
    assert_eq!(binary.code(), Code::Unreadable);
    assert_snapshot!(repo.agent.call(ShowCommit::new("HEAD")).await.unwrap().text, @r"
    commit 506f3cfcad
    Writer <writer@example.invalid> 2024-03-02T12:00:00+01:00

    Convert

    modified blob.md [not text]

    modified dos.md [only its encoding or line endings changed]

    modified latin.md [only its mode changed]

    added new\nline.md [empty]
    ");
}

#[tokio::test]
async fn a_message_in_another_encoding_fails_nothing() {
    let repo = crate::edits(1).build();
    let tree = repo.folder.git(&["rev-parse", "HEAD^{tree}"]);
    let cases: [(&[u8], &[u8], &str); 4] = [
        (b"encoding ISO-8859-1\n", b"R\xe9sum\xe9", "Résumé"),
        (b"", b"R\xe9sum\xe9", "Résumé"),
        (b"encoding Shift_JIS\n", b"\x93\xfa\x96\x7b", "日本"),
        (b"encoding unheard-of\ngpgsig one\n \n two\n", "Résumé".as_bytes(), "Résumé"),
    ];
    for (header, words, expected) in cases {
        let who = [words, b" <a@example.invalid> 1700000000 +0000\n"].concat();
        let commit =
            [b"tree ", tree.as_bytes(), b"author ", &who, b"committer ", &who, header, b"\n", words].concat();
        let mut git = repo.folder.git_command();
        git.args(["hash-object", "-w", "-t", "commit", "--stdin"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut git = git.spawn().unwrap();
        git.stdin.take().unwrap().write_all(&commit).unwrap();
        repo.folder.write(".git/HEAD", git.wait_with_output().unwrap().stdout);

        let shown = repo.agent.call(ShowCommit::new("HEAD")).await.unwrap();
        assert_eq!([&shown.commit.author, &shown.commit.subject, &shown.message], [expected; 3]);
    }
}

#[tokio::test]
async fn an_oversized_version_is_named_and_passed_over() {
    let mut script = crate::edits(1);
    script.commit("Dump", |files| files.put("dump.md", "Edit\n".repeat(7 << 20)));
    let repo = script.build();
    assert_eq!(
        repo.agent.call(FileAtCommit::new("dump.md", "HEAD")).await.unwrap_err().code(),
        Code::TooLarge
    );
    assert!(
        repo.agent.call(ShowCommit::new("HEAD")).await.unwrap().text.ends_with("added dump.md [over 32 MiB]")
    );
    let found = repo.agent.call(SearchHistory::new("Edit")).await.unwrap();
    assert_eq!(found.commits.len(), 1);
    assert!(found.text.ends_with("[versions of over 32 MiB were not compared or searched]"));
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let repo = release_plan();
    let mut refusals = Vec::new();
    for (tool, arguments) in [
        ("git_log", json!({"limit": -1})),
        ("git_log", json!({"path": "plna.md"})),
        ("git_log", json!({"time_limit": 1})),
        ("search_history", json!({"text": "a", "limit": 501})),
        ("search_history", json!({"text": "a", "path": "nowhere"})),
        ("search_history", json!({"text": ""})),
        ("search_history", json!({"text": "a\nb"})),
        ("search_history", json!({"text": "a".repeat(10_001)})),
        ("show_commit", json!({"commit": "main"})),
        ("show_commit", json!({"commit": "HEAD~9"})),
        ("file_at_commit", json!({"commit": "HEAD~1", "path": "plan.md", "start_line": 9})),
    ] {
        let error = repo.agent.refused(tool, arguments).await;
        refusals.push(format!("{}: {error}", error.code()));
    }
    assert_snapshot!(refusals.join("\n"), @r#"
    invalid_argument: `limit` must be from 1 to 500, not -1
    not_found: no commit has a document at plna.md (it may not be committed yet, or did you mean 2024/plan.md?)
    invalid_argument: `time_limit` is not an argument (the arguments are path, glob, since, until, author, message, limit, cursor)
    invalid_argument: `limit` must be from 1 to 500, not 501
    not_found: no commit has a document at nowhere (it may not be committed yet; check the path with `list_files`; a branch or a tag cannot be named: give a hash)
    invalid_argument: `text` is empty
    invalid_argument: `text` has more than one line (search for one of them)
    invalid_argument: `text` must have 1 to 10000 characters, not 10001
    invalid_revision: "main" is not a hash, HEAD or HEAD~n (give HEAD, HEAD~n, or at least 7 digits of a hash; find one with `git_log`)
    invalid_revision: HEAD~9 goes back too far: the oldest is HEAD~3 (give HEAD, HEAD~n, or at least 7 digits of a hash; find one with `git_log`)
    invalid_argument: `start_line` is 9, but the file has 4 lines (start at an earlier line)
    "#);
}

#[tokio::test]
async fn the_definitions_are_cheap() {
    let names = ["git_log", "show_commit", "file_at_commit", "search_history", "git_diff", "git_blame"];
    let tools = release_plan().agent.tools().into_iter().filter(|tool| names.contains(&tool.name.as_str()));
    let listed = |tool: arc_core::tools::ToolInfo| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema});
    let costs: Vec<_> = tools.map(|tool| tokens(&listed(tool).to_string())).collect();
    assert!(costs.len() == 6 && costs.iter().sum::<usize>() <= 750, "{costs:?}");
}

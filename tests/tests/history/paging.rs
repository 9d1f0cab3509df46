//! Pages are full, join up, and go on wherever and whenever their cursor is used.

use std::time::Duration;

use arc_core::tools::{GitLog, Reply, SearchHistory};
use arc_core::{Agent, Code, Host};
use arc_tests::history::{Repo, Script, Shape, random_history};
use arc_tests::{Calls, tokens};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const TANGLED: Shape = Shape { commits: 80, merges: true, renames: true };

async fn full_pages(repo: &Repo, tool: &str, arguments: Value) -> Vec<Reply<Value>> {
    let pages = repo.agent.pages(tool, arguments).await;
    assert!(pages.len() > 1);
    for page in &pages[..pages.len() - 1] {
        assert!(tokens(&page.text) >= 4500, "a page of {tool} has {} tokens", tokens(&page.text));
        assert!(tokens(page.data["next_cursor"].as_str().unwrap()) < 70);
    }
    pages
}

fn items<'a>(of: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<&'a Value> {
    of.into_iter().flat_map(|item| item[key].as_array().unwrap()).collect()
}

fn data(pages: &[Reply<Value>]) -> impl Iterator<Item = &Value> {
    pages.iter().map(|page| &page.data)
}

/// The texts under `key`, with the pieces of each joined.
fn joined<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<String> {
    let mut whole = vec![String::new()];
    for item in items {
        *whole.last_mut().unwrap() += item[key].as_str().unwrap();
        if item["continues"] != true {
            whole.push(String::new());
        }
    }
    assert_eq!(whole.pop().unwrap(), "", "the last piece is marked as continuing");
    whole
}

/// An agent of a host that remembers nothing, as in another process.
fn stranger(repo: &Repo) -> (Host, Agent) {
    let host = Host::builder().build().unwrap();
    let agent = host.room(repo.folder.path()).unwrap().agent("stranger");
    (host, agent)
}

#[tokio::test]
async fn a_long_log_fills_its_pages() {
    let repo = crate::edits(600).build();
    let pages = full_pages(&repo, "git_log", json!({"limit": 500})).await;
    let hashes: Vec<_> =
        items(data(&pages), "commits").iter().map(|c| c["hash"].as_str().unwrap()).rev().collect();
    assert_eq!(hashes, repo.hashes);
    full_pages(&repo, "search_history", json!({"text": "Edit", "limit": 500})).await;
    assert_eq!(items([&repo.agent.ok("git_log", json!({})).await.data], "commits").len(), 20);
}

#[tokio::test]
async fn a_cursor_is_given_only_when_more_remain() {
    let mut script = Script::default();
    script.commit("Code", |files| files.put("main.rs", ""));
    script.commit("One", |files| files.put("a.md", "1\n"));
    script.commit("Two", |files| files.put("a.md", "2\n"));
    let repo = script.build();
    assert_eq!(repo.agent.pages("git_log", json!({"limit": 2})).await.len(), 1);
    assert_eq!(repo.agent.pages("git_log", json!({"limit": 1})).await.len(), 2);
}

#[tokio::test]
async fn a_commit_with_thousands_of_files() {
    let paths: Vec<_> = (0..3000).map(|n| format!("notes/{n:04}.md")).collect();
    let mut script = Script::default();
    script.commit("Import", |files| {
        paths.iter().fold(files, |files, path| files.put(path, format!("In {path}\n")))
    });
    let repo = script.build();

    let log = repo.agent.ok("git_log", json!({})).await;
    assert_eq!(items([&log.data["commits"][0]], "files").len(), 20);
    assert_eq!(log.data["commits"][0]["total_files"], 3000);
    assert!(log.body().ends_with("added notes/0019.md\n  … 3000 files in all"));
    assert!(log.text.ends_with(&format!("`show_commit` commit \"{}\"]", &repo.hashes[0][..10])));

    let shown = full_pages(&repo, "show_commit", json!({"commit": "HEAD"})).await;
    assert_eq!(joined(items(data(&shown), "files"), "path"), paths);
    let found = full_pages(&repo, "search_history", json!({"text": "In notes"})).await;
    let commits = items(data(&found), "commits");
    assert_eq!(joined(commits.clone(), "subject").len(), 1);
    assert_eq!(joined(items(commits, "lines"), "path"), paths);
}

#[tokio::test]
async fn a_huge_message_patch_and_line() {
    let line: String = (0..9000).map(|n| format!("été {n} ")).collect();
    let many: String = (0..4000).map(|n| format!("Line {n}\n")).collect();
    let message = format!("{line}\n\n{many}The end");
    let mut script = Script::default();
    script.commit(&message, |files| files.put("a.md", format!("{line}\n")).put("b.md", many.as_str()));
    let repo = script.build();

    let pages = full_pages(&repo, "show_commit", json!({"commit": "HEAD"})).await;
    assert_eq!(joined(data(&pages), "message").concat(), message);
    let added: String = many.lines().map(|line| format!("+{line}\n")).collect();
    let files = items(data(&pages), "files");
    assert_eq!(
        joined(files.clone(), "patch"),
        [
            format!("--- /dev/null\n+++ b/a.md\n@@ -0,0 +1 @@\n+{line}\n"),
            format!("--- /dev/null\n+++ b/b.md\n@@ -0,0 +1,4000 @@\n{added}"),
        ]
    );
    let mut pieces = files.iter().filter(|file| file["path"] == "b.md");
    assert!(pieces.all(|piece| piece["patch"].as_str().unwrap().ends_with('\n')), "a short line was cut");

    let pages = full_pages(&repo, "search_history", json!({"text": "été 8999"})).await;
    assert_eq!(joined(items(items(data(&pages), "commits"), "lines"), "text"), [line.as_str()]);
    let pages = full_pages(&repo, "file_at_commit", json!({"path": "a.md", "commit": "HEAD"})).await;
    assert_eq!(joined(items(data(&pages), "lines"), "text"), [line]);
    let log = repo.agent.call(GitLog::new()).await.unwrap();
    assert_eq!(log.commits[0].commit.subject.chars().count(), 401);
}

#[tokio::test]
async fn a_cursor_pins_head_and_works_in_another_host() {
    let mut script = crate::edits(3);
    script.commit("Grow", |files| files.append("plan.md", &"Edit upon edit\n".repeat(2000)));
    let repo = script.build();
    let calls = [
        ("git_log", json!({"limit": 1})),
        ("git_log", json!({"limit": 1, "path": "plan.md"})),
        ("search_history", json!({"text": "Edit"})),
        ("show_commit", json!({"commit": "HEAD"})),
        ("file_at_commit", json!({"commit": "HEAD", "path": "plan.md"})),
    ];
    let mut later = Vec::new();
    for (tool, mut arguments) in calls {
        let pages = repo.agent.pages(tool, arguments.clone()).await;
        arguments["cursor"] = pages[0].data["next_cursor"].clone();
        later.push((tool, arguments, pages[1..].to_vec()));
    }

    repo.folder.write("plan.md", "Edited away\n");
    repo.folder.commit("Replace");
    let (_host, stranger) = stranger(&repo);
    for (tool, arguments, expected) in &later {
        assert_eq!(&stranger.pages(tool, arguments.clone()).await, expected, "{tool}");
    }

    repo.folder.git(&["reset", "-q", "--hard", "HEAD~2"]);
    for (tool, arguments, _) in later {
        assert_eq!(repo.agent.refused(tool, arguments).await.code(), Code::StaleCursor, "{tool}");
    }
}

#[tokio::test]
async fn every_page_of_a_tangled_log_can_come_from_a_new_host() {
    let repo = random_history(7, TANGLED).build();
    let mut arguments = json!({"limit": 2});
    for expected in repo.agent.pages("git_log", arguments.clone()).await {
        let (_host, stranger) = stranger(&repo);
        assert_eq!(stranger.ok("git_log", arguments.clone()).await, expected);
        arguments["cursor"] = expected.data["next_cursor"].clone();
    }
}

#[tokio::test]
async fn a_walk_that_runs_out_of_time_returns_what_it_has_and_a_cursor() {
    let repo = random_history(8, TANGLED).build();
    let whole = repo.agent.call(GitLog::new().limit(500)).await.unwrap();
    let file = &whole.commits.last().unwrap().files[0].path;
    for path in ["", file] {
        let (mut commits, mut request) = (Vec::new(), GitLog::new().path(path).time_limit(Duration::ZERO));
        loop {
            let page = repo.agent.call(request.clone()).await.unwrap();
            assert!(page.commits.len() <= 1);
            commits.extend(page.commits.iter().map(|entry| json!(entry)));
            let Some(cursor) = &page.next_cursor else { break };
            assert!(page.text.contains("the time was up"));
            request = request.cursor(cursor);
        }
        assert_eq!(commits, repo.agent.every("git_log", "commits", json!({"path": path})).await);
    }

    let hasty = repo.agent.call(SearchHistory::new("absent").time_limit(Duration::ZERO)).await.unwrap();
    assert!(hasty.text.starts_with("[0 commits, then the time was up; more with cursor "));
    let rest =
        repo.agent.call(SearchHistory::new("absent").cursor(hasty.data.next_cursor.unwrap())).await.unwrap();
    assert_eq!((rest.text.as_str(), &rest.next_cursor), ("[no more commits]", &None));
}

#[tokio::test]
async fn a_cursor_goes_on_under_a_narrower_scope() {
    let mut script = crate::edits(2);
    let side = script.commit("Pay", |files| files.put("hr/pay.md", "Secret\n"));
    let main = script.commit_on(&[1], "Edit", |files| files.append("plan.md", "More"));
    script.commit_on(&[main, side], "Merge", |files| files.put("hr/pay.md", "Secret\n"));
    let repo = script.build();
    let first = repo.agent.ok("git_log", json!({"limit": 2})).await;
    let rest = || json!({"cursor": first.data["next_cursor"]});
    assert_eq!(repo.numbers("git_log", rest()).await, [side, 1, 0]);
    repo.deny(&["hr/"]).await;
    assert_eq!(repo.numbers("git_log", rest()).await, [1, 0]);
}

#[tokio::test]
async fn a_cursor_that_was_not_given_reaches_nothing_new() {
    let repo = crate::edits(4).build();
    repo.folder.git(&["reset", "-q", "--hard", "HEAD~1"]);
    let [head, unreachable] = [2, 3].map(|n| &repo.hashes[n][..10]);
    let forged = |call: Value, position: Value| {
        let mut bytes = position.to_string().into_bytes();
        bytes.extend(&Sha256::new().chain_update(call.to_string()).chain_update(&bytes).finalize()[..3]);
        URL_SAFE_NO_PAD.encode(bytes)
    };
    let log = |bookmark: Value| json!({"cursor": forged(json!(["git_log", ""]), json!([bookmark, null]))});
    assert_eq!(repo.numbers("git_log", log(json!([head, 0, head]))).await, [2, 1, 0]);
    assert_eq!(repo.numbers("git_log", log(json!([head, u64::MAX, head]))).await, [2, 1, 0]);

    let show =
        |position| json!({"commit": "HEAD", "cursor": forged(json!(["show_commit", "HEAD", ""]), position)});
    for (tool, arguments) in [
        ("git_log", log(json!([unreachable, 0, unreachable]))),
        ("git_log", log(json!([head, 0, unreachable]))),
        ("git_log", log(json!(["é".repeat(20), 0, ""]))),
        ("show_commit", show(json!([unreachable, 0]))),
        ("show_commit", show(json!([head, 99_999]))),
        ("show_commit", show(json!([head, [7, 7, 7]]))),
        (
            "file_at_commit",
            json!({"commit": "HEAD", "path": "plan.md", "cursor": format!("{unreachable}.x")}),
        ),
    ] {
        assert_eq!(
            repo.agent.refused(tool, arguments.clone()).await.code(),
            Code::StaleCursor,
            "{arguments}"
        );
    }

    let of_another_call = repo.agent.ok("git_log", json!({"limit": 1})).await.data["next_cursor"].take();
    for cursor in [of_another_call, json!("nonsense")] {
        let error = repo.agent.refused("git_log", json!({"path": "plan.md", "cursor": cursor})).await;
        assert_eq!(error.code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn the_smallest_budget_still_gets_somewhere() {
    let mut script = Script::default();
    let subject = "A long subject. ".repeat(30);
    script.commit(&subject, |files| {
        (0..30).fold(files, |files, n| files.put(&format!("{n}.md"), "Text\n".repeat(9)))
    });
    let repo = script.build();
    for (tool, arguments) in [
        ("git_log", json!({})),
        ("search_history", json!({"text": "Text"})),
        ("show_commit", json!({"commit": "HEAD"})),
    ] {
        repo.room.update(|settings| settings.budget = None).await.unwrap();
        let expected = repo.agent.ok(tool, arguments.clone()).await.body().to_owned();
        repo.room.update(|settings| settings.budget = Some(200)).await.unwrap();
        let mut arguments = arguments;
        let last = loop {
            repo.room.new_turn();
            let page = repo.agent.ok(tool, arguments.clone()).await;
            assert!(tokens(&page.text) <= 200 && !page.text.ends_with("[cut]"), "{}", page.text);
            arguments["cursor"] = page.data["next_cursor"].clone();
            if arguments["cursor"].is_null() {
                break page.body().to_owned();
            }
        };
        assert_eq!(last.lines().last(), expected.lines().last());
    }
}

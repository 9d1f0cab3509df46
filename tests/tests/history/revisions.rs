//! What a `commit` argument may be.

use arc_core::Code;
use arc_tests::Calls;
use serde_json::json;

#[tokio::test]
async fn a_hash_head_or_steps_back_from_it() {
    let repo = crate::edits(3).build();
    let first = &repo.hashes[0];
    // Neither a branch that is spelled like a hash nor a replacement changes what the hash means.
    repo.folder.git(&["branch", &first[..7]]);
    repo.folder.git(&["replace", first, &repo.hashes[2]]);
    for (given, number) in [
        ("HEAD", 2),
        ("HEAD~0", 2),
        ("HEAD~2", 0),
        (first, 0),
        (&first[..7], 0),
        (&first[..9].to_uppercase(), 0),
    ] {
        let shown = repo.agent.ok("show_commit", json!({"commit": given})).await;
        assert_eq!(shown.data["hash"], repo.hashes[number], "{given}");
        assert_eq!(shown.data["subject"], format!("Edit {number}"));
    }
}

#[tokio::test]
async fn everything_else_is_invalid() {
    let repo = crate::edits(3).build();
    let git = |arguments: &[&str]| repo.folder.git(arguments).trim().to_owned();
    git(&["tag", "-a", "-m", "One", "v1"]);
    repo.folder.write("plan.md", "Stashed\n");
    git(&["stash", "-q"]);
    git(&["switch", "-qc", "side"]);
    repo.folder.write("plan.md", "On a branch\n");
    let unmerged = repo.folder.commit("Unmerged");
    git(&["switch", "-q", "main"]);

    let head = &repo.hashes[2];
    let names = [
        "main",
        "side",
        "v1",
        "refs/heads/main",
        "stash",
        "stash@{0}",
        "HEAD@{0}",
        "@",
        "head",
        "ORIG_HEAD",
        "HEAD^",
        "HEAD~",
        "HEAD~-1",
        "HEAD~+1",
        "HEAD~1~1",
        "HEAD~3",
        "HEAD~99999999999999999999999",
        "HEAD^{tree}",
        "HEAD:plan.md",
        ":/Edit",
        "HEAD~1..HEAD",
        "--all",
        "--output=x",
        "",
        "0000000",
        "ééééééé",
    ];
    let objects = ["v1", "stash", "HEAD^{tree}", "HEAD:plan.md"].map(|name| git(&["rev-parse", name]));
    let near =
        [head[..6].into(), format!("{head}0"), format!("{head}~1"), head.repeat(2000), unmerged.clone()];
    for given in names.map(String::from).into_iter().chain(objects).chain(near) {
        for tool in ["show_commit", "file_at_commit"] {
            let error = repo.agent.refused(tool, json!({"commit": given, "path": "plan.md"})).await;
            assert_eq!(error.code(), Code::InvalidRevision, "{tool} {given:.80}");
        }
    }

    let refusal = async |given: &str| {
        repo.agent.refused("show_commit", json!({"commit": given})).await.to_string().replace(given, "")
    };
    assert_eq!(refusal(&unmerged).await, refusal(&"1".repeat(40)).await, "a refusal tells what exists");
}

#[tokio::test]
async fn an_ancestor_is_found_whatever_its_clock_said() {
    let mut script = crate::edits(2);
    script.clock_error = -500;
    script.commit("Long ago", |files| files.append("plan.md", "More"));
    let repo = script.build();
    repo.agent.ok("show_commit", json!({"commit": repo.hashes[0]})).await;
}

#[tokio::test]
async fn a_commit_that_head_has_left_is_no_longer_shown() {
    let repo = crate::edits(3).build();
    let arguments = || json!({"commit": repo.hashes[2]});
    repo.agent.ok("show_commit", arguments()).await;
    repo.folder.git(&["reset", "-q", "--hard", "HEAD~1"]);
    assert_eq!(repo.agent.refused("show_commit", arguments()).await.code(), Code::InvalidRevision);
}

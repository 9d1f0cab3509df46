//! One file's history, where `git log --follow` is not to be trusted.

use arc_core::Code;
use arc_tests::Calls;
use arc_tests::history::{Repo, Script, prose};
use serde_json::json;

async fn log(repo: &Repo, path: &str) -> Vec<usize> {
    repo.numbers("git_log", json!({"path": path})).await
}

fn started(path: &str) -> Script {
    let mut script = Script::default();
    script.commit("Start", |files| files.put(path, prose("the plan")).put("other.md", prose("others")));
    script
}

#[tokio::test]
async fn through_renames_with_edits() {
    let mut script = started("a.md");
    script.commit("Edit", |files| files.append("a.md", "Release: 3 May"));
    script.commit("Move", |files| files.rename("a.md", "docs/b.md").append("docs/b.md", "More"));
    script.commit("Elsewhere", |files| files.append("other.md", "Release: never"));
    script.commit("Move again", |files| files.rename("docs/b.md", "c.md"));
    let repo = script.build();

    assert_eq!(log(&repo, "c.md").await, [4, 2, 1, 0]);
    assert_eq!(log(&repo, "a.md").await, [2, 1, 0]);
    assert_eq!(repo.numbers("search_history", json!({"path": "c.md", "text": "Release"})).await, [1]);
}

#[tokio::test]
async fn through_a_rename_made_inside_a_merge() {
    let mut script = started("readme.md");
    let proposed = script.commit("Propose", |files| files.put("0000-idea.md", prose("an idea")));
    let main = script.commit_on(&[0], "Meanwhile", |files| files.append("other.md", "More"));
    let merge =
        script.commit_on(&[main, proposed], "Accept", |files| files.put("0042-idea.md", prose("an idea")));
    let repo = script.build();

    assert_eq!(log(&repo, "0042-idea.md").await, [merge, proposed]);
    assert_eq!(log(&repo, "0000-idea.md").await, [merge, proposed]);
}

#[tokio::test]
async fn through_an_edit_to_the_old_name_on_a_parallel_branch() {
    for flipped in [false, true] {
        let mut script = started("old.md");
        let moved = script.commit("Move", |files| files.rename("old.md", "new.md"));
        let edited = script.commit_on(&[0], "Edit", |files| files.append("old.md", "Release: 9 May"));
        let mut result = script.files(edited).clone();
        result.rename("old.md", "new.md");
        let parents = if flipped { [edited, moved] } else { [moved, edited] };
        let merge = script.commit_on(&parents, "Merge", |files| {
            *files = result;
            files
        });
        let repo = script.build();

        assert_eq!(log(&repo, "new.md").await, [merge, edited, moved, 0]);
        assert_eq!(
            repo.numbers("search_history", json!({"path": "new.md", "text": "Release"})).await,
            [edited]
        );
    }
}

#[tokio::test]
async fn a_reused_name_inherits_nothing() {
    let mut script = started("plan.md");
    script.commit("Archive", |files| files.rename("plan.md", "2023.md"));
    script.commit("Start over", |files| files.put("plan.md", prose("2024")));
    script.commit("Both at once", |files| files.rename("plan.md", "2024.md").put("plan.md", prose("2025")));
    let repo = script.build();

    assert_eq!(log(&repo, "plan.md").await, [3]);
    assert_eq!(log(&repo, "2024.md").await, [3, 2]);
    assert_eq!(log(&repo, "2023.md").await, [1, 0]);
}

#[tokio::test]
async fn a_rewrite_is_still_the_same_file() {
    let mut script = started("plan.md");
    script.commit("Rewrite", |files| files.put("plan.md", prose("something else")).put("new.md", "New\n"));
    assert_eq!(log(&script.build(), "plan.md").await, [1, 0]);
}

#[tokio::test]
async fn only_an_exact_copy_of_the_same_name_inherits() {
    let mut script = started("template.md");
    script.commit("Copy", |files| {
        let files = files.put("monday.md", prose("the plan")).put("v2/template.md", prose("the plan"));
        files.put("v3/template.md", prose("the plan") + "More\n")
    });
    script.commit("Move one, start another", |files| {
        let files = files.rename("monday.md", "week 1.md").append("week 1.md", "Done");
        files.put("tuesday.md", prose("the plan") + &"A new day.\n".repeat(5))
    });
    let repo = script.build();

    assert_eq!(log(&repo, "week 1.md").await, [2, 1]);
    assert_eq!(log(&repo, "tuesday.md").await, [2]);
    assert_eq!(log(&repo, "v3/template.md").await, [1]);
    assert_eq!(log(&repo, "v2/template.md").await, [1, 0]);
    let copied = repo.agent.ok("git_log", json!({"path": "v2/template.md"})).await;
    let expected = json!([{"path": "v2/template.md", "status": "copied", "old_path": "template.md"}]);
    assert_eq!(copied.data["commits"][0]["files"], expected);
}

#[tokio::test]
async fn a_deleted_file_has_a_log_even_if_it_lived_only_on_a_branch() {
    let mut script = started("gone/a.md");
    let deleted = script.commit("Delete", |files| files.remove("gone/a.md"));
    let tried = script.commit("Try", |files| files.put("try.md", prose("a trial")));
    let dropped = script.commit("Give up", |files| files.remove("try.md"));
    script.commit_on(&[deleted, dropped], "Merge", |files| files);
    let repo = script.build();

    assert_eq!(log(&repo, "gone/a.md").await, [deleted, 0]);
    assert_eq!(log(&repo, "gone").await, [deleted, 0]);
    assert_eq!(log(&repo, "try.md").await, [dropped, tried]);
    assert_eq!(
        repo.numbers("search_history", json!({"path": "try.md", "text": "trial"})).await,
        [dropped, tried]
    );
}

#[tokio::test]
async fn a_file_is_followed_out_of_a_commit_too_large_to_pair_in_full() {
    let mut script = Script::default();
    let text = |n| format!("The first line of note {n}\nThe second line of note {n}\n");
    script.commit("Write", |files| (0..2100).fold(files, |files, n| files.put(&format!("a{n}.md"), text(n))));
    script.commit("Move and edit", |files| {
        files.0.clear();
        (0..2100).fold(files, |files, n| files.put(&format!("b{n}.md"), text(n) + "Moved\n"))
    });
    assert_eq!(log(&script.build(), "b77.md").await, [1, 0]);
}

#[tokio::test]
async fn an_absent_file_is_pointed_to() {
    let mut script = started("old.md");
    script.commit("Move", |files| files.rename("old.md", "new.md"));
    script.commit("Add", |files| files.put("late.md", "Late\n"));
    script.commit("Delete", |files| files.remove("other.md"));
    let repo = script.build();
    let short = |n: usize| &repo.hashes[n][..10];

    for (path, commit, hint) in [
        ("new.md", 0, format!("there its path is old.md; commit {} has it at this path", short(1))),
        (
            "old.md",
            2,
            format!(
                "there its path is new.md; it was renamed to new.md in {}, and {} still has it",
                short(1),
                short(0)
            ),
        ),
        ("late.md", 1, format!("commit {} has it at this path", short(2))),
        ("other.md", 3, format!("it was deleted in {}, and {} still has it", short(3), short(2))),
        ("never.md", 3, "no commit has it; check the path with `list_files`".into()),
    ] {
        let error =
            repo.agent.refused("file_at_commit", json!({"path": path, "commit": short(commit)})).await;
        assert_eq!((error.code(), error.hint()), (Code::NotFound, Some(hint.as_str())));
    }
}

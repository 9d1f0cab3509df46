//! Submodules, and other repositories inside the work folder.

use arc_core::Code;
use arc_core::tools::{FileAtCommit, GitBlame, GitDiff, GitLog, SearchHistory, ShowCommit};
use arc_tests::history::{Repo, Script};
use arc_tests::{Calls, Fixture, Folder};
use serde_json::json;

/// The outer repository has the inner one as the submodule `lib/vendor` and as the untracked clone `clone.d`.
fn with_inner() -> (Repo, Repo) {
    let mut script = Script::default();
    script.commit("Write the guide", |files| {
        files.put("guide.md", "Torque: 5\n").put("hr/pay.md", "Torque secret\n")
    });
    script.commit("A secret", |files| files.append("hr/pay.md", "More"));
    let (outer, inner) = (crate::edits(1).build(), script.build());
    let source = inner.folder.path().to_str().unwrap();
    outer.folder.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", source, "lib/vendor"]);
    outer.folder.commit("Add a submodule");
    outer.folder.git(&["clone", "-q", source, "clone.d"]);
    (outer, inner)
}

#[tokio::test]
async fn a_file_gets_the_history_of_its_own_repository() {
    let (outer, inner) = with_inner();
    outer.deny(&["/lib/vendor/hr/", "/clone.d/hr/"]).await;
    for folder in ["lib/vendor", "clone.d"] {
        let (file, hash) = (format!("{folder}/guide.md"), &inner.hashes[0]);
        for path in [folder, &file] {
            let log = outer.agent.call(GitLog::new().path(path)).await.unwrap();
            let [entry] = &log.commits[..] else { panic!("{}", log.text) };
            assert_eq!((&entry.commit.hash, &entry.files[0].path, entry.total_files), (hash, &file, 1));
            assert!(log.text.contains("a repository of its own"));

            let found = outer.agent.call(SearchHistory::new("Torque").path(path)).await.unwrap();
            let shown = outer.agent.call(ShowCommit::new(hash).path(path)).await.unwrap();
            assert!(
                [&found.text, &shown.text]
                    .iter()
                    .all(|text| text.contains("Torque: 5") && !text.contains("secret"))
            );
        }
        assert_eq!(
            outer.agent.call(FileAtCommit::new(&file, hash)).await.unwrap().lines[0].text,
            "Torque: 5"
        );
        let blame = outer.agent.call(GitBlame::new(&file)).await.unwrap();
        assert_eq!(&blame.ranges[0].commit.as_ref().unwrap().hash, hash);

        outer.folder.write(&file, "Torque: 6\n");
        let around = outer.agent.call(GitDiff::new()).await.unwrap();
        assert!(
            around.files.is_empty() && around.text.contains("a repository of its own"),
            "{}",
            around.text
        );
        let inside = outer.agent.call(GitDiff::new().path(folder)).await.unwrap();
        assert_eq!(inside.text, format!("modified {file}\n@@ -1 +1 @@\n-Torque: 5\n+Torque: 6"));
        let denied = outer.agent.refused("git_log", json!({"path": format!("{folder}/hr/pay.md")})).await;
        assert_eq!(denied.code(), Code::OutOfScope);
    }
}

#[tokio::test]
async fn where_there_is_no_history_the_reason_is_true() {
    let (outer, _inner) = with_inner();
    std::os::unix::fs::symlink("clone.d", outer.folder.join("linked")).unwrap();
    assert_eq!(
        outer.agent.refused("git_log", json!({"path": "linked/guide.md"})).await.code(),
        Code::OutOfScope
    );

    outer.folder.git(&["submodule", "deinit", "-q", "-f", "lib/vendor"]);
    for (tool, arguments) in [
        ("git_log", json!({"path": "lib/vendor/guide.md"})),
        ("git_blame", json!({"path": "lib/vendor/guide.md"})),
        ("git_diff", json!({"path": "lib/vendor"})),
        ("search_history", json!({"path": "lib/vendor", "text": "Torque"})),
        ("file_at_commit", json!({"path": "lib/vendor/guide.md", "commit": "HEAD"})),
    ] {
        let error = outer.agent.refused(tool, arguments).await;
        assert_eq!(error.message(), "lib/vendor is a submodule that is not checked out");
    }
}

#[tokio::test]
async fn a_folder_that_the_outer_repository_tracks_stays_its_own() {
    let mut script = Script::default();
    script.commit("Write", |files| files.put("docs/a.md", "A\n"));
    let repo = script.build();
    repo.folder.git(&["init", "-q", "docs"]);
    assert_eq!(repo.numbers("git_log", json!({"path": "docs/a.md"})).await, [0]);
}

#[tokio::test]
async fn a_miss_names_the_repository_that_was_not_searched() {
    let (outer, _inner) = with_inner();
    let miss = async || outer.agent.call(SearchHistory::new("Torque")).await.unwrap().text;
    assert!(miss().await.contains("clone.d is a repository of its own, and was not searched"));
    outer.deny(&["clone.d/", "vendor/"]).await;
    assert!(!miss().await.contains("repository"));
}

#[tokio::test]
async fn a_plain_folder_of_repositories_has_their_histories() {
    let (inner, fx) = (crate::edits(1).build(), Fixture::new(Folder::with(&[("a.md", "")])));
    fx.folder.git(&["clone", "-q", inner.folder.path().to_str().unwrap(), "work/one"]);
    let log = fx.agent.call(GitLog::new().path("work/one/plan.md")).await.unwrap();
    assert_eq!(log.commits[0].commit.hash, inner.hashes[0]);
    let refusal = async || fx.agent.refused("git_log", json!({})).await;
    assert!(refusal().await.hint().unwrap().contains("work/one"));

    fx.room.update(|settings| settings.deny.push("one/".into())).await.unwrap();
    assert_eq!(refusal().await, Fixture::new(Folder::empty()).agent.refused("git_log", json!({})).await);
}

#[tokio::test]
async fn a_git_file_or_link_cannot_borrow_another_folders_repository() {
    let (repo, other) = (crate::edits(1).build(), crate::edits(2).build());
    repo.folder.git(&["worktree", "add", "-q", "tree"]);
    repo.folder.write("up/.git", "gitdir: ../.git\n");
    repo.folder.write("far/.git", format!("gitdir: {}\n", other.folder.join(".git").display()));
    repo.folder.write("copy/.git", std::fs::read(repo.folder.join("tree/.git")).unwrap());
    repo.folder.write("shared/.git/HEAD", format!("{}\n", repo.hashes[0]));
    repo.folder.write("shared/.git/commondir", "../../.git\n");
    repo.folder.write("link/a.md", "");
    std::os::unix::fs::symlink("../.git", repo.folder.join("link/.git")).unwrap();

    let read = async |folder| repo.agent.call(FileAtCommit::new(format!("{folder}/plan.md"), "HEAD")).await;
    for folder in ["up", "far", "copy", "shared", "link"] {
        assert_eq!(read(folder).await.unwrap_err().code(), Code::UnsupportedRepository, "{folder}");
    }
    assert_eq!(read("tree").await.unwrap().commit, repo.hashes[0]);
}

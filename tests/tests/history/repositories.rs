//! Repositories as they come.

use std::path::Path;

use arc_core::history::Repository;
use arc_core::tools::{FileAtCommit, GitLog, SearchHistory, ShowCommit};
use arc_core::{Agent, Code, Envelope, Scope};
use arc_tests::cli::Cli;
use arc_tests::history::Repo;
use arc_tests::{Calls, Fixture, Folder};
use serde_json::json;

use crate::edits;

/// All four tools see these commits of [`edits`], and no others.
async fn sees(agent: &Agent, hashes: &[String]) {
    for (tool, arguments) in [
        ("git_log", json!({"limit": 2})),
        ("git_log", json!({"path": "plan.md"})),
        ("search_history", json!({"text": "Edit"})),
    ] {
        let commits = agent.every(tool, "commits", arguments).await;
        assert_eq!(
            commits.iter().rev().map(|c| c["hash"].as_str().unwrap()).collect::<Vec<_>>(),
            hashes,
            "{tool}"
        );
    }
    assert_eq!(agent.call(ShowCommit::new(&hashes[0])).await.unwrap().files[0].change.path, "plan.md");
    let old = agent.call(FileAtCommit::new("plan.md", &hashes[0][..7])).await.unwrap();
    assert_eq!(old.lines.last().unwrap().text, "Edit 0");
}

fn agent_in(repo: &Repo, folder: impl AsRef<Path>) -> Agent {
    repo.host.room(folder.as_ref()).unwrap().agent("tester")
}

fn clone(repo: &Repo, option: &str) -> Fixture {
    repo.folder.git(&["config", "uploadpack.allowFilter", "true"]);
    let folder = Folder::empty();
    folder.git(&["clone", "-q", option, &format!("file://{}", repo.folder.path().display()), "."]);
    Fixture::new(folder)
}

/// Runs the `git` command with which a hint or a note ends.
fn obey(folder: &Folder, advice: &str) {
    folder.git(&advice.rsplit_once(": git ").unwrap().1.split(' ').collect::<Vec<_>>());
}

#[tokio::test]
async fn a_linked_worktree_has_its_own_head() {
    let (repo, elsewhere) = (edits(4).build(), Folder::empty());
    repo.folder.git(&["worktree", "add", "-q", "-b", "side", elsewhere.path().to_str().unwrap(), "HEAD~1"]);
    sees(&agent_in(&repo, elsewhere.path()), &repo.hashes[..3]).await;
    sees(&repo.agent, &repo.hashes).await;
}

#[tokio::test]
async fn a_submodule_is_a_repository_of_its_own() {
    let (inner, outer, elsewhere) = (edits(3).build(), edits(1).build(), Folder::empty());
    let source = inner.folder.path().to_str().unwrap();
    outer.folder.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", source, "inner.md"]);
    outer.folder.commit("Add a submodule");
    sees(&agent_in(&outer, outer.folder.join("inner.md")), &inner.hashes).await;
    sees(&outer.agent, &outer.hashes).await;

    outer.folder.git(&[
        "-C",
        "inner.md",
        "worktree",
        "add",
        "-q",
        "--detach",
        elsewhere.path().to_str().unwrap(),
    ]);
    sees(&agent_in(&outer, elsewhere.path()), &inner.hashes).await;
}

#[tokio::test]
async fn sha256_a_detached_head_and_borrowed_objects() {
    let repo = edits(4).build_with(&["--object-format=sha256"]);
    assert_eq!(repo.hashes[0].len(), 64);
    sees(&repo.agent, &repo.hashes).await;
    repo.folder.git(&["gc", "-q"]);
    sees(&clone(&repo, "--no-tags").agent, &repo.hashes).await;
    repo.folder.git(&["switch", "-q", "--detach", "HEAD~1"]);
    sees(&repo.agent, &repo.hashes[..3]).await;

    let repo = edits(3).build();
    sees(&clone(&repo, &format!("--reference={}", repo.folder.path().display())).agent, &repo.hashes).await;
}

#[tokio::test]
async fn from_no_repository_to_the_first_commit() {
    let Fixture { agent, folder, host: _host, .. } = Fixture::new(Folder::with(&[("plan.md", "Edit 0\n")]));
    std::fs::create_dir(folder.join(".git")).unwrap();
    assert_eq!(agent.call(GitLog::new()).await.unwrap_err().code(), Code::ToolUnavailable);

    folder.git(&["init", "-q"]);
    assert_eq!(agent.call(GitLog::new()).await.unwrap().text, "[the repository has no commits yet]");
    assert_eq!(agent.call(SearchHistory::new("Edit").path("plan.md")).await.unwrap().commits, []);
    assert_eq!(agent.call(ShowCommit::new("HEAD")).await.unwrap_err().code(), Code::InvalidRevision);
    sees(&agent, &[folder.commit("First")]).await;
}

#[tokio::test]
async fn new_commits_and_repacking_are_seen_and_no_file_stays_open() {
    let mut repo = edits(3).build();
    for round in 0..4 {
        let text = std::fs::read_to_string(repo.folder.join("plan.md")).unwrap();
        repo.folder.write("plan.md", format!("{text}Edit in round {round}\n"));
        repo.hashes.push(repo.folder.commit("More"));
        sees(&repo.agent, &repo.hashes).await;
        repo.folder.git(&["gc", "-q", "--prune=now"]);
        sees(&repo.agent, &repo.hashes).await;
    }
    if cfg!(target_os = "linux") {
        let git_dir = repo.folder.join(".git");
        assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains(git_dir.to_str().unwrap()));
        let mut open =
            std::fs::read_dir("/proc/self/fd").unwrap().filter_map(|fd| fd.ok()?.path().read_link().ok());
        assert_eq!(open.find(|path| path.starts_with(&git_dir)), None);
    }
}

#[tokio::test]
async fn calls_during_a_repack_are_answered() {
    let repo = edits(150).build();
    for _ in 0..6 {
        let mut gc =
            repo.folder.git_command().args(["gc", "-q", "--aggressive", "--prune=now"]).spawn().unwrap();
        while gc.try_wait().unwrap().is_none() {
            sees(&repo.agent, &repo.hashes).await;
        }
        assert!(gc.wait().unwrap().success());
    }
}

#[tokio::test]
async fn a_shallow_clone_says_where_it_is_cut_off() {
    let repo = edits(4).build();
    let shallow = clone(&repo, "--depth=2");
    let log = shallow.agent.call(GitLog::new().path("plan.md")).await.unwrap();
    assert_eq!(log.commits.iter().map(|entry| entry.commit.shallow).collect::<Vec<_>>(), [false, true]);
    assert!(log.text.contains("Edit 2 [the shallow clone starts here]") && log.text.contains(&log.notes[0]));
    assert_eq!(shallow.agent.call(SearchHistory::new("absent")).await.unwrap().notes, log.notes);
    assert_eq!(shallow.agent.call(ShowCommit::new("HEAD~1")).await.unwrap().notes, log.notes);
    for commit in ["HEAD~2", &repo.hashes[0]] {
        let error = shallow.agent.call(ShowCommit::new(commit)).await.unwrap_err();
        assert!(error.code() == Code::InvalidRevision && error.hint().unwrap().contains("shallow"));
    }

    obey(&shallow.folder, &log.notes[0]);
    sees(&shallow.agent, &repo.hashes).await;
}

#[tokio::test]
async fn a_partial_clone_says_what_it_lacks() {
    let repo = edits(4).build();
    for (filter, commits) in [("--filter=blob:none", 4), ("--filter=tree:0", 0)] {
        let partial = clone(&repo, filter);
        for path in ["", "plan.md"] {
            let log = partial.agent.call(GitLog::new().path(path)).await.unwrap();
            assert_eq!((log.commits.len(), log.notes.is_empty()), (commits, commits > 0), "{filter}");
        }
        partial.agent.call(FileAtCommit::new("plan.md", "HEAD")).await.unwrap();
        let error = partial.agent.call(FileAtCommit::new("plan.md", "HEAD~1")).await.unwrap_err();
        assert!(error.code() == Code::Unreadable && error.hint().unwrap().contains("partial clone"));
        let found = partial.agent.call(SearchHistory::new("Edit")).await.unwrap();
        assert!(found.commits.is_empty() && found.text.contains("partial clone"));
        let shown = partial.agent.envelope("show_commit", json!({"commit": "HEAD"})).await;
        assert!(shown.text().contains("partial clone"));

        obey(&partial.folder, &found.notes[0]);
        sees(&partial.agent, &repo.hashes).await;
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_with_its_remedy() {
    let (repo, elsewhere) = (edits(2).build(), Folder::empty());
    repo.folder.git(&["config", "core.worktree", elsewhere.path().to_str().unwrap()]);
    let error = repo.agent.call(GitLog::new()).await.unwrap_err();
    assert_eq!(error.code(), Code::UnsupportedRepository);
    obey(&repo.folder, error.hint().unwrap());
    sees(&repo.agent, &repo.hashes).await;
}

#[tokio::test]
async fn a_damaged_object_is_an_error_and_no_panic() {
    let repo = edits(2).build();
    let blob = repo.folder.git(&["rev-parse", "HEAD:plan.md"]);
    let path = format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim());
    std::fs::remove_file(repo.folder.join(&path)).unwrap();
    repo.folder.write(&path, "not zlib");
    let error = repo.agent.call(ShowCommit::new("HEAD")).await.unwrap_err();
    assert_eq!((error.code(), error.hint()), (Code::Unreadable, Some("find the damage with: git fsck")));
}

/// Through the `arc` command, since what is trusted is read from the process's environment.
#[test]
fn another_users_repository_is_refused_until_it_is_declared_safe() {
    let (repo, home) = (edits(2).build(), Folder::empty());
    // Only root can give a repository away. Anyone else can point to a folder of root's.
    let given_away = std::os::unix::fs::chown(repo.folder.join(".git"), Some(54_321), None).is_ok();
    if !given_away {
        std::fs::remove_dir_all(repo.folder.join(".git")).unwrap();
        repo.folder.write(".git", "gitdir: /usr\n");
    }
    let (cli, config) = (Cli::new(repo.folder.path()), home.join("gitconfig"));
    let log = || {
        let mut arc = cli.command(&["--json", "log"]);
        let output =
            arc.env("GIT_CONFIG_GLOBAL", &config).env("GIT_CONFIG_SYSTEM", "/dev/null").output().unwrap();
        serde_json::from_slice::<Envelope>(&output.stdout).unwrap().into_result()
    };

    let refusal = log().unwrap_err();
    assert_eq!(refusal.code(), Code::UnsupportedRepository);
    let remedy = refusal.hint().unwrap().split_once(": ").unwrap().1;
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", remedy])
            .current_dir("/")
            .env("GIT_CONFIG_GLOBAL", &config)
            .status()
            .unwrap()
            .success()
    );
    match log() {
        Ok(log) => assert!(log.text.contains("Edit 1")),
        Err(error) => assert!(!given_away && error != refusal, "{error}"),
    }
}

#[tokio::test]
async fn references_in_a_reftable() {
    for hash in ["--object-format=sha1", "--object-format=sha256"] {
        let (repo, elsewhere) = (edits(4).build_with(&["--ref-format=reftable", hash]), Folder::empty());
        let git = |words: &str| repo.folder.git(&words.split(' ').collect::<Vec<_>>());
        sees(&repo.agent, &repo.hashes).await;

        // Small blocks put the branch far into a table that also has an index, tags and logs.
        git("config reftable.blockSize 512");
        git("tag -a -m One v1 HEAD~3");
        for n in 0..60 {
            git(&format!("branch {}-{n} HEAD~2", ["early", "zealous"][n % 2]));
        }
        git("pack-refs --all");
        sees(&repo.agent, &repo.hashes).await;
        git("reset -q --hard HEAD~1");
        sees(&repo.agent, &repo.hashes[..3]).await;

        git(&format!("worktree add -q {} zealous-59", elsewhere.path().display()));
        sees(&agent_in(&repo, elsewhere.path()), &repo.hashes[..2]).await;
        git("switch -q --detach v1");
        sees(&repo.agent, &repo.hashes[..1]).await;
        git("branch -qD early-0");
        git("symbolic-ref HEAD refs/heads/early-0");
        assert_eq!(repo.agent.call(GitLog::new()).await.unwrap().text, "[the repository has no commits yet]");
    }
}

#[test]
fn a_damaged_reftable_is_an_error_and_no_panic() {
    let repo = edits(1).build_with(&["--ref-format=reftable"]);
    repo.folder.git(&["pack-refs", "--all"]);
    let list = std::fs::read_to_string(repo.folder.join(".git/reftable/tables.list")).unwrap();
    let path = format!(".git/reftable/{}", list.trim());
    let sound = std::fs::read(repo.folder.join(&path)).unwrap();
    let open = |table: &[u8]| {
        repo.folder.write(&path, table);
        Repository::open(Scope::new(repo.folder.path()).unwrap())
    };
    for (at, byte) in (0..100).flat_map(|at| [(at, 0), (at, 0xff)]) {
        let damaged = [&sound[..at], &[byte], &sound[at + 1..]].concat();
        assert!(open(&damaged).err().is_none_or(|error| error.code() == Code::UnsupportedRepository));
    }
    let error = open(&sound[..40]).unwrap_err();
    assert_eq!(error.to_string(), "the repository's reftable cannot be read");
    assert!(std::error::Error::source(&error).is_some());
}

#[tokio::test]
async fn mailmap_gives_an_author_one_name() {
    let (repo, outside) = (edits(1).build(), Folder::empty());
    let map = "\u{feff}First Writer <first@example.invalid> <WRITER@example.invalid>\r\nnonsense\r\n";
    outside.write("map", map);
    std::os::unix::fs::symlink(outside.join("map"), repo.folder.join(".mailmap")).unwrap();
    assert_eq!(repo.agent.call(GitLog::new()).await.unwrap().commits[0].commit.author, "Writer");

    std::fs::remove_file(repo.folder.join(".mailmap")).unwrap();
    repo.folder.write(".mailmap", map);
    let commit = &repo.agent.call(GitLog::new().author("first w")).await.unwrap().commits[0].commit;
    assert_eq!((&*commit.author, &*commit.email), ("First Writer", "first@example.invalid"));
}

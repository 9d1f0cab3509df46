//! Seeded random histories, on which Arc and Git must agree.

use std::collections::BTreeSet;

use arc_tests::Calls;
use arc_tests::history::{
    Repo, Shape, WORDS, blamed, documents, git_blame, git_log, git_search, logged, random_history, searched,
};
use serde_json::json;

const TANGLED: Shape = Shape { commits: 90, merges: true, renames: true };

/// Every other one has the commit-graph that `git gc` writes.
fn repositories(seeds: std::ops::Range<u64>, shape: Shape) -> impl Iterator<Item = (u64, Repo)> {
    seeds.map(move |seed| {
        let repo = random_history(seed, shape).build();
        if seed % 2 == 1 {
            repo.folder.git(&["commit-graph", "write", "--reachable"]);
        }
        (seed, repo)
    })
}

fn documents_at(repo: &Repo, commit: &str) -> Vec<String> {
    let files = repo.folder.git(&["ls-tree", "-r", "--name-only", commit]);
    files.lines().filter(|path| !path.ends_with(".txt") && !path.contains("/.")).map(String::from).collect()
}

#[tokio::test]
async fn the_log_of_a_folder() {
    for (seed, repo) in repositories(0..24, TANGLED) {
        for folder in ["", "docs/", "día uno/"] {
            let expected = git_log(repo.folder.path(), &[], &documents(folder));
            let arguments = json!({"path": folder, "limit": 1 + seed * seed / 4});
            if !expected.is_empty() {
                let commits = repo.agent.every("git_log", "commits", arguments).await;
                assert_eq!(logged(&commits), expected, "seed {seed}, folder {folder:?}");
            }
        }
    }
}

#[tokio::test]
async fn patches_and_contents() {
    for (seed, repo) in repositories(30..36, Shape { commits: 40, ..TANGLED }) {
        let pathspec = documents("");
        for hash in &repo.hashes {
            let mut show = vec!["show", "--format=", "-M", "--diff-merges=first-parent", hash, "--"];
            show.extend(pathspec.iter().map(String::as_str));
            let theirs = repo.folder.git(&show);
            // Git adds extended headers, and a guess at the enclosing function.
            let theirs = theirs.lines().filter(|line| line.starts_with(['+', '-', ' ', '@', '\\']));
            let expected: Vec<_> =
                theirs.map(|line| line.find(" @@").map_or(line, |end| &line[..end + 3])).collect();
            let files = repo.agent.every("show_commit", "files", json!({"commit": hash})).await;
            let patch: String = files.iter().map(|file| file["patch"].as_str().unwrap()).collect();
            assert_eq!(patch.lines().collect::<Vec<_>>(), expected, "seed {seed}, commit {hash}");
        }
        for hash in repo.hashes.iter().step_by(10) {
            for path in documents_at(&repo, hash) {
                let lines =
                    repo.agent.every("file_at_commit", "lines", json!({"path": path, "commit": hash})).await;
                let lines: Vec<_> = lines.iter().map(|line| line["text"].as_str().unwrap()).collect();
                assert_eq!(
                    lines,
                    repo.folder.git(&["show", &format!("{hash}:{path}")]).lines().collect::<Vec<_>>()
                );
            }
        }
    }
}

#[tokio::test]
async fn searches() {
    let mut compared = 0;
    // Long enough for a rare text to be searched for on several threads.
    for (seed, repo) in repositories(40..46, Shape { commits: 300, ..TANGLED }) {
        let common = WORDS[seed as usize % WORDS.len()];
        for (text, folder) in
            [(common, ""), (common, "docs/"), ("77 is", ""), ("Item 5 ", ""), ("absent", "")]
        {
            let expected = git_search(repo.folder.path(), text, &[], &documents(folder));
            let commits =
                repo.agent.every("search_history", "commits", json!({"text": text, "path": folder})).await;
            // Git shows no merge, and searches either no discarded branch or every branch.
            let found =
                searched(&Vec::from_iter(commits.into_iter().filter(|commit| commit["merge"] != true)));
            let every = git_search(repo.folder.path(), text, &["--full-history"], &documents(folder));
            let [least, ours, most] = [&expected, &found, &every].map(BTreeSet::from_iter);
            assert!(least.is_subset(&ours) && ours.is_subset(&most), "seed {seed}, {text:?} in {folder:?}");
            assert_eq!(ours.len(), found.len());
            compared += expected.len();
        }
    }
    assert!(compared > 1000, "only {compared} lines were compared");
}

#[tokio::test]
async fn searches_without_merges() {
    for (seed, repo) in repositories(46..48, Shape { commits: 200, merges: false, renames: true }) {
        for text in ["café", "77 is"] {
            let commits = repo.agent.every("search_history", "commits", json!({"text": text})).await;
            assert_eq!(
                searched(&commits),
                git_search(repo.folder.path(), text, &[], &documents("")),
                "seed {seed}"
            );
        }
    }
}

#[tokio::test]
async fn blame() {
    let (mut same, mut all) = (0, 0);
    for (_, repo) in repositories(70..76, Shape { renames: false, ..TANGLED }) {
        for path in documents_at(&repo, "HEAD") {
            let ours = blamed(&repo.agent.every("git_blame", "ranges", json!({"path": path})).await);
            let theirs = git_blame(repo.folder.path(), &path);
            assert_eq!(ours.len(), theirs.len());
            same += ours.iter().zip(&theirs).filter(|(ours, theirs)| ours == theirs).count();
            all += ours.len();
        }
    }
    // A blank line that is added by itself only reformats, so it takes no credit here.
    assert!(all > 1000 && same * 100 >= all * 97, "{same} of {all}");
}

/// `git log --follow` is right only where there are no merges, and follows a file out of the scope.
#[tokio::test]
async fn a_file_through_renames() {
    let mut renames = 0;
    for (seed, repo) in repositories(50..56, Shape { merges: false, ..TANGLED }) {
        for path in documents_at(&repo, "HEAD") {
            let expected = git_log(repo.folder.path(), &["--follow"], std::slice::from_ref(&path));
            if expected.iter().any(|commit| commit.contains(".txt") || commit.contains("/.")) {
                continue;
            }
            let commits = repo.agent.every("git_log", "commits", json!({"path": path, "limit": 3})).await;
            assert_eq!(logged(&commits), expected, "seed {seed}, {path}");
            renames += expected.iter().filter(|commit| commit.contains("|R ")).count();

            let found =
                repo.agent.every("search_history", "commits", json!({"path": path, "text": "launch"})).await;
            assert_eq!(searched(&found), git_search(repo.folder.path(), "launch", &["--follow"], &[path]));
        }
    }
    assert!(renames > 20, "only {renames} renames were followed");
}

#[tokio::test]
async fn a_file_through_merges() {
    for (seed, repo) in repositories(60..68, Shape { renames: false, ..TANGLED }) {
        for path in documents_at(&repo, "HEAD") {
            let commits = repo.agent.every("git_log", "commits", json!({"path": path})).await;
            let ours: BTreeSet<_> = commits.iter().map(|commit| commit["hash"].as_str().unwrap()).collect();
            let theirs = repo.folder.git(&["log", "--format=%H", "--remove-empty", "--", &path]);
            assert_eq!(ours, theirs.lines().collect(), "seed {seed}, {path}");
            assert_eq!(ours.len(), commits.len());
        }
    }
}

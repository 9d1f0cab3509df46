//! The engine alone, with no host and no runtime.

use std::time::Duration;

use arc_core::history::{Bookmark, Cache, Change, Diff, Error, Repository};
use arc_core::{Cancel, Code, Scope};
use arc_tests::history::{Repo, Script, Shape, prose, random_history};

fn open(repo: &Repo) -> Repository {
    Repository::open(Scope::new(repo.folder.path()).unwrap()).unwrap()
}

#[test]
fn a_log_is_resumed_from_a_stored_bookmark() {
    let repo = random_history(3, Shape { commits: 60, merges: true, renames: true }).build();
    let whole: Vec<_> = open(&repo).log().map(Result::unwrap).collect();
    assert!(whole.len() > 10);
    for cache in [None, Some(Cache::default())] {
        let (mut commits, mut stored) = (Vec::new(), "null".to_owned());
        while commits.is_empty() || stored != "null" {
            let repository = open(&repo).with_cache(&cache.clone().unwrap_or_default());
            let mut log = repository.log().resume(serde_json::from_str::<Option<Bookmark>>(&stored).unwrap());
            commits.extend(log.by_ref().take(3).map(Result::unwrap));
            stored = serde_json::to_string(&log.bookmark()).unwrap();
        }
        assert_eq!(commits, whole);
    }

    let (mut log, mut commits) = (open(&repo).log(), Vec::new());
    while commits.is_empty() || log.bookmark().is_some() {
        log = log.time_limit(Duration::ZERO);
        commits.extend(log.by_ref().map(Result::unwrap));
    }
    assert_eq!(commits, whole);
}

#[test]
fn a_commit_has_typed_changes_and_edits() {
    let repo = crate::edits(2).build();
    let repository = open(&repo);
    let commit = repository.commit(repository.head().unwrap()).unwrap().unwrap();
    assert_eq!(
        (commit.subject(), &commit.parents),
        ("Edit 1".into(), &vec![repository.resolve("HEAD~1").unwrap()])
    );
    let [change @ Change::Modified(..)] = &commit.changes[..] else { panic!("{commit:?}") };
    let Diff::Text(diff) = repository.diff(change).unwrap() else { panic!("no text") };
    let [edit] = &diff.lines()[..] else { panic!("{diff:?}") };
    assert_eq!((edit.after_line, &diff.after()[edit.after.clone()], edit.before.len()), (22, "Edit 1\n", 0));
}

#[test]
fn texts_of_ones_own_are_compared_and_blamed() {
    let repo = crate::edits(2).build();
    let repository = open(&repo);
    let (head, text) = (repository.head(), prose("the plan") + "Edit 0\nEdit 1\nMine\n");
    let changes = repository.changes_to_texts(head, [("plan.md", None), ("new.md", Some(&text))]).unwrap();
    assert!(
        matches!(&changes[..], [Change::Renamed(old, new)] if (old.path(), new.path()) == ("plan.md", "new.md"))
    );
    assert_eq!(
        repository.changes_to_texts(head, [(".a.md", Some(""))]).unwrap_err().code(),
        Code::OutOfScope
    );

    let ranges = repository.blame_text("plan.md", &text, 20..).unwrap();
    let ranges: Vec<_> =
        ranges.into_iter().map(|range| (range.lines, range.commit.map(|c| c.subject()))).collect();
    assert_eq!(ranges, [(20..=21, Some("Edit 0".into())), (22..=22, Some("Edit 1".into())), (23..=23, None)]);
}

#[test]
fn a_change_from_a_wider_scope_shows_nothing() {
    let mut script = Script::default();
    script.commit("Pay", |files| files.put("hr/pay.md", "Secret\n"));
    let repo = script.build();
    let commit = open(&repo).log().next().unwrap().unwrap();
    let narrow = Repository::open(Scope::new(repo.folder.path()).unwrap().deny("hr/").unwrap()).unwrap();
    assert_eq!(narrow.diff(&commit.changes[0]).unwrap_err().code(), Code::OutOfScope);
    assert_eq!((narrow.commit(commit.id).unwrap(), narrow.log().count()), (None, 0));
}

#[test]
fn a_log_ends_after_an_error() {
    let repo = crate::edits(3).build();
    let found: Vec<_> = open(&repo).log().path("plna.md").collect();
    assert!(matches!(&found[..], [Err(Error::UnknownPath(path))] if path == "plna.md"));

    let cancel = Cancel::default();
    let mut log = open(&repo).with_cancel(&cancel).log();
    log.next().unwrap().unwrap();
    cancel.cancel();
    assert_eq!(log.map(|commit| commit.unwrap_err().code()).collect::<Vec<_>>(), [Code::Cancelled]);
}

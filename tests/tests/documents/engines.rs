//! The workspace and the index, used with no host and no runtime.

use std::error::Error as _;

use arc_core::search::{self, Index, Pattern};
use arc_core::workspace::{Error, Filter, Workspace};
use arc_core::{Cancel, Code, Scope};
use arc_tests::Folder;

use crate::workspace;

#[test]
fn a_workspace_shows_only_its_scope() {
    let folder = Folder::with(&[
        ("a.md", "# A\r\n"),
        ("private/b.md", ""),
        (".c.md", ""),
        ("d.txt", ""),
        ("e.md", "\0\0"),
    ]);
    let notes = Workspace::open(Scope::new(folder.path()).unwrap().deny("private/").unwrap()).unwrap();
    let documents = notes.documents().unwrap();
    assert_eq!(documents.iter().map(|d| (d.path(), d.text())).collect::<Vec<_>>(), [("a.md", "# A\n")]);
    assert_eq!(
        (&*documents.skipped()[0].path, notes.paths().unwrap()),
        ("e.md", vec!["a.md".into(), "e.md".into()])
    );
    for path in ["private/b.md", ".c.md", "d.txt", "../a.md"] {
        assert!(matches!(notes.read(path), Err(Error::OutOfScope(_))), "{path}");
    }
    assert_eq!(arc_core::Error::from(notes.read("f.md").unwrap_err()).code(), Code::NotFound);
}

#[test]
fn an_index_answers_as_of_its_last_update_and_is_not_capped() {
    let folder = Folder::empty();
    (0..120).for_each(|number| folder.write(&format!("{number}.md"), format!("# Part {number}\nquokka\n")));
    let notes = workspace(&folder);
    let mut index = Index::build(&notes).unwrap();
    notes.open_buffer("new.md", "quokka").unwrap();
    std::fs::remove_file(folder.join("0.md")).unwrap();
    let has = |index: &Index, path: &str| index.search("quokka").any(|hit| hit.path == path);
    assert_eq!(
        (index.search("quokka").count(), has(&index, "0.md"), has(&index, "new.md")),
        (120, true, false)
    );
    index.update(&notes).unwrap();
    assert_eq!(
        (index.search("quokka").count(), has(&index, "0.md"), has(&index, "new.md")),
        (120, false, true)
    );
    assert!(index.search("quokka part 7").map(|hit| hit.score).is_sorted_by(|a, b| a >= b));
}

#[test]
fn a_first_search_that_keeps_nothing_answers_as_later_ones_do() {
    let folder = Folder::with(&[("a.md", "Café\nwe don’t\n"), ("b.md", "cafe\u{301}\n"), ("c.md", "\0\0")]);
    for text in ["Café", "CAFÉ", "we don't", "WE", "nothing"] {
        let (notes, pattern) = (workspace(&folder).with_watching(false), Pattern::new(text).unwrap());
        let search = || format!("{:?}", pattern.search(&notes, &Filter::new()).unwrap());
        assert_eq!(search(), search());
    }
}

#[test]
fn errors_keep_their_source_and_work_can_be_cancelled() {
    let error = Pattern::builder("(").regex(true).build().unwrap_err();
    assert!(matches!(error, search::Error::InvalidRegex(_)) && error.source().is_some());
    let (folder, cancel) = (Folder::with(&[("a.md", "text")]), Cancel::default());
    cancel.cancel();
    assert_eq!(Index::build(&workspace(&folder).with_cancel(cancel)).unwrap_err().code(), Code::Cancelled);
}

#[test]
fn gitignore_takes_braces_as_git_does() {
    let folder = Folder::with(&[
        (".gitignore", "{{app}}/\n*.{a,b}.md\n"),
        ("{{app}}/k.md", ""),
        ("app/k.md", ""),
        ("1.a.md", ""),
    ]);
    folder.git(&["init", "-q"]);
    let by_git = folder.git(&["ls-files", "--others", "--exclude-standard", "*.md"]);
    assert_eq!(workspace(&folder).paths().unwrap(), by_git.lines().collect::<Vec<_>>());
    assert_eq!(by_git.lines().count(), 2);
}

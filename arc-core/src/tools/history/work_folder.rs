//! The work folder as one side of a comparison. This is where the workspace and the history meet.

use std::collections::BTreeMap;

use super::open;
use crate::error::{Code, Remedy, Result};
use crate::history::{Change, CommitId, Repository};
use crate::policy::{Glob, Selection};
use crate::text;
use crate::tools::{Call, Note};

/// How the selected documents differ from a commit's, with notes on what was left out.
pub(super) fn changes(
    call: &Call,
    repository: &Repository,
    from: Option<CommitId>,
    selection: &Selection,
    glob: &Glob,
) -> Result<(Vec<Change>, Vec<Note>)> {
    let workspace = call.room.workspace()?.with_cancel(call.cancel.clone());
    // Git goes on tracking a file that .gitignore names, and the workspace does not list one.
    // The disk's spelling of a name wins, and the flag says whether a commit has the document.
    let mut paths = BTreeMap::<String, (String, bool)>::new();
    for commit in from.into_iter().chain(repository.head().filter(|&head| Some(head) != from)) {
        paths.extend(
            repository.paths(commit)?.into_iter().map(|path| (text::nfc(&path).into_owned(), (path, true))),
        );
    }
    for path in workspace.paths()? {
        let key = text::nfc(&path).into_owned();
        paths.entry(key).or_default().0 = path;
    }
    // A document that is named is compared even if .gitignore ignores it.
    if let Ok(named) = workspace.read(selection.as_str()) {
        paths.entry(text::nfc(named.path()).into_owned()).or_default().0 = named.path().to_owned();
    }
    paths.retain(|path, _| selection.covers(path));
    if paths.is_empty() {
        open::ensure_known(repository, selection.as_str())?;
    }

    let (mut inner, mut unreadable, mut absent, mut failure) = (Vec::new(), Vec::new(), 0, None);
    let mut read = |(path, tracked): (String, bool)| -> Result<Option<_>> {
        if let Some(folder) = if tracked { None } else { repository.inner_repository(&path)? } {
            inner.push(folder.to_owned());
            return Ok(None);
        }
        match workspace.read(&path) {
            Ok(document) => return Ok(Some((path, Some(document.text().to_owned())))),
            Err(error) => match error.code() {
                Code::NotFound if repository.is_sparse() => absent += 1,
                // A file that has become a link is no longer a document.
                Code::NotFound | Code::OutOfScope => return Ok(Some((path, None))),
                Code::Unreadable | Code::TooLarge => {
                    unreadable.push((path, error.reason().unwrap_or_default()))
                }
                _ => return Err(error.into()),
            },
        }
        Ok(None)
    };
    let texts = paths
        .into_values()
        .filter(|(path, _)| glob.matches(path))
        .map_while(|path| read(path).map_err(|error| failure = Some(error)).ok());
    let changes = repository.changes_to_texts(from, texts.flatten())?;
    failure.map_or(Ok(()), Err)?;

    let mut notes = Vec::new();
    if let Some((path, reason)) = unreadable.first() {
        let (count, path) = (text::counted(unreadable.len(), "file"), text::inline(path, 100));
        notes.push(Note::new(format!("{count} could not be compared, such as {path}: {reason}")));
    }
    inner.dedup();
    if let Some(folder) = inner.first() {
        let others = if inner.len() > 1 { format!(", nor {} more", inner.len() - 1) } else { String::new() };
        let note =
            format!("{} is a repository of its own, and was not compared{others}", text::inline(folder, 100));
        notes.push(Note::new(note).with_remedy(Remedy::repeat("compare it", "path", folder.as_str())));
    }
    if absent > 0 {
        let count = text::counted(absent, "file");
        notes.push(Note::new(format!(
            "this is a sparse checkout, so {count} not on disk did not count as deleted"
        )));
    }
    Ok((changes, notes))
}

/// The name that HEAD has for a document which may have been renamed since.
pub(super) fn committed_path(call: &Call, repository: &Repository, path: &str, text: &str) -> Result<String> {
    let Some(head) = repository.head() else { return Ok(path.to_owned()) };
    if repository.contains(head, path)? {
        return Ok(path.to_owned());
    }
    let workspace = call.room.workspace()?.with_cancel(call.cancel.clone());
    let mut gone = repository.paths(head)?;
    gone.retain(|old| {
        workspace.read(old).is_err_and(|error| error.code() == Code::NotFound) && !repository.is_sparse()
    });
    let texts = gone.iter().map(|old| (old.as_str(), None)).chain([(path, Some(text))]);
    let changes = repository.changes_to_texts(Some(head), texts)?;
    let source = changes.iter().find(|change| change.after().is_some()).and_then(Change::before);
    Ok(source.map_or(path, |old| old.path()).to_owned())
}

//! Opening the room's repository for one call.
//!
//! No file stays open between calls, so new commits and repacking need no watching.

use crate::error::{Code, Error, Remedy, Result};
use crate::history::{self, CommitId, Repository};
use crate::tools::Call;
use crate::tools::documents::did_you_mean;

/// The repository that holds the history of `path`.
pub(super) fn at(call: &Call, path: &str) -> Result<Repository> {
    let scope = call.scope()?;
    let repository = Repository::open_at(scope.clone(), path).map_err(|error| {
        let inner =
            matches!(error, history::Error::NoRepository).then(|| Repository::find_inside(&scope).next());
        match inner.flatten() {
            Some(folder) => Error::new(error.code(), error.to_string()).with_remedy(Remedy::repeat(
                "ask about a repository inside it",
                "path",
                folder,
            )),
            None => error.into(),
        }
    })?;
    Ok(repository.with_cancel(&call.cancel).with_cache(&call.room.history.cache()))
}

/// The same, with the commit that a cursor is pinned to, or else that `revision` names.
pub(super) fn at_commit(
    call: &Call,
    path: &str,
    revision: &str,
    pin: Option<&str>,
) -> Result<(Repository, CommitId)> {
    let repository = at(call, path)?;
    match resolve(&repository, revision, pin) {
        Ok(commit) => Ok((repository, commit)),
        // The folder may have been the outer repository's own when the commit was made.
        Err(error) if repository.nested_at().is_some() && !revision.trim().starts_with("HEAD") => {
            at_commit(call, "", revision, pin).map_err(|_| error)
        }
        Err(error) => Err(error),
    }
}

pub(super) fn resolve(repository: &Repository, revision: &str, pin: Option<&str>) -> Result<CommitId> {
    Ok(repository.resolve(pin.unwrap_or(revision)).map_err(|error| match (pin, error.code()) {
        (Some(_), Code::InvalidRevision) => history::Error::StaleBookmark,
        _ => error,
    })?)
}

/// Refuses a path at which no commit has a document, so that a typing error is not taken for "no change".
pub(super) fn ensure_known(repository: &Repository, path: &str) -> Result<()> {
    if !path.is_empty() {
        repository.log().path(path).next().transpose().map_err(|error| with_suggestion(error, repository))?;
    }
    Ok(())
}

/// For a path that no commit has, says what was probably meant.
pub(super) fn with_suggestion(error: history::Error, repository: &Repository) -> Error {
    let history::Error::UnknownPath(path) = &error else { return error.into() };
    let known = repository.head().and_then(|head| repository.paths(head).ok()).unwrap_or_default();
    match did_you_mean(path, known.iter().map(String::as_str)) {
        Some(hint) => Error::new(error.code(), error.to_string())
            .with_hint(format!("it may not be committed yet, or {hint}")),
        None if path.contains(['.', '/']) => error.into(),
        None => {
            Error::from(error).with_remedy(Remedy::advice("a branch or a tag cannot be named: give a hash"))
        }
    }
}

//! What a caller's path names, and the true reason when it names nothing.

use std::collections::VecDeque;
use std::path::Path;

use super::database::holds_repository;
use super::entries::EntryKind;
use super::error::{Error, Result};
use super::reader::Reader;
use super::tree::join;
use super::walk::Target;
use crate::policy::{Scope, Selection};

/// A few milliseconds of looking for repositories.
const MAX_SEARCHED_ENTRIES: usize = 10_000;

impl Reader {
    /// A file if the path is a document's, unless HEAD has a folder of that name.
    pub(super) fn target(&mut self, given: &str) -> Result<Target> {
        let selection = self.scope.selection(Some(given))?;
        let path = selection.as_str();
        Ok(match self.scope.admit(path) {
            Some(file) if self.kind_at_head(path)? != Some(EntryKind::Folder) => Target::File(file),
            _ => Target::Folder(path.to_owned()),
        })
    }

    /// Refuses a path at which no commit has a document, so that a typing error is not taken for an answer.
    pub(super) fn refuse_unknown(&mut self, given: &str) -> Result<()> {
        let selection = self.scope.selection(Some(given))?;
        let path = selection.as_str();
        if path == self.database.mount || path.is_empty() {
            return Ok(());
        }
        self.refuse_other_kinds(&selection)?;
        if let Some(folder) = self.other_repository(path)? {
            return Err(Error::NestedRepository(folder.to_owned()));
        }
        for part in ancestors(path) {
            if self.kind_at_head(part)? == Some(EntryKind::Submodule) {
                return Err(Error::SubmoduleMissing(part.to_owned()));
            }
        }
        if self.gaps.shallow || self.gaps.missing { Ok(()) } else { Err(Error::UnknownPath(path.to_owned())) }
    }

    /// For a path that matched no document: refuses it if it leads through a link, or looks like a file of
    /// another type. The name alone decides that, so the answer is the same whether or not there is such a file.
    pub(super) fn refuse_other_kinds(&mut self, selection: &Selection) -> Result<()> {
        let path = selection.as_str();
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_other_file =
            name.contains('.') && !Scope::has_document_name(name) && path != self.database.mount;
        let is_linked = ancestors(path).any(|part| self.scope.folder().join(part).is_symlink());
        if is_other_file || is_linked || self.kind_at_head(path)? == Some(EntryKind::Link) {
            return Err(selection.out_of_scope().into());
        }
        Ok(())
    }

    /// The folder of a repository inside this one that holds `path`, unless this one tracks that folder itself.
    pub(super) fn other_repository<'a>(&mut self, path: &'a str) -> Result<Option<&'a str>> {
        match nested_repository(&self.scope, path) {
            Some(folder) if self.kind_at_head(folder)? == Some(EntryKind::Folder) => Ok(None),
            found => Ok(found.filter(|folder| *folder != self.database.mount)),
        }
    }

    pub(super) fn kind_at_head(&mut self, path: &str) -> Result<Option<EntryKind>> {
        let Some(head) = self.database.head else { return Ok(None) };
        let root = self.node(head)?.tree;
        Ok(self.attempt(|reader| reader.locate(root, path))?.flatten().map(|found| found.kind))
    }
}

/// The innermost folder on the way to `path` that is in scope and holds a repository.
pub(super) fn nested_repository<'a>(scope: &Scope, path: &'a str) -> Option<&'a str> {
    let is_real = |folder: &Path| folder.symlink_metadata().is_ok_and(|found| found.is_dir());
    let folders =
        ancestors(path).take_while(|part| scope.enters(part) && is_real(&scope.folder().join(part)));
    folders.filter(|part| holds_repository(&scope.folder().join(part))).last()
}

/// The repositories inside the scope's folder, the shallowest first.
pub(super) fn inner_repositories(scope: &Scope) -> impl Iterator<Item = String> {
    let (mut pending, mut entries_left) = (VecDeque::from([String::new()]), MAX_SEARCHED_ENTRIES);
    std::iter::from_fn(move || {
        while let Some(folder) = pending.pop_front() {
            let place = scope.folder().join(&folder);
            if !folder.is_empty() && holds_repository(&place) {
                return Some(folder);
            }
            for entry in place.read_dir().into_iter().flatten().flatten().take(entries_left) {
                entries_left -= 1;
                if entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && let Some(name) = entry.file_name().to_str()
                {
                    pending.extend(Some(join(&folder, name)).filter(|path| scope.enters(path)));
                }
            }
        }
        None
    })
}

/// `a`, `a/b` and `a/b/c.md`, of `a/b/c.md`.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

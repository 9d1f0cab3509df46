//! The questions that can be asked of one commit.

use gix::objs::Kind as ObjectKind;

use super::diff::LineDiff;
use super::memo::Memo;
use super::reader::Reader;
use super::tree::Kind;
use super::{CommitId, Delta, Details, Gaps, HistoryError, Result, Route};
use crate::policy::{DocPath, Selection};
use crate::text::{self, Decoded};

/// The repository as one call sees it: through one scope, from the HEAD that it found.
pub(crate) struct View<'h> {
    pub(super) reader: Reader,
    pub(super) memo: &'h Memo,
}

/// How a document's text changed, or why that cannot be shown.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Patch {
    /// The hunks of a unified diff. Never empty.
    Hunks(String),
    SameContent,
    /// The bytes differ, and decode to the same text.
    SameText,
    Binary,
    Missing,
    Oversized,
}

impl<'h> View<'h> {
    pub(super) fn new(reader: Reader, memo: &'h Memo) -> Self {
        Self { reader, memo }
    }

    /// `None` before the first commit.
    pub(crate) fn head(&self) -> Option<CommitId> {
        self.reader.repository.head
    }

    pub(crate) fn is_shallow(&self) -> bool {
        !self.reader.repository.shallow.is_empty()
    }

    /// What the answers so far have had to do without.
    pub(crate) fn gaps(&self) -> Gaps {
        self.reader.gaps
    }

    /// A file if the path is a document's, unless HEAD has a folder of that name.
    pub(crate) fn route(&mut self, selection: &Selection) -> Result<Route> {
        let path = selection.as_str();
        Ok(match self.reader.scope.admit(path) {
            Some(file) if self.kind_at_head(path)? != Some(Kind::Folder) => Route::File(file),
            _ => Route::Folder(path.to_owned()),
        })
    }

    /// Whether HEAD or the work folder has a symbolic link at the path, or on the way to it.
    pub(crate) fn is_linked(&mut self, path: &str) -> Result<bool> {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let on_disk =
            ends.map(|end| self.reader.scope.folder().join(&path[..end])).any(|way| way.is_symlink());
        Ok(on_disk || self.kind_at_head(path)? == Some(Kind::Link))
    }

    fn kind_at_head(&mut self, path: &str) -> Result<Option<Kind>> {
        let Some(head) = self.head() else { return Ok(None) };
        let root = self.reader.node(head)?.tree;
        Ok(self.reader.attempt(|reader| reader.locate(root, path))?.flatten().map(|found| found.kind))
    }

    /// The first of a commit's parents that has the document.
    pub(crate) fn parent_with(&mut self, commit: CommitId, path: &DocPath) -> Result<Option<CommitId>> {
        for parent in self.reader.node(commit)?.parents {
            if self.has(parent, path)? {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }

    /// A commit and its changes against its first parent, or `None` if it changed no document in
    /// scope: then its message is not for the caller to see.
    pub(crate) fn commit(&mut self, commit: CommitId) -> Result<Option<(Details, Vec<Delta>)>> {
        let node = self.reader.node(commit)?;
        let parent = node.parents.first().map(|&parent| self.reader.node(parent)).transpose()?;
        let deltas = self.reader.deltas(parent.map(|parent| parent.tree), node.tree, "")?;
        if deltas.is_empty() {
            return Ok(None);
        }
        self.reader.gaps.shallow |= node.cut_off;
        Ok(Some((self.reader.details(commit)?, self.reader.pair(deltas, None)?)))
    }

    pub(crate) fn patch(&mut self, delta: &Delta) -> Result<Patch> {
        if delta.before().map(|old| old.blob) == delta.after().map(|new| new.blob) {
            return Ok(Patch::SameContent);
        }
        match self.reader.texts(delta) {
            Ok(Some([old, new])) if old == new => Ok(Patch::SameText),
            Ok(Some([old, new])) => Ok(Patch::Hunks(LineDiff::new(&old, &new).unified())),
            Ok(None) => Ok(Patch::Binary),
            Err(HistoryError::Missing) => {
                self.reader.gaps.missing = true;
                Ok(Patch::Missing)
            }
            Err(HistoryError::TooLarge) => Ok(Patch::Oversized),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn has(&mut self, commit: CommitId, path: &DocPath) -> Result<bool> {
        let root = self.reader.node(commit)?.tree;
        Ok(self.reader.version(root, path)?.is_some())
    }

    /// A document's path as the commit spells it, and its text.
    pub(crate) fn read(&mut self, commit: CommitId, path: &DocPath) -> Result<(DocPath, Decoded)> {
        let root = self.reader.node(commit)?.tree;
        let Some(version) = self.reader.version(root, path)? else {
            return Err(match self.reader.locate(root, path.as_str())? {
                Some(found) if found.kind == Kind::Link => path.out_of_scope().into(),
                _ => HistoryError::Absent { path: path.clone(), commit },
            });
        };
        let decoded = text::decode(self.reader.object(version.blob, ObjectKind::Blob)?.to_vec());
        Ok((version.path, decoded.ok_or_else(|| HistoryError::Binary(path.clone()))?))
    }
}

//! Opening a repository, and the questions that can be asked of one commit.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use gix::objs::Kind;
use parking_lot::Mutex;

use super::cache::Cache;
use super::change::Change;
use super::commit::Commit;
use super::database::{Database, find_top};
use super::diff::Diff;
use super::entries::EntryKind;
use super::error::{Error, Result};
use super::id::CommitId;
use super::paths::{inner_repositories, nested_repository};
use super::reader::{Gaps, Reader};
use crate::cancel::Cancel;
use crate::policy::Scope;
use crate::text;

/// A Git repository as it was when it was opened, seen through a [`Scope`].
///
/// Opening one takes about a millisecond, so open it again to see new commits. Clones share one reader,
/// and take turns with it. Its files stay open until the last clone, log and match is dropped.
#[derive(Clone)]
pub struct Repository {
    pub(super) reader: Arc<Mutex<Reader>>,
    pub(super) cache: Cache,
}

/// The text of a document as a commit has it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VersionText {
    /// The path as the commit spells it, relative to the work folder.
    pub path: String,
    /// The text, with no byte order mark, and with lines that end in `\n`.
    pub text: String,
    /// Set when the encoding had to be guessed.
    pub encoding_note: Option<&'static str>,
}

impl Repository {
    /// Opens the repository that the scope's folder lies in.
    pub fn open(scope: Scope) -> Result<Self> {
        Self::open_mounted(scope, "")
    }

    /// Opens the repository that holds the history of `path`, which may be a submodule or another repository
    /// inside the folder. Paths stay relative to the scope's folder.
    pub fn open_at(scope: Scope, path: &str) -> Result<Self> {
        let selection = scope.selection(Some(path))?;
        let Some(mount) = nested_repository(&scope, selection.as_str()) else { return Self::open(scope) };
        // As in Git, a folder that the outer repository tracks stays the outer one's.
        let around = mount.rsplit_once('/').map_or("", |(parent, _)| parent);
        match Self::open_at(scope.clone(), around) {
            Ok(outer) if outer.reader.lock().kind_at_head(mount)? == Some(EntryKind::Folder) => Ok(outer),
            _ => Self::open_mounted(scope, mount),
        }
    }

    fn open_mounted(scope: Scope, mount: &str) -> Result<Self> {
        let reader = Reader::new(Database::open(scope.folder(), mount)?.into(), scope, Cancel::default());
        Ok(Self { reader: Arc::new(reader.into()), cache: Cache::default() })
    }

    /// Whether a folder lies in a Git repository. It opens nothing.
    pub fn exists_at(folder: impl AsRef<Path>) -> bool {
        find_top(folder.as_ref()).is_some()
    }

    /// The folders of submodules and other repositories inside the scope's folder, for [`open_at`](Self::open_at).
    ///
    /// It looks at the first 10,000 names on disk, the shallowest first, and opens no repository.
    pub fn find_inside(scope: &Scope) -> impl Iterator<Item = String> {
        inner_repositories(scope)
    }

    /// Lets `cancel` stop all further work, in clones too.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        self.reader.lock().cancel = cancel.clone();
        self
    }

    /// Remembers its walks in `cache`, and uses those that are there.
    #[must_use]
    pub fn with_cache(self, cache: &Cache) -> Self {
        Self { cache: cache.clone(), ..self }
    }

    /// The commit that is checked out. `None` before the first commit.
    pub fn head(&self) -> Option<CommitId> {
        self.reader.lock().database.head
    }

    /// The repository's own folder, if it lies inside the scope's.
    pub fn nested_at(&self) -> Option<String> {
        Some(self.reader.lock().database.mount.clone()).filter(|mount| !mount.is_empty())
    }

    /// The folder of the submodule or other repository, inside this one, to which a relative path belongs.
    pub fn inner_repository<'a>(&self, path: &'a str) -> Result<Option<&'a str>> {
        self.reader.lock().other_repository(path)
    }

    /// Whether it is a sparse checkout, in which a file that is not on disk need not have been deleted.
    pub fn is_sparse(&self) -> bool {
        self.reader.lock().database.sparse
    }

    /// What the answers so far have had to do without.
    pub fn gaps(&self) -> Gaps {
        self.reader.lock().gaps
    }

    /// The commit that `HEAD`, `HEAD~n` or at least 7 digits of a hash names. HEAD must descend from it.
    ///
    /// Branches and tags are never looked up, so stashes and unmerged work stay unreadable.
    pub fn resolve(&self, revision: &str) -> Result<CommitId> {
        self.cache.with_ancestors(&mut self.reader.lock(), |reader, known| reader.resolve(revision, known))
    }

    /// A commit with its changes. `None` if it changed no document in scope, since its message is then
    /// about something else.
    pub fn commit(&self, id: CommitId) -> Result<Option<Commit>> {
        let reader = &mut *self.reader.lock();
        let node = reader.node(id)?;
        let parent = node.parents.first().map(|&parent| reader.node(parent)).transpose()?;
        let changes = reader.changes(parent.map(|parent| parent.tree), node.tree, "")?;
        if changes.is_empty() {
            return Ok(None);
        }
        reader.gaps.shallow |= node.shallow;
        let changes = reader.pair(changes, None)?;
        reader.commit(id, changes).map(Some)
    }

    /// The documents that differ between two commits, in path order.
    pub fn changes(&self, from: CommitId, to: CommitId) -> Result<Vec<Change>> {
        let reader = &mut *self.reader.lock();
        let (from, to) = (reader.node(from)?.tree, reader.node(to)?.tree);
        let changes = reader.changes(Some(from), to, "")?;
        reader.pair(changes, None)
    }

    /// Keeps the changes to one file or folder. A renamed file answers to both its names.
    pub fn select(&self, mut changes: Vec<Change>, path: &str) -> Result<Vec<Change>> {
        let reader = &mut *self.reader.lock();
        let selection = reader.scope.selection(Some(path))?;
        changes.retain(|change| change.versions().any(|version| selection.contains(&version.path)));
        if changes.is_empty() {
            reader.refuse_other_kinds(&selection)?;
        }
        Ok(changes)
    }

    /// How a change altered its document's text.
    pub fn diff(&self, change: &Change) -> Result<Diff> {
        let reader = &mut *self.reader.lock();
        // The change may have come from a repository with a wider scope.
        match change.versions().find(|version| reader.scope.admit(version.path()).is_none()) {
            Some(version) => Err(version.path.out_of_scope().into()),
            None => reader.diff(change),
        }
    }

    /// The paths of a commit's documents, in order.
    pub fn paths(&self, commit: CommitId) -> Result<Vec<String>> {
        let reader = &mut *self.reader.lock();
        let root = reader.node(commit)?.tree;
        Ok(reader.changes(None, root, "")?.iter().map(|added| added.path().to_owned()).collect())
    }

    /// Whether a commit has a document at `path`.
    pub fn contains(&self, commit: CommitId, path: &str) -> Result<bool> {
        let reader = &mut *self.reader.lock();
        let (path, root) = (reader.scope.document(path)?, reader.node(commit)?.tree);
        Ok(reader.version(root, &path)?.is_some())
    }

    /// A document as a commit has it, decoded as the workspace would decode it.
    pub fn read(&self, commit: CommitId, path: &str) -> Result<VersionText> {
        let reader = &mut *self.reader.lock();
        let (path, root) = (reader.scope.document(path)?, reader.node(commit)?.tree);
        let Some(version) = reader.version(root, &path)? else {
            return Err(match reader.locate(root, path.as_str())? {
                Some(found) if found.kind == EntryKind::Link => path.out_of_scope().into(),
                _ => Error::NotInCommit { path: path.as_str().to_owned(), commit },
            });
        };
        let path = version.path().to_owned();
        match text::decode(reader.object(version.blob, Kind::Blob)?.to_vec()) {
            Some(decoded) => Ok(VersionText { path, text: decoded.text, encoding_note: decoded.note }),
            None => Err(Error::Binary(path)),
        }
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repository").finish_non_exhaustive()
    }
}

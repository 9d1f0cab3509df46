//! What happened to a document.

use std::sync::Arc;

use gix::ObjectId;

use crate::policy::DocPath;

/// A document as one commit has it, or as it was given to
/// [`Repository::changes_to_texts`](super::Repository::changes_to_texts).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub(super) path: DocPath,
    pub(super) blob: ObjectId,
    pub(super) executable: bool,
    /// The content, if the repository does not hold it.
    pub(super) text: Option<Arc<str>>,
}

/// A document before and after. [`Repository::diff`](super::Repository::diff) compares the texts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It is new, or came from outside the scope.
    Added(Version),
    /// It was removed, or left the scope.
    Deleted(Version),
    /// Its content or its mode changed.
    Modified(Version, Version),
    /// It was moved, perhaps with edits.
    Renamed(Version, Version),
    /// It began as an exact copy of a file of the same name. Only a file's own log looks for this.
    Copied(Version, Version),
}

impl Version {
    /// The path, relative to the work folder.
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    pub(super) fn file_name(&self) -> &str {
        self.path().rsplit('/').next().unwrap_or_default()
    }
}

impl Change {
    /// `None` if nothing changed.
    pub(super) fn between(old: Option<Version>, new: Option<Version>) -> Option<Self> {
        match (old, new) {
            (Some(old), Some(new)) if old.path != new.path => Some(Self::Renamed(old, new)),
            (Some(old), Some(new)) => (old != new).then_some(Self::Modified(old, new)),
            (old, new) => old.map(Self::Deleted).or(new.map(Self::Added)),
        }
    }

    /// The old version, unless the document was added.
    pub fn before(&self) -> Option<&Version> {
        match self {
            Self::Added(_) => None,
            Self::Deleted(old) | Self::Modified(old, _) | Self::Renamed(old, _) | Self::Copied(old, _) => {
                Some(old)
            }
        }
    }

    /// The new version, unless the document was deleted.
    pub fn after(&self) -> Option<&Version> {
        (!matches!(self, Self::Deleted(_))).then(|| self.latest())
    }

    /// The new path, or the last one that a deleted document had.
    pub fn path(&self) -> &str {
        self.latest().path()
    }

    pub(super) fn versions(&self) -> impl Iterator<Item = &Version> {
        self.after().into_iter().chain(self.before())
    }

    pub(super) fn latest(&self) -> &Version {
        match self {
            Self::Added(only) | Self::Deleted(only) => only,
            Self::Modified(_, new) | Self::Renamed(_, new) | Self::Copied(_, new) => new,
        }
    }
}

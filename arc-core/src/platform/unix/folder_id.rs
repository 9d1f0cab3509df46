//! What tells a folder from every other, whatever it is called.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

/// This is saved, so its fields are part of the state directory's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderId {
    device: u64,
    inode: u64,
    /// In nanoseconds, where the file system keeps it. A new folder often gets a deleted one's inode.
    born: Option<u64>,
}

impl FolderId {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let found = path.metadata()?;
        let age = found.created().ok().and_then(|born| born.duration_since(UNIX_EPOCH).ok());
        let born = age.and_then(|age| u64::try_from(age.as_nanos()).ok()).filter(|&born| born > 0);
        Ok(Self { device: found.dev(), inode: found.ino(), born })
    }

    /// A device's number may change at each mount, so it counts only where there is nothing better.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.inode == other.inode
            && self.born == other.born
            && (self.is_unique() || self.device == other.device)
    }

    /// Whether a match cannot be a reused inode.
    pub(crate) fn is_unique(&self) -> bool {
        self.born.is_some()
    }

    /// Whether `found`, which is now at the path where this was, is the same folder.
    pub(crate) fn is_still(&self, found: &Self, path: &Path) -> bool {
        self.matches(found) || (self.inode == found.inode && crate::platform::overlay::holds(path))
    }
}

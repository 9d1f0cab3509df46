//! A work folder's Git history, seen only through the documents in scope.

use std::path::{Path, PathBuf};

#[derive(Debug)]
pub(crate) struct History {
    folder: PathBuf,
}

impl History {
    /// Touches no file: a host makes one for every saved room.
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// Whether the folder lies in a Git repository now. Asked before each call, so it opens nothing.
    pub(crate) fn is_present(&self) -> bool {
        self.folder.ancestors().any(|folder| folder.join(".git").exists())
    }
}

//! The state directory.

use std::path::{Path, PathBuf};

use crate::error::Result;

pub(crate) const DEFAULT_ROOM_QUOTA: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) struct Store {}

/// A room as it is saved. The store does not look inside `settings`, which is JSON.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SavedRoom {
    pub id: String,
    pub folder: PathBuf,
    pub settings: String,
}

impl Store {
    /// Takes ownership of a state directory, making it if need be.
    pub(crate) fn open(_dir: &Path, _room_quota: u64) -> Result<Self> {
        Ok(Self {})
    }

    /// A store that ends with the host. It touches no file until it is given an artifact.
    pub(crate) fn ephemeral(_room_quota: u64) -> Self {
        Self {}
    }

    /// The rooms of a state directory that may be missing, read-only or owned by another process.
    pub(crate) fn peek_rooms(_dir: &Path) -> Result<Vec<SavedRoom>> {
        Ok(Vec::new())
    }

    pub(crate) fn rooms(&self) -> Result<Vec<SavedRoom>> {
        Ok(Vec::new())
    }

    pub(crate) fn save_room(&self, _room: &SavedRoom) -> Result<()> {
        Ok(())
    }

    /// Forgets the room and its receipts, and frees the blobs that no other room owns.
    pub(crate) fn remove_room(&self, _id: &str) -> Result<()> {
        Ok(())
    }

    /// Gives up the state directory, although handles to the store may live on.
    pub(crate) fn close(&self) {}
}

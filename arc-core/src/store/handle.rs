//! The store as a host holds it: behind one lock, and possibly not yet or no longer open.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::error::StoreError;
use super::rooms::{self, SavedRoom};
use super::storage::Storage;
use super::{layout, peek, receipts};
use crate::error::Result;

pub(crate) const DEFAULT_ROOM_QUOTA: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) struct Store {
    pub(super) room_quota: u64,
    pub(super) inner: Mutex<Inner>,
}

#[derive(Debug)]
pub(super) struct Inner {
    pub backing: Backing,
    /// Each existing room as it was first seen. One that a full disk kept out of the database goes
    /// in with its first receipt.
    pub rooms: HashMap<String, SavedRoom>,
}

#[derive(Debug)]
pub(super) enum Backing {
    /// An ephemeral store that has not been given an artifact.
    Unused,
    Open(Box<Storage>),
    Closed,
}

impl Store {
    /// Takes ownership of a state directory, making it if need be.
    pub(crate) fn open(dir: &Path, room_quota: u64) -> Result<Self> {
        // Reading first refuses these before anything is created, locked or recovered.
        if let Err(error @ (StoreError::NewerFormat { .. } | StoreError::Lost(_))) = peek::rooms(dir) {
            return Err(error.into());
        }
        let open = Storage::lasting(dir)?;
        let rooms = rooms::all(&open.database)?.into_iter().map(|room| (room.id.clone(), room)).collect();
        Ok(Self { room_quota, inner: Mutex::new(Inner { backing: Backing::Open(Box::new(open)), rooms }) })
    }

    /// A store that ends with the host. It touches no file until it is given an artifact.
    pub(crate) fn ephemeral(room_quota: u64) -> Self {
        Self { room_quota, inner: Mutex::new(Inner { backing: Backing::Unused, rooms: HashMap::new() }) }
    }

    /// The rooms of a state directory that may be missing, read-only or owned by another process.
    pub(crate) fn peek_rooms(dir: &Path) -> Result<Vec<SavedRoom>> {
        Ok(peek::rooms(dir)?)
    }

    pub(crate) fn rooms(&self) -> Result<Vec<SavedRoom>> {
        self.if_used(|open| rooms::all(&open.database))
    }

    pub(crate) fn save_room(&self, room: &SavedRoom) -> Result<()> {
        self.inner.lock().rooms.entry(room.id.clone()).or_insert_with(|| room.clone());
        self.if_used(|open| rooms::save(&open.database, room))
    }

    /// Forgets the room and its receipts, and frees the blobs that no other room owns.
    pub(crate) fn remove_room(&self, id: &str) -> Result<()> {
        let mut inner = self.inner.lock();
        if let Some(open) = inner.backing.used()? {
            let owned = receipts::blobs_of(&open.database, id)?;
            let _in_doubt = open.blobs.mark_in_doubt(&owned);
            rooms::remove(&open.database, id)?;
            owned.iter().for_each(|blob| open.free_if_unowned(blob));
        }
        inner.rooms.remove(id);
        Ok(())
    }

    /// Whether this is the file whose lock the store holds. To open and close it would drop the lock.
    pub(crate) fn is_lock(&self, file: &std::fs::Metadata) -> bool {
        matches!(&self.inner.lock().backing, Backing::Open(storage) if storage.directory.is_lock(file))
    }

    /// What Arc has put in the state directory, which may lie in a work folder.
    pub(crate) fn own_paths(&self) -> Vec<PathBuf> {
        let Backing::Open(storage) = &self.inner.lock().backing else { return Vec::new() };
        let entries = std::fs::read_dir(storage.directory.path()).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(layout::is_own))
            .map(|entry| entry.path())
            .collect()
    }

    /// Gives up the state directory, although handles to the store may live on.
    pub(crate) fn close(&self) {
        self.inner.lock().backing = Backing::Closed;
    }

    /// Runs `work` under the lock. A store that was never used has nothing to say to it.
    pub(super) fn if_used<T: Default>(
        &self,
        work: impl FnOnce(&Storage) -> Result<T, StoreError>,
    ) -> Result<T> {
        Ok(self.inner.lock().backing.used()?.map(work).transpose()?.unwrap_or_default())
    }
}

impl Backing {
    fn used(&self) -> Result<Option<&Storage>, StoreError> {
        match self {
            Self::Unused => Ok(None),
            Self::Open(storage) => storage.ensure_in_place().map(|()| Some(&**storage)),
            Self::Closed => Err(StoreError::Closed),
        }
    }

    pub(super) fn opened(&mut self) -> Result<&Storage, StoreError> {
        if matches!(self, Self::Unused) {
            *self = Self::Open(Box::new(Storage::temporary()?));
        }
        self.used()?.ok_or(StoreError::Closed)
    }
}

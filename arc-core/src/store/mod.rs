//! The state directory: rooms and receipts in SQLite, and images under their SHA-256.
//!
//! A blob is durable before the receipt that names it is committed, and is unlinked only after its
//! last receipt is gone. So a crash can leave a blob that nobody owns, which the next owner of the
//! directory sweeps up, but never a receipt without its blob.

mod blobs;
mod database;
mod directory;
mod error;
mod evidence;
mod media;
mod peek;
mod receipts;
mod rooms;

use std::collections::HashMap;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::Connection;

use blobs::Blobs;
use directory::Directory;
use error::StoreError;
pub use evidence::{Damage, DamageKind, Verification};
pub(crate) use evidence::{Draft, Request};
pub(crate) use media::{Image, MAX_IMAGE_BYTES, too_large};
pub(crate) use receipts::Key;
pub use receipts::{CapturedPage, Receipt};
pub(crate) use rooms::SavedRoom;

use crate::error::Result;

pub(crate) const DEFAULT_ROOM_QUOTA: u64 = 1 << 30;

#[derive(Debug)]
pub(crate) struct Store {
    room_quota: u64,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    backing: Backing,
    /// Each existing room as it was first seen. One that a full disk kept out of the database goes
    /// in with its first receipt.
    rooms: HashMap<String, SavedRoom>,
}

#[derive(Debug)]
enum Backing {
    /// An ephemeral store that has not been given an artifact.
    Unused,
    Open(Open),
    Closed,
}

#[derive(Debug)]
struct Open {
    database: Connection,
    blobs: Blobs,
    /// Last, so that the lock outlives the connection.
    _directory: Directory,
}

impl Store {
    /// Takes ownership of a state directory, making it if need be.
    pub(crate) fn open(dir: &Path, room_quota: u64) -> Result<Self> {
        // Reading first refuses a newer format before anything is created, locked or recovered.
        if let Err(newer @ StoreError::NewerFormat { .. }) = peek::rooms(dir) {
            return Err(newer.into());
        }
        let open = Open::lasting(dir)?;
        let rooms = rooms::all(&open.database)?.into_iter().map(|room| (room.id.clone(), room)).collect();
        Ok(Self { room_quota, state: Mutex::new(State { backing: Backing::Open(open), rooms }) })
    }

    /// A store that ends with the host. It touches no file until it is given an artifact.
    pub(crate) fn ephemeral(room_quota: u64) -> Self {
        Self { room_quota, state: Mutex::new(State { backing: Backing::Unused, rooms: HashMap::new() }) }
    }

    /// The rooms of a state directory that may be missing, read-only or owned by another process.
    pub(crate) fn peek_rooms(dir: &Path) -> Result<Vec<SavedRoom>> {
        Ok(peek::rooms(dir)?)
    }

    pub(crate) fn rooms(&self) -> Result<Vec<SavedRoom>> {
        self.if_used(|open| rooms::all(&open.database))
    }

    pub(crate) fn save_room(&self, room: &SavedRoom) -> Result<()> {
        self.state.lock().rooms.entry(room.id.clone()).or_insert_with(|| room.clone());
        self.if_used(|open| rooms::save(&open.database, room))
    }

    /// Forgets the room and its receipts, and frees the blobs that no other room owns.
    pub(crate) fn remove_room(&self, id: &str) -> Result<()> {
        let mut state = self.state.lock();
        if let Some(open) = state.backing.used()? {
            let owned = receipts::blobs_of(&open.database, id)?;
            rooms::remove(&open.database, id)?;
            owned.iter().for_each(|blob| open.free_if_unowned(blob));
        }
        state.rooms.remove(id);
        Ok(())
    }

    /// Gives up the state directory, although handles to the store may live on.
    pub(crate) fn close(&self) {
        self.state.lock().backing = Backing::Closed;
    }

    /// Runs `work` under the lock. A store that was never used has nothing to say to it.
    fn if_used<T: Default>(&self, work: impl FnOnce(&Open) -> Result<T, StoreError>) -> Result<T> {
        Ok(self.state.lock().backing.used()?.map(work).transpose()?.unwrap_or_default())
    }
}

impl Backing {
    fn used(&self) -> Result<Option<&Open>, StoreError> {
        match self {
            Self::Unused => Ok(None),
            Self::Open(open) => Ok(Some(open)),
            Self::Closed => Err(StoreError::Closed),
        }
    }

    fn opened(&mut self) -> Result<&Open, StoreError> {
        if matches!(self, Self::Unused) {
            *self = Self::Open(Open::temporary()?);
        }
        self.used()?.ok_or(StoreError::Closed)
    }
}

impl Open {
    fn lasting(dir: &Path) -> Result<Self, StoreError> {
        let directory = Directory::own(dir)?;
        let database = database::open(directory.path())?;
        let blobs = Blobs::open(directory.path())?;
        blobs.sweep(&receipts::all_blobs(&database)?);
        Ok(Self { database, blobs, _directory: directory })
    }

    fn temporary() -> Result<Self, StoreError> {
        let directory = Directory::temporary()?;
        Ok(Self {
            database: database::in_memory()?,
            blobs: Blobs::open(directory.path())?,
            _directory: directory,
        })
    }

    /// If this fails the blob stays until the next sweep, which harms nothing.
    fn free_if_unowned(&self, blob: &blobs::BlobId) {
        if matches!(receipts::is_owned(&self.database, blob), Ok(false)) {
            self.blobs.remove(blob);
        }
    }
}

fn sha256(bytes: &[u8]) -> String {
    crate::text::hex(&<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

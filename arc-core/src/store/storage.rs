//! An open database with its blobs.

use std::fs::{self, Metadata};
use std::path::Path;

use rusqlite::Connection;

use super::blobs::Blobs;
use super::directory::Directory;
use super::error::StoreError;
use super::media::BlobId;
use super::receipts::{self, Receipts};
use super::{database, layout};
use crate::platform::files;

#[derive(Debug)]
pub(super) struct Storage {
    pub database: Connection,
    pub blobs: Blobs,
    /// The file that `database` has open, unless that is in memory.
    file: Option<Metadata>,
    /// Last, so that the lock outlives the connection.
    pub directory: Directory,
}

impl Storage {
    pub(super) fn lasting(dir: &Path) -> Result<Self, StoreError> {
        let directory = Directory::own(dir)?;
        let database = database::open(directory.path())?;
        let file =
            fs::metadata(directory.path().join(layout::DATABASE)).map_err(StoreError::io("read", dir))?;
        let blobs = Blobs::open(directory.path())?;
        blobs.sweep(&receipts::all_blobs(&database)?);
        Ok(Self { database, blobs, file: Some(file), directory })
    }

    pub(super) fn temporary() -> Result<Self, StoreError> {
        let directory = Directory::temporary()?;
        Ok(Self {
            database: database::in_memory()?,
            blobs: Blobs::open(directory.path())?,
            file: None,
            directory,
        })
    }

    /// SQLite goes on reading a file that has been deleted, and would vouch for receipts that are gone.
    pub(super) fn ensure_in_place(&self) -> Result<(), StoreError> {
        let (Some(opened), dir) = (&self.file, self.directory.path()) else { return Ok(()) };
        match fs::metadata(dir.join(layout::DATABASE)) {
            Ok(found) if found.len() > 0 && files::is_same_file(opened, &found) => Ok(()),
            Ok(found) if found.len() > 0 => Err(StoreError::Replaced(dir.to_owned())),
            _ => Err(StoreError::Lost(dir.to_owned())),
        }
    }

    pub(super) fn receipts(&self) -> Receipts<'_> {
        Receipts { database: &self.database, blobs: &self.blobs }
    }

    /// If this fails the blob stays until the next sweep, which harms nothing.
    pub(super) fn free_if_unowned(&self, blob: &BlobId) {
        if matches!(receipts::is_owned(&self.database, blob), Ok(false)) {
            self.blobs.remove(blob);
        }
    }
}

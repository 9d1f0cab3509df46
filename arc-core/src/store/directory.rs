//! Owning a state directory: making it, keeping it private, and locking it.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::TempDir;

use super::error::StoreError;
use super::layout;
use crate::platform::{files, private};

#[derive(Debug)]
pub(super) enum Directory {
    Owned { path: PathBuf, _lock: Connection },
    Temporary(TempDir),
}

impl Directory {
    pub(super) fn own(dir: &Path) -> Result<Self, StoreError> {
        make_folder(dir)?;
        let path = dir.canonicalize().map_err(StoreError::io("find", dir))?;
        let lock = lock(&path).map_err(|error| match error.database_code() {
            Some(ErrorCode::DatabaseBusy) => StoreError::Locked(path.clone()),
            _ => error,
        })?;
        // A folder that also holds other things, such as /tmp, is not ours to close. What Arc puts
        // in it is private all the same.
        if holds_only_state(&path)
            && let Err(error) = private::close_folder(&path)
        {
            tracing::warn!(%error, "the state directory stays open to other users");
        }
        Ok(Self::Owned { path, _lock: lock })
    }

    pub(super) fn temporary() -> Result<Self, StoreError> {
        temporary_folder().map(Self::Temporary)
    }

    pub(super) fn is_lock(&self, file: &Metadata) -> bool {
        fs::metadata(self.path().join(layout::LOCK)).is_ok_and(|lock| files::is_same_file(&lock, file))
    }

    /// Absolute.
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Owned { path, .. } => path,
            Self::Temporary(dir) => dir.path(),
        }
    }
}

/// An open write transaction on an empty database, which is never committed.
///
/// `flock` would live on in a forked child after the host was killed. A POSIX lock does not, but
/// cannot keep out a second host in the same process, unless it is taken through SQLite.
fn lock(dir: &Path) -> Result<Connection, StoreError> {
    let path = dir.join(layout::LOCK);
    make_file(&path)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let lock = Connection::open_with_flags(&path, flags)?;
    // Has SQLite take the file for empty, whatever has been written to it.
    lock.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    lock.busy_timeout(Duration::ZERO)?;
    lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")?;
    Ok(lock)
}

fn holds_only_state(dir: &Path) -> bool {
    let is_own = |entry: fs::DirEntry| entry.file_name().to_str().is_some_and(layout::is_own);
    fs::read_dir(dir).is_ok_and(|entries| entries.flatten().all(is_own))
}

pub(super) fn temporary_folder() -> Result<TempDir, StoreError> {
    private::temporary_folder().map_err(StoreError::io("make a folder in", &std::env::temp_dir()))
}

pub(super) fn make_folder(path: &Path) -> Result<(), StoreError> {
    private::make_folder(path).map_err(StoreError::io("make the folder", path))
}

pub(super) fn make_file(path: &Path) -> Result<(), StoreError> {
    private::make_file(path).map_err(StoreError::io("make", path))
}

/// Makes the names in a folder durable.
pub(super) fn sync(folder: &Path) -> Result<(), StoreError> {
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(StoreError::io("sync", folder))
}

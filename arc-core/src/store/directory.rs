//! Owning a state directory: making it, keeping it private, and locking it.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};
use tempfile::TempDir;

use super::{StoreError, blobs, database};

/// Hidden, so that no room whose folder holds the state directory opens it.
const LOCK: &str = ".lock";
const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;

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
            && let Err(error) = fs::set_permissions(&path, Permissions::from_mode(PRIVATE_FOLDER))
        {
            tracing::warn!(%error, "the state directory stays open to other users");
        }
        Ok(Self::Owned { path, _lock: lock })
    }

    pub(super) fn temporary() -> Result<Self, StoreError> {
        temporary_folder().map(Self::Temporary)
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
    let path = dir.join(LOCK);
    make_file(&path)?;
    let lock = Connection::open_with_flags(&path, database::READ_WRITE)?;
    lock.busy_timeout(Duration::ZERO)?;
    lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")?;
    Ok(lock)
}

fn holds_only_state(dir: &Path) -> bool {
    let is_state = |name: &str| {
        [LOCK, blobs::FOLDER].contains(&name)
            || name.starts_with(database::FILE)
            || name.starts_with("daemon.")
    };
    fs::read_dir(dir)
        .is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name().to_str().is_some_and(is_state)))
}

pub(super) fn temporary_folder() -> Result<TempDir, StoreError> {
    (tempfile::Builder::new().prefix("arc-").permissions(Permissions::from_mode(PRIVATE_FOLDER)).tempdir())
        .map_err(StoreError::io("make a folder in", &std::env::temp_dir()))
}

pub(super) fn make_folder(path: &Path) -> Result<(), StoreError> {
    let made = DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(path);
    made.map_err(StoreError::io("make the folder", path))
}

/// Makes a private, empty file. One that exists is not opened: closing it would drop this
/// process's locks on it.
pub(super) fn make_file(path: &Path) -> Result<(), StoreError> {
    match File::options().write(true).create_new(true).mode(PRIVATE_FILE).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(StoreError::io("make", path)(error))
        }
        _ => Ok(()),
    }
}

/// Makes the names in a folder durable.
pub(super) fn sync(folder: &Path) -> Result<(), StoreError> {
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(StoreError::io("sync", folder))
}

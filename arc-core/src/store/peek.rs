//! Reading the rooms of a state directory without owning it or changing anything in it.

use std::path::Path;
use std::{fs, io};

use rusqlite::{Connection, ffi};

use super::error::StoreError;
use super::rooms::{self, SavedRoom};
use super::{database, directory, layout};

/// A try is only lost to an owner that starts to recover the database at that very moment.
const TRIES: usize = 3;

/// Only a directory that has never held state counts as having no rooms. Any other trouble is an error,
/// because the defaults would drop a room's `deny`.
pub(super) fn rooms(dir: &Path) -> Result<Vec<SavedRoom>, StoreError> {
    let has_held_state = database::has_held_state(dir);
    match saved_rooms(dir)? {
        None if has_held_state => Err(StoreError::Lost(dir.to_owned())),
        rooms => Ok(rooms.unwrap_or_default()),
    }
}

/// `None` if the database is missing or has no tables.
fn saved_rooms(dir: &Path) -> Result<Option<Vec<SavedRoom>>, StoreError> {
    let file = dir.join(layout::DATABASE);
    match fs::metadata(&file) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        // SQLite deletes a journal that it finds beside an empty database.
        Ok(empty) if empty.is_file() && empty.len() == 0 => return Ok(None),
        found => found.map_err(StoreError::io("read", &file))?,
    };
    for _ in 0..TRIES {
        match read(&database::read_only(dir)?, dir) {
            Err(error) if needs_rollback(&error) => {}
            outcome => return outcome,
        }
        if let Some(copy) = copy_with_journal(dir) {
            return read(&database::connect(copy.path(), database::READ_WRITE)?, dir);
        }
    }
    Err(StoreError::Interrupted(dir.to_owned()))
}

fn read(database: &Connection, dir: &Path) -> Result<Option<Vec<SavedRoom>>, StoreError> {
    let snapshot = database.unchecked_transaction()?;
    (database::format(&snapshot, dir)? > 0).then(|| rooms::all(&snapshot)).transpose()
}

/// Whether the owner was killed in the middle of a commit.
fn needs_rollback(error: &StoreError) -> bool {
    matches!(error, StoreError::Database(rusqlite::Error::SqliteFailure(failure, _))
        if failure.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK)
}

/// A copy that SQLite may roll back. The two files belong together if the journal has not changed.
fn copy_with_journal(dir: &Path) -> Option<tempfile::TempDir> {
    let journal = || fs::read(dir.join(layout::JOURNAL)).ok();
    let (copy, before) = (directory::temporary_folder().ok()?, journal()?);
    let mut target = fs::File::create(copy.path().join(layout::DATABASE)).ok()?;
    io::copy(&mut fs::File::open(dir.join(layout::DATABASE)).ok()?, &mut target).ok()?;
    fs::write(copy.path().join(layout::JOURNAL), &before).ok()?;
    (journal()? == before).then_some(copy)
}

//! Opening the database, and bringing it up to this version's format.
//!
//! It uses a rollback journal, since a reader of a write-ahead log has to create files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::directory;
use super::error::StoreError;
use super::layout::{BLOBS, DATABASE, JOURNAL};

/// Entry `n` turns format `n` into format `n + 1`. Add to the end, and never edit what was released.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql"), include_str!("format-2.sql")];
const FORMAT: i64 = MIGRATIONS.len() as i64;

pub(super) const READ_WRITE: OpenFlags =
    OpenFlags::SQLITE_OPEN_READ_WRITE.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);
const READ_ONLY: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);
const BUSY_DEADLINE: Duration = Duration::from_secs(10);
const JOURNAL_RESERVE: u64 = 256 << 10;

/// For the directory's owner.
pub(super) fn open(dir: &Path) -> Result<Connection, StoreError> {
    let has_held_state = has_held_state(dir);
    directory::make_file(&dir.join(DATABASE))?;
    let mut database = connect(dir, READ_WRITE)?;
    let found = format(&database, dir)?;
    if found == 0 && has_held_state {
        return Err(StoreError::Lost(dir.to_owned()));
    }
    // On macOS a plain sync leaves the data in the drive's cache.
    database
        .execute_batch("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    prepare(&mut database, found)?;
    if let Err(error) = reserve_journal(dir) {
        tracing::debug!(%error, "no space is set aside for the journal");
    }
    Ok(database)
}

/// Whether there is something that an owner makes only after the tables. Ask before reading the
/// database, which a first owner may be creating at this moment.
pub(super) fn has_held_state(dir: &Path) -> bool {
    dir.join(BLOBS).is_dir()
        || dir.join(JOURNAL).metadata().is_ok_and(|journal| journal.len() >= JOURNAL_RESERVE)
}

/// Reads every page, to find damage that no query has met yet.
pub(super) fn check(database: &Connection) -> Result<(), StoreError> {
    let verdict: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(StoreError::Damaged(verdict)) }
}

pub(super) fn in_memory() -> Result<Connection, StoreError> {
    let mut database = Connection::open_in_memory()?;
    prepare(&mut database, 0)?;
    Ok(database)
}

pub(super) fn read_only(dir: &Path) -> Result<Connection, StoreError> {
    connect(dir, READ_ONLY)
}

pub(super) fn connect(dir: &Path, flags: OpenFlags) -> Result<Connection, StoreError> {
    // SQLite would take a relative path that starts with `file:` for a URI.
    let path = std::path::absolute(dir.join(DATABASE)).map_err(StoreError::io("find", dir))?;
    let database = Connection::open_with_flags(path, flags)?;
    database.busy_timeout(BUSY_DEADLINE)?;
    Ok(database)
}

/// The database's format, which is 0 until its tables exist. A newer one is refused.
pub(super) fn format(database: &Connection, dir: &Path) -> Result<usize, StoreError> {
    let found = database.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    let known = usize::try_from(found).ok().filter(|_| found <= FORMAT);
    known.ok_or_else(|| StoreError::NewerFormat { dir: dir.to_owned(), found, known: FORMAT })
}

fn prepare(database: &mut Connection, found: usize) -> rusqlite::Result<()> {
    database.execute_batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")?;
    if found < MIGRATIONS.len() {
        let upgrade = database.transaction()?;
        MIGRATIONS.iter().skip(found).try_for_each(|step| upgrade.execute_batch(step))?;
        upgrade.pragma_update(None, "user_version", FORMAT)?;
        upgrade.commit()?;
    }
    Ok(())
}

/// Deleting a row needs journal space, and a full disk is when the operator wants to delete.
/// The journal is kept between transactions, and SQLite ignores the zeros at its end.
fn reserve_journal(dir: &Path) -> Result<(), StoreError> {
    let path = dir.join(JOURNAL);
    directory::make_file(&path)?;
    let pad = || {
        let mut journal = File::options().append(true).open(&path)?;
        let missing = JOURNAL_RESERVE.saturating_sub(journal.metadata()?.len());
        io::copy(&mut io::repeat(0).take(missing), &mut journal)
    };
    pad().map(drop).map_err(StoreError::io("write", &path))
}

//! The table of rooms.

use std::path::PathBuf;

use rusqlite::{Connection, Row};

use super::error::StoreError;
use crate::platform::files;

/// A room as it is saved. The store does not look inside `settings`, which is JSON.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SavedRoom {
    pub id: String,
    pub folder: PathBuf,
    pub settings: String,
}

pub(super) fn all(database: &Connection) -> Result<Vec<SavedRoom>, StoreError> {
    let room = |row: &Row| {
        Ok(SavedRoom { id: row.get(0)?, folder: files::path_from_bytes(row.get(1)?), settings: row.get(2)? })
    };
    let mut query = database.prepare("SELECT id, folder, settings FROM rooms")?;
    Ok(query.query_map([], room)?.collect::<Result<_, _>>()?)
}

pub(super) fn save(database: &Connection, room: &SavedRoom) -> Result<(), StoreError> {
    insert(database, room, "UPDATE SET folder = excluded.folder, settings = excluded.settings")
}

pub(super) fn save_if_absent(database: &Connection, room: &SavedRoom) -> Result<(), StoreError> {
    insert(database, room, "NOTHING")
}

fn insert(database: &Connection, room: &SavedRoom, on_conflict: &str) -> Result<(), StoreError> {
    let sql = format!("INSERT INTO rooms VALUES (?, ?, ?) ON CONFLICT (id) DO {on_conflict}");
    database.execute(&sql, (&room.id, room.folder.as_os_str().as_encoded_bytes(), &room.settings))?;
    Ok(())
}

/// Its receipts go with it.
pub(super) fn remove(database: &Connection, id: &str) -> Result<(), StoreError> {
    database.execute("DELETE FROM rooms WHERE id = ?", [id])?;
    Ok(())
}

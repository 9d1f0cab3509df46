//! The tables of flows and of their runs. The store does not look inside either's JSON.

use std::collections::HashSet;

use rusqlite::{Connection, OptionalExtension, Params};

use super::error::StoreError;
use super::handle::{Inner, Store};
use super::media::BlobId;
use super::rooms;
use super::storage::Storage;
use crate::error::Result;

const MAX_FLOWS_IN_ROOM: u32 = 1000;
const KEPT_RUNS: u32 = 20;
/// However old: the next run is compared with the last, and a report shows that beside the one before.
const KEPT_PASSING_RUNS: u32 = 2;

/// A run that has ended, and has yet to be saved.
#[derive(Debug)]
pub(crate) struct EndedRun {
    pub run_id: String,
    pub name: String,
    pub passed: bool,
    pub json: String,
    pub artifact_ids: Vec<String>,
}

impl Store {
    /// Saves a flow in place of any other of its name. Returns whether there was one.
    pub(crate) fn save_flow(&self, room: &str, name: &str, json: &str) -> Result<bool> {
        self.add_to_flow(
            room,
            name,
            || Ok(()),
            |open| {
                let write = open.database.unchecked_transaction()?;
                let replaced =
                    write.execute("DELETE FROM flows WHERE room_id = ? AND name = ?", [room, name])?;
                write.execute("INSERT INTO flows VALUES (?, ?, ?)", [room, name, json])?;
                Ok(write.commit().map(|()| replaced > 0)?)
            },
        )
    }

    pub(crate) fn flow(&self, room: &str, name: &str) -> Result<Option<String>> {
        self.text("SELECT flow FROM flows WHERE room_id = ? AND name = ?", [room, name])
    }

    /// The names that have a flow or a run, in order, each with whether it has a flow.
    pub(crate) fn flow_names(&self, room: &str) -> Result<Vec<(String, bool)>> {
        self.if_used(|open| names(&open.database, room))
    }

    /// Forgets a flow, its runs and their screenshots, whose ids it returns. `None` if there was nothing.
    pub(crate) fn remove_flow(&self, room: &str, name: &str) -> Result<Option<Vec<String>>> {
        self.if_used(|open| {
            let write = open.database.unchecked_transaction()?;
            let flows = write.execute("DELETE FROM flows WHERE room_id = ? AND name = ?", [room, name])?;
            let sql = "DELETE FROM runs WHERE room_id = ? AND name = ? RETURNING run_id";
            let runs = column(&write, sql, [room, name])?;
            let removed = commit_without_screenshots(open, write, &runs)?;
            Ok((flows + runs.len() > 0).then_some(removed))
        })
    }

    /// Saves a whole run and prunes the flow's old ones, in one transaction. Returns the ids of the
    /// screenshots that went with those. `wanted` is asked under the lock, just before.
    pub(crate) fn save_run(
        &self,
        room: &str,
        run: &EndedRun,
        wanted: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<String>> {
        let EndedRun { run_id, name, passed, json, artifact_ids } = run;
        self.add_to_flow(room, name, wanted, |open| {
            let write = open.database.unchecked_transaction()?;
            write.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", (run_id, room, name, passed, json))?;
            for id in artifact_ids {
                write.execute("UPDATE receipts SET run_id = ? WHERE artifact_id = ?", [run_id, id])?;
            }
            let own = "FROM runs WHERE room_id = ?1 AND name = ?2";
            let prune = format!(
                "DELETE {own}
                 AND position NOT IN (SELECT position {own} ORDER BY position DESC LIMIT {KEPT_RUNS})
                 AND position NOT IN (SELECT position {own} AND passed ORDER BY position DESC LIMIT {KEPT_PASSING_RUNS})
                 RETURNING run_id"
            );
            let pruned = column(&write, &prune, [room, name])?;
            commit_without_screenshots(open, write, &pruned)
        })
    }

    /// Up to `most` of a flow's runs, newest first.
    pub(crate) fn runs(&self, room: &str, name: &str, most: u32) -> Result<Vec<String>> {
        let sql = "SELECT run FROM runs WHERE room_id = ? AND name = ? ORDER BY position DESC LIMIT ?";
        self.if_used(|open| column(&open.database, sql, (room, name, most)))
    }

    pub(crate) fn last_passing_run(&self, room: &str, name: &str) -> Result<Option<String>> {
        let sql =
            "SELECT run FROM runs WHERE room_id = ? AND name = ? AND passed ORDER BY position DESC LIMIT 1";
        self.text(sql, [room, name])
    }

    /// The ids of the artifacts that belong to runs.
    pub(crate) fn screenshots_of_runs(&self, room: &str) -> Result<HashSet<String>> {
        let sql = "SELECT artifact_id FROM receipts WHERE room_id = ? AND run_id IS NOT NULL";
        Ok(self.if_used(|open| column(&open.database, sql, [room]))?.into_iter().collect())
    }

    fn text(&self, sql: &str, values: [&str; 2]) -> Result<Option<String>> {
        self.if_used(|open| Ok(open.database.query_row(sql, values, |row| row.get(0)).optional()?))
    }

    /// Runs `write` under the lock, once the room has a row and space for this name.
    fn add_to_flow<T>(
        &self,
        room: &str,
        name: &str,
        wanted: impl FnOnce() -> Result<()>,
        write: impl FnOnce(&Storage) -> Result<T, StoreError>,
    ) -> Result<T> {
        let mut inner = self.inner.lock();
        wanted()?;
        let Inner { backing, rooms } = &mut *inner;
        let (open, room) = (backing.opened()?, rooms.get(room).ok_or(StoreError::Closed)?);
        let known = names(&open.database, &room.id)?;
        if known.len() >= MAX_FLOWS_IN_ROOM as usize && known.iter().all(|(other, _)| other != name) {
            return Err(StoreError::TooManyFlows(MAX_FLOWS_IN_ROOM).into());
        }
        rooms::save_if_absent(&open.database, room)?;
        Ok(write(open)?)
    }
}

fn names(database: &Connection, room: &str) -> Result<Vec<(String, bool)>, StoreError> {
    let sql = "SELECT name, max(saved) FROM (SELECT name, 1 AS saved FROM flows WHERE room_id = ?1
               UNION ALL SELECT DISTINCT name, 0 FROM runs WHERE room_id = ?1) GROUP BY name ORDER BY name";
    Ok(database.prepare(sql)?.query_map([room], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

fn column(database: &Connection, sql: &str, values: impl Params) -> Result<Vec<String>, StoreError> {
    Ok(database.prepare(sql)?.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Removes the receipts of runs that `write` has deleted, commits it, and frees their blobs.
fn commit_without_screenshots(
    open: &Storage,
    write: rusqlite::Transaction<'_>,
    runs: &[String],
) -> Result<Vec<String>, StoreError> {
    let (mut ids, mut blobs) = (Vec::new(), Vec::new());
    for run_id in runs {
        let mut delete = write
            .prepare("DELETE FROM receipts WHERE run_id = ? RETURNING artifact_id, sha256, media_type")?;
        for row in delete.query_map([run_id], |row| row.try_into())? {
            let (id, sha256, media_type) = row?;
            ids.push(id);
            blobs.push(BlobId { sha256, media_type });
        }
    }
    let _in_doubt = (!blobs.is_empty()).then(|| open.blobs.mark_in_doubt(&blobs));
    write.commit()?;
    blobs.iter().for_each(|blob| open.free_if_unowned(blob));
    Ok(ids)
}

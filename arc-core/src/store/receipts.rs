//! Receipts and their table. Whatever finds one takes the room that asks.

use std::path::{Path, PathBuf};

use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::{Deserialize, Serialize, Serializer};

use super::blobs::{self, Blobs};
use super::error::StoreError;
use super::media::{BlobId, sha256};
use crate::conditions::{Conditions, Viewport};
use crate::error::{Code, Error};

/// The record of an image that a room keeps as evidence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// Names the artifact in its room, and nowhere else.
    pub artifact_id: String,
    /// The SHA-256 of the bytes, in hexadecimal, as Arc computed it.
    pub sha256: String,
    /// `image/png`, `image/jpeg`, `image/gif` or `image/webp`.
    pub media_type: String,
    /// The size of the file.
    pub bytes: u64,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// What the agent says that the image shows.
    pub alt: String,
    /// The agent's longer account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The absolute path of the file, which other artifacts may share. Do not change it.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// When it was saved, in RFC 3339.
    pub created_at: String,
    /// Whether this call repeated a `request_id`, and so saved nothing.
    pub replayed: bool,
    /// Its entry in the room's timeline.
    pub message_id: String,
    /// The name of the agent that saved it.
    pub agent: String,
    /// For a screenshot, the page that it was taken of. In JSON its fields are the receipt's own.
    #[serde(flatten)]
    pub page: Option<CapturedPage>,
}

/// What Arc itself saw of a page when it took a screenshot.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CapturedPage {
    /// The page's address.
    pub url: String,
    /// The page's title.
    pub title: String,
    /// How many errors the page had logged or thrown.
    pub console_errors: usize,
    /// How many of its requests had been blocked for leaving loopback.
    pub blocked_requests: usize,
    /// Whether the page was wider than the viewport.
    pub overflows_horizontally: bool,
    /// Set when the page was too tall for one image: how many pixels from its top the image ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_at: Option<u32>,
    /// Set when the image is of an element that is partly cut off: how much of it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visible_percent: Option<u8>,
    /// Set when a part of the page or the element scrolls on its own: how many of its pixels are out of view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scrolled_out: Option<u32>,
    /// The size of the window's content. Like the counts and conditions below, it is absent on an old receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// The conditions and mocks that were in force, which are empty for a page that was not staged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,
    /// The names of conditions that were lifted after the page had loaded, and may still show in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lifted_conditions: Vec<String>,
    /// How many of its requests had failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_requests: Option<usize>,
    /// How many of its requests a mock had answered or delayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mocked_requests: Option<usize>,
}

/// A way to name one of a room's receipts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Key<'a> {
    Artifact(&'a str),
    Message(&'a str),
}

/// A caller's `request_id`, and a digest of the arguments that came with it.
#[derive(Debug)]
pub(crate) struct RequestKey {
    pub(super) id: String,
    pub(super) fingerprint: String,
}

impl RequestKey {
    /// The JSON of `arguments` is part of the format: change it, and saved requests conflict.
    pub(crate) fn new(id: &str, arguments: &serde_json::Value) -> Self {
        Self { id: id.to_owned(), fingerprint: sha256(arguments.to_string().as_bytes()) }
    }
}

impl Receipt {
    /// Reads the image, which blocks. Fails with `storage` unless it still has the receipt's SHA-256.
    ///
    /// Use this and not `path` for an image that you pass on.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        blobs::read_checked(&self.path, &self.sha256).map_err(|problem| {
            Error::new(Code::Storage, format!("the file of artifact {} is {problem}", self.artifact_id))
                .with_hint("save the same image again to repair it, or remove the artifact")
        })
    }

    pub(super) fn blob(&self) -> BlobId {
        BlobId { sha256: self.sha256.clone(), media_type: self.media_type.clone() }
    }
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// Finds receipts, each with the path of its blob.
pub(super) struct Receipts<'a> {
    pub database: &'a Connection,
    pub blobs: &'a Blobs,
}

impl Receipts<'_> {
    pub(super) fn find(&self, room: &str, key: Key) -> Result<Option<Receipt>, StoreError> {
        let (sql, id) = match key {
            Key::Artifact(id) => ("SELECT * FROM receipts WHERE room_id = ? AND artifact_id = ?", id),
            Key::Message(id) => ("SELECT * FROM receipts WHERE room_id = ? AND message_id = ?", id),
        };
        Ok(self.database.query_row(sql, [room, id], |row| self.receipt(row)).optional()?)
    }

    /// The receipt that an earlier call with this request's id was given.
    pub(super) fn replay(&self, room: &str, request: &RequestKey) -> Result<Option<Receipt>, StoreError> {
        let sql = "SELECT * FROM receipts WHERE room_id = ? AND request_id = ?";
        let read = |row: &Row| Ok((self.receipt(row)?, row.get::<_, String>("fingerprint")?));
        match self.database.query_row(sql, [room, &request.id], read).optional()? {
            Some((first, fingerprint)) if fingerprint == request.fingerprint => {
                Ok(Some(Receipt { replayed: true, ..first }))
            }
            Some((first, _)) => Err(StoreError::Conflict(first.artifact_id)),
            None => Ok(None),
        }
    }

    /// Receipts from before a position, newest first, each with its own.
    pub(super) fn newest(
        &self,
        room: &str,
        before: i64,
        most: u32,
    ) -> Result<Vec<(i64, Receipt)>, StoreError> {
        let sql = "SELECT * FROM receipts WHERE room_id = ? AND position < ? ORDER BY position DESC LIMIT ?";
        let read = |row: &Row| Ok((row.get("position")?, self.receipt(row)?));
        Ok(self.database.prepare(sql)?.query_map((room, before, most), read)?.collect::<Result<_, _>>()?)
    }

    fn receipt(&self, row: &Row) -> rusqlite::Result<Receipt> {
        let blob = blob(row)?;
        Ok(Receipt {
            artifact_id: row.get("artifact_id")?,
            path: self.blobs.path(&blob),
            sha256: blob.sha256,
            media_type: blob.media_type,
            bytes: row.get::<_, u32>("bytes")?.into(),
            width: row.get("width")?,
            height: row.get("height")?,
            alt: row.get("alt")?,
            description: row.get("description")?,
            created_at: row.get("created_at")?,
            replayed: false,
            message_id: row.get("message_id")?,
            agent: row.get("agent")?,
            page: page(row)?,
        })
    }
}

pub(super) fn insert(
    database: &Connection,
    room: &str,
    receipt: &Receipt,
    request: Option<&RequestKey>,
) -> Result<(), StoreError> {
    database.execute(
        "INSERT INTO receipts (room_id, position, artifact_id, sha256, media_type, bytes, width, height, alt,
                               description, agent, created_at, message_id, page, request_id, fingerprint)
         VALUES (?1, (SELECT ifnull(max(position), 0) + 1 FROM receipts WHERE room_id = ?1),
                 ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            room,
            receipt.artifact_id,
            receipt.sha256,
            receipt.media_type,
            receipt.bytes.cast_signed(),
            receipt.width,
            receipt.height,
            receipt.alt,
            receipt.description,
            receipt.agent,
            receipt.created_at,
            receipt.message_id,
            receipt.page.as_ref().map(|page| serde_json::json!(page).to_string()),
            request.map(|request| &request.id),
            request.map(|request| &request.fingerprint),
        ],
    )?;
    Ok(())
}

pub(super) fn remove(database: &Connection, room: &str, artifact_id: &str) -> Result<(), StoreError> {
    database.execute("DELETE FROM receipts WHERE room_id = ? AND artifact_id = ?", [room, artifact_id])?;
    Ok(())
}

/// How many receipts the room has, and their bytes. A shared blob counts for each of them, so the
/// answer says nothing about other rooms.
pub(super) fn usage(database: &Connection, room: &str) -> Result<(u64, u64), StoreError> {
    let sql = "SELECT count(*), ifnull(sum(bytes), 0) FROM receipts WHERE room_id = ?";
    let (count, bytes): (i64, i64) = database.query_row(sql, [room], |row| row.try_into())?;
    Ok((count.unsigned_abs(), bytes.unsigned_abs()))
}

pub(super) fn is_owned(database: &Connection, blob: &BlobId) -> Result<bool, StoreError> {
    Ok(database.prepare("SELECT 1 FROM receipts WHERE sha256 = ?")?.exists([&blob.sha256])?)
}

pub(super) fn all_blobs(database: &Connection) -> Result<Vec<BlobId>, StoreError> {
    distinct_blobs(database, "SELECT DISTINCT sha256, media_type FROM receipts", [])
}

pub(super) fn blobs_of(database: &Connection, room: &str) -> Result<Vec<BlobId>, StoreError> {
    distinct_blobs(database, "SELECT DISTINCT sha256, media_type FROM receipts WHERE room_id = ?", [room])
}

fn distinct_blobs(database: &Connection, sql: &str, values: impl Params) -> Result<Vec<BlobId>, StoreError> {
    Ok(database.prepare(sql)?.query_map(values, blob)?.collect::<Result<_, _>>()?)
}

fn blob(row: &Row) -> rusqlite::Result<BlobId> {
    Ok(BlobId { sha256: row.get("sha256")?, media_type: row.get("media_type")? })
}

fn page(row: &Row) -> rusqlite::Result<Option<CapturedPage>> {
    let json = row.get::<_, Option<String>>("page")?;
    let page = json.map(|json| serde_json::from_str(&json)).transpose();
    page.map_err(|error| FromSqlError::Other(error.into()).into())
}

impl CapturedPage {
    /// What of the page its image does not show, in words.
    pub(crate) fn omissions(&self) -> impl Iterator<Item = String> {
        let omissions = [
            self.overflows_horizontally.then(|| "overflows horizontally".to_owned()),
            self.cut_at.map(|pixels| format!("too tall, so cut at {pixels} px")),
            self.visible_percent.map(|percent| format!("only {percent}% of the element shows")),
            self.scrolled_out.map(|pixels| format!("leaves out {pixels} px of a part that scrolls")),
        ];
        omissions.into_iter().flatten()
    }
}

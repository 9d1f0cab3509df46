//! Saving, finding, removing and verifying a room's artifacts.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::blobs::{self, DamageKind};
use super::error::StoreError;
use super::handle::{Inner, Store};
use super::media::Image;
use super::receipts::{self, CapturedPage, Key, Receipt, RequestKey};
use super::storage::Storage;
use super::{database, rooms};
use crate::error::{Code, Error, Remedy, Result};
use crate::{event, text};

/// The quota alone would let tiny images grow the database without end.
const MAX_RECEIPTS_IN_ROOM: u64 = 100_000;

/// An artifact that has yet to be saved.
#[derive(Debug)]
pub(crate) struct Draft {
    pub image: Image,
    pub alt: String,
    pub description: Option<String>,
    pub agent: String,
    pub message_id: String,
    pub page: Option<CapturedPage>,
    pub request: Option<RequestKey>,
}

/// What [`Room::verify_artifacts`](crate::Room::verify_artifacts) found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verification {
    /// How many artifacts were compared with their receipts.
    pub checked: usize,
    /// Those that no longer match, newest first.
    pub problems: Vec<Damage>,
}

/// An artifact whose file is not what its receipt says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Damage {
    /// The artifact's id.
    pub artifact_id: String,
    /// What is wrong.
    pub problem: DamageKind,
}

impl Store {
    /// Saves an artifact durably, or replays the one that its request has made.
    ///
    /// `wanted` is asked under the lock, just before the commit: the room may have been removed and
    /// made again while the image was being written.
    pub(crate) fn save(
        &self,
        room: &str,
        draft: &Draft,
        wanted: impl FnOnce() -> Result<()>,
    ) -> Result<Receipt> {
        let blobs = {
            let mut inner = self.inner.lock();
            let open = inner.backing.opened()?;
            if let Some(first) = self.admit(open, room, draft)? {
                return Ok(first);
            }
            open.blobs.clone()
        };
        let staged = blobs.stage(&draft.image);

        let mut inner = self.inner.lock();
        wanted()?;
        let Inner { backing, rooms } = &mut *inner;
        let (open, room) = (backing.opened()?, rooms.get(room).ok_or(StoreError::Closed)?);
        if let Some(first) = self.admit(open, &room.id, draft)? {
            return Ok(first);
        }
        let receipt = draft.receipt(open)?;
        let _in_doubt = open.blobs.mark_in_doubt([&draft.image.blob]);
        let commit = || {
            open.blobs.place(&draft.image, staged?)?;
            let transaction = open.database.unchecked_transaction()?;
            rooms::save_if_absent(&transaction, room)?;
            receipts::insert(&transaction, &room.id, &receipt, draft.request.as_ref())?;
            transaction.commit().map_err(StoreError::from)
        };
        commit().inspect_err(|_| open.free_if_unowned(&draft.image.blob))?;
        Ok(receipt)
    }

    /// The first receipt if the draft repeats a request. Otherwise checks that the room has space.
    fn admit(&self, open: &Storage, room: &str, draft: &Draft) -> Result<Option<Receipt>, StoreError> {
        if let Some(request) = &draft.request
            && let Some(first) = open.receipts().replay(room, request)?
        {
            return Ok(Some(first));
        }
        let ((count, held), adding) =
            (receipts::usage(&open.database, room)?, draft.image.bytes.len() as u64);
        if held.saturating_add(adding) > self.room_quota {
            Err(StoreError::OverQuota { held, adding, quota: self.room_quota })
        } else if count >= MAX_RECEIPTS_IN_ROOM {
            Err(StoreError::TooMany(count))
        } else {
            Ok(None)
        }
    }

    #[cfg(feature = "browser")]
    pub(crate) fn replay(&self, room: &str, request: &RequestKey) -> Result<Option<Receipt>> {
        self.if_used(|open| open.receipts().replay(room, request))
    }

    pub(crate) fn find(&self, room: &str, key: Key) -> Result<Option<Receipt>> {
        self.if_used(|open| open.receipts().find(room, key))
    }

    /// The same `not_found` whether the artifact is another room's or nobody's.
    pub(crate) fn receipt(&self, room: &str, artifact_id: &str) -> Result<Receipt> {
        self.find(room, Key::Artifact(artifact_id))?.ok_or_else(|| not_found(artifact_id))
    }

    /// Up to `most` receipts, newest first. Each comes with the position to go on from after it.
    pub(crate) fn newest(&self, room: &str, before: Option<i64>, most: u32) -> Result<Vec<(i64, Receipt)>> {
        self.if_used(|open| open.receipts().newest(room, before.unwrap_or(i64::MAX), most))
    }

    pub(crate) fn receipts(&self, room: &str) -> Result<Vec<Receipt>> {
        Ok(self.newest(room, None, u32::MAX)?.into_iter().map(|(_, receipt)| receipt).collect())
    }

    pub(crate) fn count(&self, room: &str) -> Result<usize> {
        self.if_used(|open| Ok(receipts::usage(&open.database, room)?.0 as usize))
    }

    /// Forgets the receipt, and frees its blob unless another receipt names it.
    pub(crate) fn remove(&self, room: &str, artifact_id: &str) -> Result<()> {
        let removed = self.if_used(|open| {
            let Some(receipt) = open.receipts().find(room, Key::Artifact(artifact_id))? else {
                return Ok(false);
            };
            let _in_doubt = open.blobs.mark_in_doubt([&receipt.blob()]);
            receipts::remove(&open.database, room, artifact_id)?;
            open.free_if_unowned(&receipt.blob());
            Ok(true)
        })?;
        if removed { Ok(()) } else { Err(not_found(artifact_id)) }
    }

    /// Hashes each of the room's blobs once, without holding the lock.
    pub(crate) fn verify(&self, room: &str) -> Result<Verification> {
        self.if_used(|open| database::check(&open.database))?;
        let receipts = self.receipts(room)?;
        let (checked, mut problems, mut verdicts) = (receipts.len(), Vec::new(), HashMap::new());
        for Receipt { artifact_id, sha256, path, .. } in receipts {
            let verdict =
                verdicts.entry(sha256).or_insert_with_key(|hash| blobs::read_checked(&path, hash).err());
            // One that was removed meanwhile is no problem.
            if let Some(problem) = *verdict
                && self.find(room, Key::Artifact(&artifact_id))?.is_some()
            {
                problems.push(Damage { artifact_id, problem });
            }
        }
        Ok(Verification { checked, problems })
    }
}

impl Draft {
    fn receipt(&self, open: &Storage) -> Result<Receipt> {
        let mut random = [0; 6];
        getrandom::fill(&mut random).map_err(Error::internal)?;
        let Image { bytes, blob, width, height } = &self.image;
        Ok(Receipt {
            artifact_id: format!("a{}", crate::text::hex(&random)),
            sha256: blob.sha256.clone(),
            media_type: blob.media_type.clone(),
            bytes: bytes.len() as u64,
            width: *width,
            height: *height,
            alt: self.alt.clone(),
            description: self.description.clone(),
            path: open.blobs.path(blob),
            created_at: event::now(),
            replayed: false,
            message_id: self.message_id.clone(),
            agent: self.agent.clone(),
            page: self.page.clone(),
        })
    }
}

fn not_found(artifact_id: &str) -> Error {
    Error::new(Code::NotFound, format!("this room has no artifact {}", text::inline(artifact_id, 80)))
        .with_remedy(Remedy::call("see the room's artifacts", "arc_artifact").with("action", "list"))
}

//! The operator's side of a room's evidence.

use std::sync::Arc;

use super::Room;
use crate::blocking;
use crate::error::Result;
use crate::event::{EventKind, TextFile};
use crate::room::{Access, RoomState};
use crate::store::{Receipt, Verification};
use crate::tools::read_text_file;

impl Room {
    /// The room's receipts, newest first.
    pub async fn artifacts(&self) -> Result<Vec<Receipt>> {
        self.on_disk(|room| room.services.store.receipts(&room.id)).await
    }

    /// The room's newest receipts, up to `most` of them, newest first. It reads no others.
    pub async fn newest_artifacts(&self, most: usize) -> Result<Vec<Receipt>> {
        let most = most.try_into().unwrap_or(u32::MAX);
        let newest = self.on_disk(move |room| room.services.store.newest(&room.id, None, most)).await?;
        Ok(newest.into_iter().map(|(_, receipt)| receipt).collect())
    }

    /// How many artifacts the room has.
    pub async fn artifact_count(&self) -> Result<usize> {
        self.on_disk(|room| room.services.store.count(&room.id)).await
    }

    /// The receipt of one of this room's artifacts, or `not_found`.
    pub async fn artifact(&self, id: &str) -> Result<Receipt> {
        let id = id.to_owned();
        self.on_disk(move |room| room.services.store.receipt(&room.id, &id)).await
    }

    /// An artifact's receipt and its bytes. Fails with `storage` if they no longer agree.
    pub async fn read_artifact(&self, id: &str) -> Result<(Receipt, Vec<u8>)> {
        let receipt = self.artifact(id).await?;
        self.on_disk(move |_| receipt.read().map(|bytes| (receipt, bytes))).await
    }

    /// Removes an artifact and frees its `request_id`. Its file goes when no artifact in any room shares it.
    pub async fn remove_artifact(&self, id: &str) -> Result<()> {
        let artifact_id = id.to_owned();
        self.on_disk(move |room| {
            room.services.store.remove(&room.id, &artifact_id)?;
            room.feed.announce(EventKind::ArtifactRemoved { artifact_id }, None);
            Ok(())
        })
        .await
    }

    /// Hashes the file of each of the room's artifacts, and reports those that are changed or missing.
    pub async fn verify_artifacts(&self) -> Result<Verification> {
        self.on_disk(|room| room.services.store.verify(&room.id)).await
    }

    /// A text file for the operator's interface, by the rules of a Safe room whatever this one's access:
    /// up to 2 MB of UTF-8, and no dotfile, denied file, link or file outside the work folder.
    /// A document may also be in any other encoding that agents can read.
    pub async fn text_file(&self, path: &str) -> Result<TextFile> {
        let path = path.to_owned();
        self.on_disk(move |room| read_text_file(room, Access::Safe, &path)).await
    }

    pub(super) async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&RoomState) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.state.ensure_open()?;
        let room = Arc::clone(&self.state);
        blocking::run(move || work(&room)).await
    }
}

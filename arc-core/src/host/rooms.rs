//! A host's rooms: finding, making, changing, saving and removing them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::sealing::Toolchains;
use crate::blocking;
use crate::error::{Code, Error, Remedy, Result};
use crate::event::EventKind;
use crate::platform::folder_id::FolderId;
use crate::room::{Access, Identity, Location, RoomState, Services, Settings};
use crate::text;
use crate::tools::registry::Registry;

pub(super) struct Rooms {
    pub services: Arc<Services>,
    pub tools: Arc<Registry>,
    closed: CancellationToken,
    by_id: Mutex<BTreeMap<String, Arc<RoomState>>>,
    /// Held while the operator's change is worked out and saved, so that the next one builds on it.
    updating: Arc<tokio::sync::Mutex<()>>,
    /// Held on a blocking thread by whatever saves a room. Looking a room up never waits for it.
    pub saving: Mutex<()>,
}

/// The JSON that is saved for a room.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    #[serde(flatten)]
    settings: Settings,
    #[serde(default)]
    identity: Identity,
}

impl fmt::Debug for Rooms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rooms").field("by_id", &self.by_id).finish_non_exhaustive()
    }
}

impl Rooms {
    pub(super) fn new(services: Services, tools: Registry, saved: Vec<(String, PathBuf, Record)>) -> Self {
        let services = Arc::new(services);
        let restore = |(id, path, Record { settings, identity }): (String, PathBuf, _)| {
            let location = Location { path: path.into(), identity };
            (id.clone(), Arc::new(RoomState::new(id, location, settings, Arc::clone(&services))))
        };
        let by_id = Mutex::new(saved.into_iter().map(restore).collect());
        Self {
            services,
            tools: tools.into(),
            closed: CancellationToken::new(),
            by_id,
            updating: Arc::default(),
            saving: Mutex::new(()),
        }
    }

    pub(super) fn all(&self) -> Vec<Arc<RoomState>> {
        self.by_id.lock().values().cloned().collect()
    }

    pub(super) fn by_id(&self, id: &str) -> Result<Arc<RoomState>> {
        self.ensure_open()?;
        self.by_id.lock().get(id).cloned().ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no room {}", text::inline(id, 80)))
                .with_hint("name the room by its folder")
                .with_remedy(Remedy::operator("list the rooms", "arc room list"))
        })
    }

    /// Makes a room that is not yet saved. The caller holds `saving`.
    pub(super) fn create(&self, path: &Path, folder: Option<FolderId>) -> Result<Arc<RoomState>> {
        let mut rooms = self.by_id.lock();
        self.ensure_open()?;
        let mut id = id_for(path);
        while rooms.contains_key(&id) {
            id.push('x');
        }
        let (location, services) = (Location::new(path, folder), Arc::clone(&self.services));
        let room = Arc::new(RoomState::new(id.clone(), location, Settings::default(), services));
        rooms.insert(id, Arc::clone(&room));
        Ok(room)
    }

    /// Going back to Safe takes effect first, whatever the disk does. Nothing else changes unsaved.
    ///
    /// `to_safe` says that the change is known to do that, so it need not wait for an earlier one.
    /// Returns the sealed rooms whose targets restart.
    pub(super) async fn update(
        self: &Arc<Self>,
        room: &Arc<RoomState>,
        to_safe: bool,
        toolchains: Toolchains,
        change: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<Vec<Arc<RoomState>>> {
        let mut revoked = to_safe && room.make_safe();
        let turn = Arc::clone(&self.updating).lock_owned().await;
        room.ensure_open()?;
        let base = room.settings();
        let mut settings = Settings::clone(&base);
        change(&mut settings)?;
        settings.validate(&room.folder())?;
        revoked |= settings.access == Access::Safe && room.make_safe();
        let (rooms, room) = (Arc::clone(self), Arc::clone(room));
        let saved = blocking::run(move || {
            let _locks = (turn, rooms.saving.lock());
            room.ensure_open()?;
            rooms.prepare_seal(&room, &base, &mut settings, toolchains)?;
            settings.keep_restrictions_since(&base, &room.settings());
            rooms.save(&room, &settings)?;
            room.edit(|now| {
                settings.keep_restrictions_since(&base, now);
                *now = settings;
            });
            Ok(rooms.reseal())
        });
        let unsaved = Remedy::advice("the room is Safe only until the host ends: fix that, and set it again");
        saved.await.map_err(|error| if revoked { error.with_remedy(unsaved) } else { error })
    }

    #[cfg_attr(not(feature = "store"), expect(unused_variables))]
    fn save(&self, room: &RoomState, settings: &Settings) -> Result<()> {
        #[cfg(feature = "store")]
        {
            let Location { path, identity } = room.location();
            let record = serde_json::to_string(&Record { settings: settings.clone(), identity });
            self.services.store.save_room(&crate::store::SavedRoom {
                id: room.id.clone(),
                folder: path.to_path_buf(),
                settings: record.map_err(Error::internal)?,
            })?;
        }
        Ok(())
    }

    /// Saves the room as it is. A full disk must not stop anyone from reading, so failing is no error.
    pub(super) fn try_to_save(&self, room: &RoomState) -> bool {
        let saved = self.save(room, &room.settings());
        saved.inspect_err(|error| tracing::warn!(room = room.id, %error, "the room was not saved")).is_ok()
    }

    /// Forgets the room and closes it. If that cannot be saved, the room stays, and is Safe.
    pub(super) async fn remove(self: &Arc<Self>, room: &Arc<RoomState>) -> Result<()> {
        room.revoke();
        let (rooms, room) = (Arc::clone(self), Arc::clone(room));
        blocking::run(move || {
            let _saving = rooms.saving.lock();
            room.ensure_open()?;
            #[cfg(feature = "store")]
            rooms.services.store.remove_room(&room.id).inspect_err(|_| _ = room.make_safe())?;
            room.close();
            rooms.services.denials.set(&room.folder(), &[]);
            rooms.reseal();
            let mut by_id = rooms.by_id.lock();
            by_id.remove(&room.id);
            // Before the folder can be opened again, under the same id.
            room.feed.announce(EventKind::RoomRemoved, None);
            Ok(())
        })
        .await
    }

    /// Closes every room, and refuses to open any more.
    pub(super) fn close(&self) {
        self.closed.cancel();
        self.all().iter().for_each(|room| room.close());
    }

    pub(super) fn ensure_open(&self) -> Result<()> {
        if self.closed.is_cancelled() {
            Err(Error::new(Code::Cancelled, "the host has shut down"))
        } else {
            Ok(())
        }
    }
}

/// The folder's name and a hash of its path, so that a new room has the same id in every host.
fn id_for(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let stem = if words.is_empty() { "room".to_owned() } else { words.join("-") };
    format!("{stem:.20}-{}", text::short_hash(path.as_os_str().as_encoded_bytes()))
}

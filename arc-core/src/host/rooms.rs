//! A host's rooms: finding, making, saving and removing them, and passing `deny` down to those inside.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use crate::error::{Code, Error, Result};
use crate::event::EventKind;
use crate::policy::work_folder;
use crate::room::{Access, RoomState, Services, Settings};
use crate::text;

type ById = BTreeMap<String, Arc<RoomState>>;

#[derive(Debug)]
pub(super) struct Rooms {
    pub services: Arc<Services>,
    closed: CancellationToken,
    rooms: Mutex<ById>,
    /// Orders changes and their saving. Looking a room up never waits for the disk.
    changing: Mutex<()>,
}

impl Rooms {
    pub(super) fn new(services: Services, saved: Vec<(String, PathBuf, Settings)>) -> Self {
        let services = Arc::new(services);
        let restore = |(id, folder, settings): (String, _, _)| {
            (id.clone(), Arc::new(RoomState::new(id, folder, settings, Arc::clone(&services))))
        };
        let rooms = saved.into_iter().map(restore).collect();
        pass_down_deny(&rooms);
        Self {
            services,
            closed: CancellationToken::new(),
            rooms: Mutex::new(rooms),
            changing: Mutex::new(()),
        }
    }

    pub(super) fn all(&self) -> Vec<Arc<RoomState>> {
        self.rooms.lock().values().cloned().collect()
    }

    pub(super) fn by_id(&self, id: &str) -> Result<Arc<RoomState>> {
        self.ensure_open()?;
        self.rooms.lock().get(id).cloned().ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no room {}", text::inline(id, 80)))
                .with_hint("list the rooms (arc room list), or name the room by its folder")
        })
    }

    pub(super) fn by_folder(&self, folder: &Path) -> Result<Arc<RoomState>> {
        let folder = work_folder(folder)?;
        let find = || self.rooms.lock().values().find(|room| room.folder == folder).cloned();
        self.ensure_open()?;
        if let Some(room) = find() {
            return Ok(room);
        }
        let _changing = self.changing.lock();
        if let Some(room) = find() {
            return Ok(room);
        }
        let id = self.unused_id(&folder);
        let room = Arc::new(RoomState::new(id, folder, Settings::default(), Arc::clone(&self.services)));
        // Nothing but defaults would be lost, and a full disk must not stop anyone from reading.
        if let Err(error) = self.save(&room, &room.settings()) {
            tracing::warn!(room = room.id, %error, "the new room was not saved");
        }
        let mut rooms = self.rooms.lock();
        self.ensure_open()?;
        room.set_deny_rules(rooms.values().filter_map(|outer| outer.deny_rule_for(&room.folder)).collect());
        rooms.insert(room.id.clone(), Arc::clone(&room));
        Ok(room)
    }

    /// The folder's name and a hash of its path, so that a folder has the same id in every host.
    fn unused_id(&self, folder: &Path) -> String {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let words: Vec<_> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let stem = if words.is_empty() { "room".to_owned() } else { words.join("-") };
        let mut id = format!("{stem:.20}-{}", short_hash(folder.as_os_str().as_encoded_bytes()));
        while self.rooms.lock().contains_key(&id) {
            id.push('x');
        }
        id
    }

    pub(super) fn update(
        &self,
        room: &RoomState,
        change: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let _changing = self.changing.lock();
        room.ensure_open()?;
        let before = room.settings();
        let mut settings = Settings::clone(&before);
        change(&mut settings)?;
        settings.validate(&room.folder)?;
        let mut saved = self.save(room, &settings);
        if saved.is_err() {
            // Going back to Safe must work on a full disk too. Nothing else changes unsaved.
            let access = if settings.access == Access::Safe { Access::Safe } else { before.access };
            settings = Settings { access, ..Settings::clone(&before) };
            if access != before.access {
                let hint = "the room is Safe only until the host ends: mend that, and set it again";
                saved = saved.map_err(|error| error.with_hint(hint));
            }
        }
        if settings != *before {
            room.apply(settings);
            pass_down_deny(&self.rooms.lock());
            room.feed.announce(EventKind::RoomChanged, None);
        }
        saved
    }

    #[cfg_attr(not(feature = "store"), expect(unused_variables))]
    fn save(&self, room: &RoomState, settings: &Settings) -> Result<()> {
        #[cfg(feature = "store")]
        self.services.store.save_room(&crate::store::SavedRoom {
            id: room.id.clone(),
            folder: room.folder.clone(),
            settings: serde_json::to_string(settings).map_err(Error::internal)?,
        })?;
        Ok(())
    }

    /// Forgets the room and closes it.
    pub(super) fn remove(&self, room: &RoomState) -> Result<()> {
        let _changing = self.changing.lock();
        room.ensure_open()?;
        #[cfg(feature = "store")]
        self.services.store.remove_room(&room.id)?;
        room.close();
        let mut rooms = self.rooms.lock();
        rooms.remove(&room.id);
        pass_down_deny(&rooms);
        // Before the folder can be opened again, under the same id.
        room.feed.announce(EventKind::RoomRemoved, None);
        Ok(())
    }

    /// Closes every room, and refuses to open any more.
    pub(super) fn close(&self) {
        self.closed.cancel();
        self.all().iter().for_each(|room| room.close());
    }

    fn ensure_open(&self) -> Result<()> {
        if self.closed.is_cancelled() {
            Err(Error::new(Code::Cancelled, "the host has shut down"))
        } else {
            Ok(())
        }
    }
}

fn pass_down_deny(rooms: &ById) {
    let denying: Vec<_> = rooms.values().filter(|room| !room.settings().deny.is_empty()).collect();
    for room in rooms.values() {
        room.set_deny_rules(denying.iter().filter_map(|outer| outer.deny_rule_for(&room.folder)).collect());
    }
}

/// Eight hexadecimal digits.
pub(super) fn short_hash(bytes: &[u8]) -> String {
    text::hex(&Sha256::digest(bytes)[..4])
}

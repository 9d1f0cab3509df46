//! Finds a folder's room, also after folders have been renamed or replaced.
//!
//! A room moves with its folder. What restricts it holds for its folder and for its path, when the
//! two part. What it grants ends as soon as its path holds another folder. All of this blocks.

use std::path::Path;
use std::sync::Arc;

use super::rooms::Rooms;
use crate::error::Result;
use crate::platform::folder_id::FolderId;
use crate::policy::work_folder;
use crate::room::{Location, RoomState, Settings};

/// A path, and the folder that is there now.
#[derive(Clone, Copy)]
struct Found<'a> {
    path: &'a Path,
    id: FolderId,
}

impl Found<'_> {
    /// Whether a room has a claim on the path or the folder that its location does not yet show.
    fn concerns(self, room: &Location) -> bool {
        if *room.path == *self.path {
            !room.has_folder(&self.id)
        } else {
            room.has_folder(&self.id) || room.had(self.path, &self.id)
        }
    }
}

impl Rooms {
    pub(super) fn by_folder(&self, given: &Path) -> Result<Arc<RoomState>> {
        let path = work_folder(given)?;
        self.ensure_open()?;
        // The folders around it count too, since a room obeys their rooms' `deny`.
        let mut found: Vec<_> =
            path.ancestors().filter_map(|path| Some(Found { path, id: FolderId::of(path).ok()? })).collect();
        found.reverse();
        let is_stale = |room: &Arc<RoomState>| {
            let location = room.location();
            found.iter().any(|found| found.concerns(&location))
        };
        if let Some(room) = self.at(&path).filter(|_| !self.all().iter().any(is_stale)) {
            return Ok(room);
        }

        let _saving = self.saving.lock();
        let linked = self.behind_links();
        let reconciled = found.iter().try_for_each(|&found| self.reconcile(found, &linked));
        self.reseal();
        reconciled?;
        if let Some(room) = self.at(&path) {
            return Ok(room);
        }
        let room = self.create(&path, FolderId::of(&path).ok())?;
        self.try_to_save(&room);
        Ok(room)
    }

    /// Notes the folders of rooms that were saved without one, so that their next rename is followed.
    #[cfg(feature = "store")]
    pub(super) fn identify_folders(&self) {
        let _saving = self.saving.lock();
        for room in self.all().iter().filter(|room| *room.settings() != Settings::default()) {
            let location = room.location();
            if location.identity.current.is_none()
                && location.is_in_place()
                && let Ok(id) = FolderId::of(&location.path)
            {
                room.relocate(|location| location.adopt(id));
                self.try_to_save(room);
            }
        }
    }

    fn at(&self, path: &Path) -> Option<Arc<RoomState>> {
        self.all().into_iter().find(|room| *room.folder() == *path)
    }

    /// The rooms whose paths have become links, each with where it leads. That is all that ties a room
    /// to a folder which was moved to another disk.
    fn behind_links(&self) -> Vec<(String, Box<Path>)> {
        let target = |room: Arc<RoomState>| {
            let real = room.folder().canonicalize().ok().filter(|real| **real != *room.folder())?;
            Some((room.id.clone(), real.into()))
        };
        self.all().into_iter().filter_map(target).collect()
    }

    fn reconcile(&self, found: Found<'_>, linked: &[(String, Box<Path>)]) -> Result<()> {
        let leads_here =
            |room: &RoomState| linked.iter().any(|(id, to)| *id == room.id && **to == *found.path);
        let mut here = self.at(found.path);
        let mut others = self.all();
        others.retain(|room| {
            *room.folder() != *found.path && (found.concerns(&room.location()) || leads_here(room))
        });
        others.sort_by_key(|room| !room.location().has_folder(&found.id));

        for other in others {
            let location = other.location();
            let has_folder = location.has_folder(&found.id);
            // A folder that is still in place is mounted here as well.
            let has_come = leads_here(&other) || (has_folder && !location.is_in_place());
            if has_come && here.is_none() && (found.id.is_unique() || leads_here(&other)) {
                other.relocate(|location| location.move_to(found.path));
                other.edit(|settings| {
                    settings.follow_move(&location.path, found.path);
                    if !has_folder {
                        settings.drop_grants();
                    }
                });
                self.adopt(&other, found);
                self.try_to_save(&other);
                here = Some(other);
            } else if has_come || other.settings().has_restrictions() {
                let heir = here.map_or_else(|| self.create(found.path, Some(found.id)), Ok)?;
                self.pass_on_restrictions(&other, &heir, found, has_come);
                here = Some(heir);
            } else if location.had(found.path, &found.id) {
                other.relocate(|location| location.forget(found.path, &found.id));
                self.try_to_save(&other);
            }
        }
        if let Some(room) = here.filter(|room| found.concerns(&room.location())) {
            self.adopt(&room, found);
            self.try_to_save(&room);
        }
        Ok(())
    }

    fn adopt(&self, room: &RoomState, found: Found<'_>) {
        if room.location().is_replaced_by(&found.id) {
            room.edit(Settings::drop_grants);
        }
        room.relocate(|location| location.adopt(found.id));
    }

    /// `has_come` says that the folder of `from` is now that of `heir`.
    fn pass_on_restrictions(&self, from: &RoomState, heir: &RoomState, found: Found<'_>, has_come: bool) {
        let (heir_before, from_before) = (heir.settings(), (from.settings(), from.location()));
        heir.edit(|settings| settings.restrict_by(&from_before.0));
        if has_come {
            from.edit(Settings::drop_grants);
            heir.wait_also_for(from);
        }
        // Until the heir is saved, the other room must go on claiming the folder.
        if (heir.settings() == heir_before && !has_come) || self.try_to_save(heir) {
            from.relocate(|location| {
                location.forget(found.path, &found.id);
                location.identity.current.take_if(|own| has_come && own.matches(&found.id));
            });
        }
        if (from.settings(), from.location()) != from_before {
            self.try_to_save(from);
        }
    }
}

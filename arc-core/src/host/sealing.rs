//! What must hold before a room is sealed, or its seal is widened. All of this blocks.

use std::path::PathBuf;
use std::sync::Arc;

use super::rooms::Rooms;
use crate::error::{Error, Remedy, Result};
use crate::room::{Access, RoomState, Settings};

/// Which toolchains a change shares if it seals the room.
#[derive(Debug, Default)]
pub(super) struct Toolchains {
    /// As the operator's own shell has them. By default they are found through this process's variables.
    pub given: Option<Vec<PathBuf>>,
    /// What the same change takes out of `share`.
    pub except: Vec<PathBuf>,
}

#[cfg(feature = "preview")]
impl Rooms {
    /// Checks what `settings` adds to `base`, and puts each new share as it is to be saved.
    pub(super) fn prepare_seal(
        &self,
        room: &RoomState,
        base: &Settings,
        settings: &mut Settings,
        toolchains: Toolchains,
    ) -> Result<()> {
        let is_being_sealed = settings.access == Access::Sealed && base.access != Access::Sealed;
        if is_being_sealed {
            crate::seal::check()?;
        }
        for &port in settings.reach.iter().filter(|port| !base.reach.contains(port)) {
            self.check_reach(room, port)?;
        }
        if !is_being_sealed && settings.share == base.share {
            return Ok(());
        }
        let (builder, mut share) = (room.seal_builder(settings, &*room.scope()?), Vec::new());
        for path in &settings.share {
            share.push(if base.share.contains(path) { path.clone() } else { builder.check_share(path)? });
        }
        if is_being_sealed {
            let found = toolchains.given.unwrap_or_else(|| crate::seal::toolchains(std::env::vars_os()));
            let allowed = found.iter().filter_map(|path| builder.check_share(path).ok());
            share.extend(allowed.filter(|path| !toolchains.except.contains(path) && path.to_str().is_some()));
        }
        settings.share.clear();
        for path in share {
            if !settings.share.contains(&path) {
                settings.share.push(path);
            }
        }
        settings.validate(&room.folder())
    }

    fn check_reach(&self, room: &RoomState, port: u16) -> Result<()> {
        let refusal = |problem| Error::argument("reach", format!("cannot have port {port}: {problem}"));
        let has_it = |room: &RoomState| room.settings().access == Access::Sealed && room.previews.holds(port);
        if self.services.reserved_ports.contains(port) {
            Err(refusal("it is Arc's own").with_hint("name the port of a service that the server needs"))
        } else if has_it(room) || room.seal().is_some_and(|seal| seal.has_listener(port)) {
            Err(refusal("a target of this room has it, and the room reaches its own targets already")
                .with_remedy(Remedy::operator("see the targets", "arc preview status")))
        } else if self.all().iter().any(|other| has_it(other)) {
            Err(refusal("it belongs to another sealed room").with_hint("run both servers in one room"))
        } else {
            Ok(())
        }
    }

    /// Returns the rooms whose targets restart. One room's `deny` is part of the seal of each room inside it.
    pub(super) fn reseal(&self) -> Vec<Arc<RoomState>> {
        self.all().into_iter().filter(|room| room.reseal()).collect()
    }
}

#[cfg(not(feature = "preview"))]
impl Rooms {
    pub(super) fn prepare_seal(
        &self,
        _: &RoomState,
        base: &Settings,
        settings: &mut Settings,
        _: Toolchains,
    ) -> Result<()> {
        if settings.access == Access::Sealed && base.access != Access::Sealed {
            return Err(Error::new(crate::Code::Unsupported, "this build of Arc cannot seal")
                .with_hint("build it with the `preview` feature"));
        }
        Ok(())
    }

    pub(super) fn reseal(&self) -> Vec<Arc<RoomState>> {
        Vec::new()
    }
}

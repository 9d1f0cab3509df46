//! A sealed room's seal, made from its settings, and the ports that its settings keep from every room.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{Access, RoomState, Settings};
use crate::error::{Code, Error, Remedy, Result};
use crate::policy::{FullAccess, Scope};
use crate::seal::{Missing, Seal, SealBuilder};

/// What a room lets its tools start, and within what.
#[derive(Debug, Clone)]
pub(crate) struct Grant {
    pub permit: FullAccess,
    /// `None` under Full Access.
    pub seal: Option<Seal>,
}

/// The access and the `reach` of each room that has one, by its id.
#[derive(Debug, Default)]
pub(crate) struct Reaches(Mutex<HashMap<String, (Access, Vec<u16>)>>);

impl Reaches {
    pub(super) fn set(&self, room: &str, settings: &Settings) {
        let mut table = self.0.lock();
        table.remove(room);
        table.extend(
            (!settings.reach.is_empty())
                .then(|| (room.to_owned(), (settings.access, settings.reach.clone()))),
        );
    }

    /// Whether a new target must keep off the port. A sealed one also keeps off what would count once a room is sealed.
    pub(crate) fn forbid(&self, port: u16, is_sealed: bool) -> bool {
        self.0
            .lock()
            .values()
            .any(|(access, reach)| reach.contains(&port) && (is_sealed || *access == Access::Sealed))
    }
}

impl RoomState {
    /// The permit and the seal are taken together, so that no permit of a sealed room is used without one.
    pub(crate) fn grant(&self) -> Result<Grant> {
        let mut leases = self.leases.lock();
        let (permit, settings) = (leases.current.clone().ok_or_else(FullAccess::required)?, self.settings());
        if settings.access != Access::Full && leases.seal.is_none() {
            leases.seal = Some(self.seal_builder(&settings, &*self.scope()?).build_unchecked());
        }
        Ok(Grant { permit, seal: leases.seal.clone() })
    }

    /// The seal, if the room is sealed and has used it.
    pub(crate) fn seal(&self) -> Option<Seal> {
        self.leases.lock().seal.clone()
    }

    /// Refuses a port at which a sealed room's browser would find nothing, whatever is there outside. It blocks.
    pub(crate) fn check_reaches(&self, port: u16) -> Result<()> {
        let is_target = || self.previews.identities().iter().any(|target| target.port == port);
        match self.grant()?.seal {
            Some(seal) if !is_target() && !seal.reaches(port) && !seal.has_listener(port) => Err(Error::new(
                Code::UrlRefused,
                format!("this room is sealed, and none of its targets has port {port}"),
            )
            .with_remedy(Remedy::call("start the server", "arc_preview_target").with("action", "register"))
            .with_remedy(Missing::Port(Some(port)).remedy())),
            _ => Ok(()),
        }
    }

    /// Brings the seal up to date with the settings, and with the `deny` of the rooms around. It blocks.
    ///
    /// Returns whether its targets restart. [`stopped`](Self::stopped) then waits for their old processes.
    pub(crate) fn reseal(&self) -> bool {
        let Some(seal) = self.seal() else { return false };
        let Ok(scope) = self.scope() else { return self.make_safe() };
        let Some(retired) = seal.update(self.seal_builder(&self.settings(), &scope)) else { return false };
        let mut leases = self.leases.lock();
        leases.draining.retain(|lease| !lease.is_released());
        leases.draining.push(retired);
        true
    }

    pub(crate) fn seal_builder(&self, settings: &Settings, scope: &Scope) -> SealBuilder {
        let services = &self.services;
        let builder =
            Seal::builder(scope.clone()).host_ports(&services.reserved_ports, &services.sealed_ports);
        let builder = services.state_dir.iter().fold(builder, SealBuilder::hide);
        let builder = settings.share.iter().fold(builder, SealBuilder::share);
        settings.reach.iter().copied().fold(builder, SealBuilder::reach)
    }
}

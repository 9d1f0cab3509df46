//! `Host`, `Room` and `Agent`, and the door that admits their calls.

mod agent;
#[cfg(feature = "store")]
mod artifacts;
mod builder;
mod documents;
mod door;
mod envelope;
#[cfg(feature = "browser")]
mod flows;
mod folders;
mod operate;
#[cfg(feature = "preview")]
mod previews;
mod room;
mod rooms;
mod sealing;
#[cfg(feature = "browser")]
mod sessions;

use std::path::Path;
use std::sync::Arc;

pub use agent::Agent;
pub use builder::HostBuilder;
pub use envelope::Envelope;
pub use room::Room;
use rooms::Rooms;

use crate::blocking;
use crate::error::Result;
use crate::event::Events;
use crate::policy::ReservedPort;
use crate::room::RoomState;

/// Owns rooms, their processes and, if it was given one, a state directory.
///
/// Dropping it stops all that it started, without waiting, and from then on calls through its rooms
/// and agents get `cancelled`. To share it, put it in a [`std::sync::Arc`].
#[derive(Debug)]
pub struct Host {
    rooms: Arc<Rooms>,
}

impl Host {
    /// Starts to build a host.
    pub fn builder() -> HostBuilder {
        HostBuilder::default()
    }

    /// The room whose work folder this is. Parent folders are not searched. A new room is Safe.
    ///
    /// A room follows its folder through a rename. If another folder takes its place, what restricts
    /// the room holds for both, and Full Access does not pass to the newcomer.
    ///
    /// This reads the disk and may write to the state directory, so call it where blocking is allowed.
    pub fn room(&self, workspace: impl AsRef<Path>) -> Result<Room> {
        self.rooms.by_folder(workspace.as_ref()).map(|state| self.handle(state))
    }

    /// The room with this id, or `not_found`.
    pub fn room_by_id(&self, id: &str) -> Result<Room> {
        self.rooms.by_id(id).map(|state| self.handle(state))
    }

    /// Every room, by id.
    pub fn rooms(&self) -> Vec<Room> {
        self.rooms.all().into_iter().map(|state| self.handle(state)).collect()
    }

    /// Listens to every room from now on.
    pub fn events(&self) -> Events {
        self.rooms.services.bus.listen(None)
    }

    /// Keeps agents and their browsers away from a loopback port, such as that of the operator's own page.
    pub fn reserve_port(&self, port: u16) -> ReservedPort {
        self.rooms.services.reserved_ports.reserve(port)
    }

    /// The tokens in a text, as this host counts them against caps and budgets.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.rooms.services.counter.count(text)
    }

    /// Whether no room has a target, a browser session, a secret or an editor buffer, which would end with the host.
    pub fn is_idle(&self) -> bool {
        self.rooms.all().iter().all(|room| room.is_idle())
    }

    /// Ends all calls, waits until every process is gone, and gives up the state directory.
    pub async fn shutdown(&self) {
        self.rooms.close();
        for room in self.rooms.all() {
            if let Err(error) = room.stopped().await {
                tracing::warn!(room = room.id, %error, "shutting down without waiting any longer");
            }
        }
        let services = Arc::clone(&self.rooms.services);
        let closed = blocking::run(move || {
            services.close();
            Ok(())
        });
        let _ = closed.await;
    }

    fn handle(&self, state: Arc<RoomState>) -> Room {
        Room::new(state, &self.rooms)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.rooms.close();
        self.rooms.services.close();
    }
}

use std::path::Path;
use std::sync::Arc;

use super::sealing::Toolchains;
use super::{Agent, Rooms};
use crate::error::Result;
use crate::event::{CallRecord, Event, EventKind, Events};
use crate::room::{Access, AgentStatus, RoomState, Settings};
use crate::tools::arguments::length_within;

const MAX_POST_CHARS: usize = 10_000;

/// The operator's handle on a work folder and its settings. Never hand it to a model.
///
/// Cloning one is cheap, and dropping one closes nothing.
#[derive(Debug, Clone)]
pub struct Room {
    pub(super) state: Arc<RoomState>,
    rooms: Arc<Rooms>,
    workspace: Arc<Path>,
}

impl Room {
    pub(super) fn new(state: Arc<RoomState>, rooms: &Arc<Rooms>) -> Self {
        Self { workspace: state.folder(), state, rooms: Arc::clone(rooms) }
    }

    /// The room's id.
    pub fn id(&self) -> &str {
        &self.state.id
    }

    /// The work folder, absolute and with links resolved, as it was when this handle was made.
    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// The agent of that name in this room. A name over 64 characters is shortened.
    pub fn agent(&self, name: &str) -> Agent {
        Agent::new(Arc::clone(&self.state), Arc::clone(&self.rooms.tools), name)
    }

    /// The same agent, for calls that the operator makes by hand: the budget does not apply to them.
    pub fn agent_without_budget(&self, name: &str) -> Agent {
        self.agent(name).unbudgeted()
    }

    /// The agents that have called a tool here and have not been ended, by name.
    pub fn agents(&self) -> Vec<AgentStatus> {
        self.state.roster.list()
    }

    /// Ends an agent, which closes its browser session. What it has spent in this turn stays spent.
    pub async fn end_agent(&self, name: &str) {
        let name = Agent::shown_name(name);
        self.state.roster.end(&name);
        #[cfg(feature = "browser")]
        self.state.sessions.close(&name).await;
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        Settings::clone(&self.state.settings())
    }

    /// Changes and saves settings, all of them or none.
    ///
    /// If the room is left Safe, its targets and browsers are gone by the time this returns. That
    /// much holds, until the host ends, even if saving fails with `storage`.
    /// The same goes for any other change of access, once it is saved. A change of `deny` or `share` restarts
    /// sealed targets, and waits up to 15 s for each to answer again.
    /// Changes are made one at a time, so `change` sees the result of the one before.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> arc_core::Result<()> {
    /// # let host = arc_core::Host::builder().build()?;
    /// # let room = host.room(".")?;
    /// room.update(|settings| {
    ///     settings.budget = Some(20_000);
    ///     settings.deny.push("private/".into());
    /// })
    /// .await?;
    /// # Ok(()) }
    /// ```
    pub async fn update(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        self.try_update(false, Toolchains::default(), |settings| {
            change(settings);
            Ok(())
        })
        .await
    }

    pub(super) async fn try_update(
        &self,
        to_safe: bool,
        toolchains: Toolchains,
        change: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<()> {
        let saved = self.rooms.update(&self.state, to_safe, toolchains, change).await;
        let stopped = self.state.stopped().await;
        for room in saved? {
            room.stopped().await?;
            room.restarted().await;
        }
        stopped
    }

    /// Sets the room's access. A change stops its targets and closes its browsers first.
    ///
    /// Sealing it shares the toolchains that this process's variables lead to, and may fail with `unsupported`.
    pub async fn set_access(&self, access: Access) -> Result<()> {
        let change = |settings: &mut Settings| {
            settings.access = access;
            Ok(())
        };
        self.try_update(access == Access::Safe, Toolchains::default(), change).await
    }

    /// Resolves when the settings next change, counted from this call, or when the room ends.
    ///
    /// Unlike [`events`](Self::events), waiting here does not count as listening for UI commands.
    pub fn changed(&self) -> impl Future<Output = ()> + Send + use<> {
        let (mut settings, closed) = (self.state.watch_settings(), self.state.closed.clone());
        async move { _ = closed.run_until_cancelled(settings.changed()).await }
    }

    /// Whether the room has been removed, or its host has shut down.
    pub fn is_closed(&self) -> bool {
        self.state.closed.is_cancelled()
    }

    /// Whether processes that lost their access have yet to end. The settings change before they do.
    pub fn is_stopping(&self) -> bool {
        self.state.is_stopping()
    }

    /// Gives every agent in the room its whole budget again.
    pub fn new_turn(&self) {
        self.state.roster.new_turn(None);
    }

    /// Gives one agent its whole budget again.
    pub fn new_turn_for(&self, agent: &str) {
        self.state.roster.new_turn(Some(&Agent::shown_name(agent)));
    }

    /// Listens to this room from now on.
    pub fn events(&self) -> Events {
        let events = self.state.services.bus.listen(Some(self.state.id.clone()));
        if self.is_closed() {
            events.end();
        }
        events
    }

    /// The newest 500 messages, oldest first. The timeline ends with the host.
    pub fn timeline(&self) -> Vec<Event> {
        self.state.feed.timeline()
    }

    /// The latest 1,000 calls of the room's agents, oldest first. The record ends with the host.
    pub fn calls(&self) -> Vec<CallRecord> {
        self.state.feed.calls()
    }

    /// Adds text of up to 10,000 characters to the timeline, and returns its message id.
    pub fn post(&self, text: &str) -> Result<String> {
        self.state.ensure_open()?;
        length_within("text", text, 1..=MAX_POST_CHARS)?;
        Ok(self.state.feed.post(EventKind::Posted { text: text.to_owned() }))
    }

    /// Stops all that the room started, and forgets its settings and its evidence. The work folder is not touched.
    pub async fn remove(&self) -> Result<()> {
        let removed = self.rooms.remove(&self.state).await;
        removed.and(self.state.stopped().await)
    }
}

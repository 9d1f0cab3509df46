//! One room's private state: its settings and its live resources. Knows nothing of tools.

mod denials;
pub(crate) mod documents;
#[cfg(feature = "browser")]
pub(crate) mod flows;
#[cfg(feature = "git")]
mod history;
#[cfg(feature = "browser")]
pub(crate) mod journal;
mod location;
#[cfg(feature = "preview")]
pub(crate) mod previews;
mod roster;
#[cfg(feature = "preview")]
pub(crate) mod sealing;
#[cfg(feature = "browser")]
pub(crate) mod seen;
mod services;
#[cfg(feature = "browser")]
pub(crate) mod sessions;
mod settings;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub(crate) use location::{Identity, Location};
pub use roster::AgentStatus;
pub(crate) use roster::budget_exhausted;
pub(crate) use services::Services;
pub use settings::{Access, AllowedCommand, Commands, Settings};

use crate::error::{Code, Error, Remedy, Result};
use crate::event::{EventKind, Feed};
use crate::platform::folder_id::FolderId;
use crate::policy::{DenyRule, FullAccess, Scope};

/// How long to wait for a room's processes to go. They are killed well before this.
const STOP_DEADLINE: Duration = Duration::from_secs(15);

pub(crate) struct RoomState {
    pub id: String,
    pub services: Arc<Services>,
    pub feed: Feed,
    pub roster: roster::Roster,
    /// Cancelled when the room is removed or its host ends.
    pub closed: CancellationToken,
    pub documents: documents::Documents,
    #[cfg(feature = "git")]
    pub history: history::History,
    #[cfg(feature = "preview")]
    pub previews: previews::Previews,
    #[cfg(feature = "browser")]
    pub sessions: sessions::Sessions,
    #[cfg(feature = "browser")]
    pub flows: flows::Flows,
    settings: watch::Sender<Arc<Settings>>,
    location: Mutex<Location>,
    scope: Mutex<Option<CachedScope>>,
    leases: Mutex<Leases>,
}

/// Compiled on first use, since a host loads every saved room and uses few.
#[derive(Debug)]
struct CachedScope {
    /// Of the host's denials, when `rules` were last looked up.
    revision: u64,
    rules: Vec<DenyRule>,
    scope: Arc<Scope>,
}

#[derive(Debug, Default)]
struct Leases {
    current: Option<FullAccess>,
    /// Made when a sealed room first uses the current lease, and gone with that.
    #[cfg(feature = "preview")]
    seal: Option<crate::seal::Seal>,
    /// Revoked, with processes that may still be on their way out.
    draining: Vec<FullAccess>,
}

impl fmt::Debug for RoomState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RoomState").field("id", &self.id).finish_non_exhaustive()
    }
}

impl RoomState {
    pub(crate) fn new(id: String, location: Location, settings: Settings, services: Arc<Services>) -> Self {
        let feed = Feed::new(&id, Arc::clone(&services.bus));
        services.denials.set(&location.path, &settings.deny);
        #[cfg(feature = "preview")]
        services.reaches.set(&id, &settings);
        let current = (settings.access != Access::Safe).then(FullAccess::grant);
        #[cfg(feature = "preview")]
        let previews = previews::Previews::new(feed.clone());
        Self {
            documents: documents::Documents::default(),
            #[cfg(feature = "browser")]
            flows: flows::Flows::default(),
            #[cfg(feature = "git")]
            history: history::History::default(),
            #[cfg(feature = "browser")]
            sessions: sessions::Sessions::new(
                &services.browsers,
                feed.clone(),
                previews.masker().clone(),
                previews.typed_passwords().clone(),
            ),
            #[cfg(feature = "preview")]
            previews,
            id,
            services,
            feed,
            roster: roster::Roster::default(),
            closed: CancellationToken::new(),
            settings: watch::Sender::new(Arc::new(settings)),
            location: Mutex::new(location),
            scope: Mutex::default(),
            leases: Mutex::new(Leases { current, ..Leases::default() }),
        }
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.settings.borrow())
    }

    pub(crate) fn watch_settings(&self) -> watch::Receiver<Arc<Settings>> {
        self.settings.subscribe()
    }

    /// Changes the settings in force, without saving them. Returns whether anything changed.
    ///
    /// After a downgrade, [`stopped`](Self::stopped) waits for its effect.
    pub(crate) fn edit(&self, change: impl FnOnce(&mut Settings)) -> bool {
        let mut leases = self.leases.lock();
        let before = self.settings();
        let mut settings = Settings::clone(&before);
        change(&mut settings);
        if settings == *before || self.closed.is_cancelled() {
            return false;
        }
        // What runs under one access never goes on under another.
        if settings.access != before.access {
            leases.revoke();
        }
        if settings.access != Access::Safe {
            leases.current.get_or_insert_with(FullAccess::grant);
        }
        #[cfg(feature = "preview")]
        self.services.reaches.set(&self.id, &settings);
        self.services.denials.set(&self.location.lock().path, &settings.deny);
        self.settings.send_replace(Arc::new(settings));
        self.feed.announce(EventKind::RoomChanged, None);
        true
    }

    /// Returns whether it was not Safe before.
    pub(crate) fn make_safe(&self) -> bool {
        self.edit(|settings| settings.access = Access::Safe)
    }

    /// The work folder: absolute, with no links in it. It changes when the folder is found renamed.
    pub(crate) fn folder(&self) -> Arc<Path> {
        Arc::clone(&self.location.lock().path)
    }

    pub(crate) fn location(&self) -> Location {
        self.location.lock().clone()
    }

    pub(crate) fn relocate(&self, change: impl FnOnce(&mut Location)) {
        // Keeps out `edit`, and `scope` too, which must never see the old path without its rules.
        let (_leases, _scope, mut location) = (self.leases.lock(), self.scope.lock(), self.location.lock());
        let before = Arc::clone(&location.path);
        change(&mut location);
        if location.path != before {
            self.services.denials.set(&location.path, &self.settings().deny);
            self.services.denials.set(&before, &[]);
            self.feed.announce(EventKind::RoomChanged, None);
        }
    }

    /// For callers that have held on to the room since its folder was last looked at. It blocks.
    pub(crate) fn drop_grants_if_replaced(&self) {
        let location = self.location();
        if FolderId::of(&location.path).is_ok_and(|found| location.is_replaced_by(&found)) {
            self.edit(Settings::drop_grants);
        }
    }

    /// Has [`stopped`](Self::stopped) wait for the processes that another room is ending.
    pub(crate) fn wait_also_for(&self, other: &Self) {
        let draining = other.leases.lock().draining.clone();
        self.leases.lock().draining.extend(draining);
    }

    /// The folder, with the room's `deny` and that of each room around it.
    pub(crate) fn scope(&self) -> Result<Arc<Scope>> {
        let (mut cached, denials) = (self.scope.lock(), &self.services.denials);
        let revision = denials.revision();
        if let Some(cached) = cached.as_ref().filter(|cached| cached.revision == revision) {
            return Ok(Arc::clone(&cached.scope));
        }
        let folder = self.folder();
        let rules = denials.rules_for(&folder);
        // A removed room has no rules any more, and a call that is in flight must not gain by that.
        self.ensure_open()?;
        let scope = match cached.take().filter(|old| old.rules == rules && *old.scope.folder() == *folder) {
            Some(unchanged) => unchanged.scope,
            None => Arc::new(Scope::with_rules(&folder, rules.clone())?),
        };
        Ok(Arc::clone(&cached.insert(CachedScope { revision, rules, scope }).scope))
    }

    pub(crate) fn in_repository(&self) -> bool {
        #[cfg(feature = "git")]
        return crate::history::Repository::exists_at(self.folder())
            || self
                .scope()
                .is_ok_and(|scope| crate::history::Repository::find_inside(&scope).next().is_some());
        #[cfg(not(feature = "git"))]
        false
    }

    /// Whether no buffer, target, browser session or secret would be lost if the host ended.
    pub(crate) fn is_idle(&self) -> bool {
        let idle: &[bool] = &[
            !self.documents.has_buffers(),
            #[cfg(feature = "preview")]
            self.previews.is_empty(),
            #[cfg(feature = "browser")]
            self.sessions.is_empty(),
            #[cfg(feature = "browser")]
            self.sessions.secrets.names().is_empty(),
        ];
        !idle.contains(&false)
    }

    /// For a tool that starts processes. A sealed room gives it only to one that [keeps to its seal](Self::grant).
    pub(crate) fn permit(&self, obeys_seal: bool) -> Result<FullAccess> {
        let leases = self.leases.lock();
        if self.settings().access == Access::Sealed && !obeys_seal {
            return Err(Error::new(
                Code::FullAccessRequired,
                "this room is sealed, and this tool would run outside its seal",
            )
            .with_remedy(Remedy::operator("allow it unconfined", "arc room set --access full")));
        }
        leases.current.clone().ok_or_else(FullAccess::required)
    }

    /// The error of a call whose permit was revoked while it ran.
    pub(crate) fn revocation(&self) -> Error {
        if self.leases.lock().current.is_none() {
            return FullAccess::required();
        }
        Error::new(
            Code::FullAccessRequired,
            "the room's access was changed, which ended its targets and browsers",
        )
        .with_hint("start them again")
    }

    /// Tells the room's processes to stop, ahead of closing it.
    pub(crate) fn revoke(&self) {
        self.leases.lock().revoke();
    }

    /// Ends the room's calls and tells its processes to stop, without waiting for them.
    pub(crate) fn close(&self) {
        self.closed.cancel();
        self.revoke();
        #[cfg(feature = "preview")]
        self.services.reaches.set(&self.id, &Settings::default());
        self.documents.release();
        #[cfg(feature = "git")]
        self.history.release();
    }

    pub(crate) fn ensure_open(&self) -> Result<()> {
        if self.closed.is_cancelled() { Err(Self::gone()) } else { Ok(()) }
    }

    pub(crate) fn gone() -> Error {
        Error::new(Code::Cancelled, "the room has been removed, or its host has shut down")
            .with_hint("open the room again")
    }

    /// Waits a while for the targets that are starting, so that a caller finds them as they were before a restart.
    pub(crate) async fn restarted(&self) {
        #[cfg(feature = "preview")]
        for target in self.previews.identities() {
            if tokio::time::timeout(STOP_DEADLINE, self.previews.settled(&target.name)).await.is_err() {
                break;
            }
        }
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.leases.lock().draining.iter().any(|lease| !lease.is_released())
    }

    /// Waits until everything that was started under a revoked lease has gone.
    pub(crate) async fn stopped(&self) -> Result<()> {
        let draining = self.leases.lock().draining.clone();
        for lease in draining {
            tokio::time::timeout(STOP_DEADLINE, lease.released()).await.map_err(|_| {
                Error::new(Code::Timeout, "the room's processes were killed, but some have not ended yet")
                    .with_hint("one may be stuck in the kernel, on a dead network mount for example")
            })?;
        }
        Ok(())
    }
}

impl Leases {
    fn revoke(&mut self) {
        #[cfg(feature = "preview")]
        self.seal.take();
        self.draining.extend(self.current.take().inspect(FullAccess::revoke));
        self.draining.retain(|lease| !lease.is_released());
    }
}

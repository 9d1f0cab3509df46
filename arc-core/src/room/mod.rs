//! One room's private state: its settings and its live resources. Knows nothing of tools.

pub(crate) mod documents;
#[cfg(feature = "preview")]
pub(crate) mod previews;
mod roster;
mod services;
#[cfg(feature = "browser")]
pub(crate) mod sessions;
pub(crate) mod settings;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use roster::AgentStatus;
pub(crate) use services::Services;
pub use settings::{Access, AllowedCommand, Commands, Settings};

use crate::error::{Code, Error, Result};
use crate::event::Feed;
use crate::policy::{DenyRule, FullAccess, Scope};

/// How long to wait for a room's processes to go. They are killed well before this.
const STOP_DEADLINE: Duration = Duration::from_secs(15);

#[derive(Debug)]
pub(crate) struct RoomState {
    pub id: String,
    /// Absolute, with no links in it.
    pub folder: PathBuf,
    pub services: Arc<Services>,
    pub feed: Feed,
    pub roster: roster::Roster,
    /// Cancelled when the room is removed or its host ends.
    pub closed: CancellationToken,
    pub documents: documents::Documents,
    #[cfg(feature = "git")]
    pub history: crate::history::History,
    #[cfg(feature = "preview")]
    pub previews: previews::Previews,
    #[cfg(feature = "browser")]
    pub sessions: sessions::Sessions,
    settings: watch::Sender<Arc<Settings>>,
    rules: Mutex<Rules>,
    leases: Mutex<Leases>,
}

#[derive(Debug, Default)]
struct Rules {
    deny: Vec<DenyRule>,
    /// Compiled on first use, since a host loads every saved room and uses few.
    scope: Option<Arc<Scope>>,
}

#[derive(Debug, Default)]
struct Leases {
    current: Option<FullAccess>,
    /// Revoked, with processes that may still be on their way out.
    draining: Vec<FullAccess>,
}

impl RoomState {
    pub(crate) fn new(id: String, folder: PathBuf, settings: Settings, services: Arc<Services>) -> Self {
        let feed = Feed::new(&id, Arc::clone(&services.bus));
        let current = (settings.access == Access::Full).then(FullAccess::grant);
        Self {
            documents: documents::Documents::default(),
            #[cfg(feature = "git")]
            history: crate::history::History::new(&folder),
            #[cfg(feature = "preview")]
            previews: previews::Previews::new(feed.clone()),
            #[cfg(feature = "browser")]
            sessions: sessions::Sessions::new(&services.browsers, feed.clone()),
            id,
            folder,
            services,
            feed,
            roster: roster::Roster::default(),
            closed: CancellationToken::new(),
            settings: watch::Sender::new(Arc::new(settings)),
            rules: Mutex::default(),
            leases: Mutex::new(Leases { current, draining: Vec::new() }),
        }
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.settings.borrow())
    }

    pub(crate) fn watch_settings(&self) -> watch::Receiver<Arc<Settings>> {
        self.settings.subscribe()
    }

    /// Puts settings in force. After a downgrade, [`stopped`](Self::stopped) waits for its effect.
    pub(crate) fn apply(&self, settings: Settings) {
        let mut leases = self.leases.lock();
        if settings.access == Access::Full && !self.closed.is_cancelled() {
            leases.current.get_or_insert_with(FullAccess::grant);
        } else {
            leases.revoke();
        }
        self.settings.send_replace(Arc::new(settings));
    }

    /// The room's own globs as a rule for `inner`, if that folder lies in this room's.
    pub(crate) fn deny_rule_for(&self, inner: &Path) -> Option<DenyRule> {
        let way_down = inner.strip_prefix(&self.folder).ok()?.to_string_lossy().into_owned();
        Some(DenyRule { way_down, globs: self.settings().deny.clone() }).filter(|rule| !rule.globs.is_empty())
    }

    pub(crate) fn set_deny_rules(&self, deny: Vec<DenyRule>) {
        let mut rules = self.rules.lock();
        if rules.deny != deny {
            *rules = Rules { deny, scope: None };
        }
    }

    pub(crate) fn scope(&self) -> Result<Arc<Scope>> {
        let mut rules = self.rules.lock();
        if let Some(scope) = &rules.scope {
            return Ok(Arc::clone(scope));
        }
        let scope = Arc::new(Scope::with_rules(&self.folder, rules.deny.clone())?);
        Ok(Arc::clone(rules.scope.insert(scope)))
    }

    pub(crate) fn in_repository(&self) -> bool {
        #[cfg(feature = "git")]
        return self.history.is_present();
        #[cfg(not(feature = "git"))]
        false
    }

    /// Whether no buffer, target or browser session would be lost if the host ended.
    pub(crate) fn is_idle(&self) -> bool {
        let idle: &[bool] = &[
            !self.documents.has_buffers(),
            #[cfg(feature = "preview")]
            self.previews.is_empty(),
            #[cfg(feature = "browser")]
            self.sessions.is_empty(),
        ];
        !idle.contains(&false)
    }

    pub(crate) fn full_access(&self) -> Result<FullAccess> {
        self.leases.lock().current.clone().ok_or_else(FullAccess::required)
    }

    /// Ends the room's calls and tells its processes to stop, without waiting for them.
    pub(crate) fn close(&self) {
        self.closed.cancel();
        self.leases.lock().revoke();
        self.documents.release();
    }

    pub(crate) fn ensure_open(&self) -> Result<()> {
        if self.closed.is_cancelled() { Err(Self::gone()) } else { Ok(()) }
    }

    pub(crate) fn gone() -> Error {
        Error::new(Code::Cancelled, "the room has been removed, or its host has shut down")
            .with_hint("open the room again")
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
        self.draining.extend(self.current.take().inspect(FullAccess::revoke));
        self.draining.retain(|lease| !lease.is_released());
    }
}

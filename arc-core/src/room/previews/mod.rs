//! A room's targets: supervised servers that have names, are shared by its agents, and report to its feed.

mod entry;
mod events;
mod target;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

pub(crate) use entry::Identity;
pub use target::{Target, TargetState};

use crate::event::Feed;
use crate::preview::{self, Command, ErrorKind, Logs, Masker, ServerState, Supervisor};
use crate::text::inline;
use entry::Entry;
use events::Reporter;

pub(crate) const MAX_TARGETS: usize = 16;

#[derive(Debug)]
pub(crate) struct Previews {
    feed: Feed,
    masker: Masker,
    /// Masked in logs and not in pages, where a password such as "password" would hide labels.
    typed_passwords: Masker,
    entries: Mutex<BTreeMap<String, Arc<Entry>>>,
    cancelled: Mutex<Option<CancelledStart>>,
}

/// The latest start that was stopped because its caller left. That caller got no reply to learn it from.
#[derive(Debug, Clone)]
pub(crate) struct CancelledStart {
    pub name: String,
    pub after: Duration,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TargetError {
    #[error("there is no target called \"{}\"", inline(name, 60))]
    NotFound { name: String, others: Vec<String>, cancelled: Option<CancelledStart> },
    #[error("the target \"{name}\" exists, and differs in {}", differences.join(", "))]
    NameTaken { name: String, differences: Vec<&'static str> },
    #[error("this room already has {MAX_TARGETS} targets")]
    TooMany,
    #[error("port {port} belongs to the target \"{name}\"")]
    PortOfTarget { port: u16, name: String },
    #[error("port {0} belongs to a target in another room")]
    PortOfOtherRoom(u16),
    #[error(transparent)]
    Server(#[from] preview::Error),
}

type Result<T> = std::result::Result<T, TargetError>;

/// How long a registration waits for a target that is not running yet.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wait {
    /// To the end of a first start, which stops if no caller is left. For a later start, this long.
    Attached(Duration),
    /// This long, and the start goes on whatever becomes of the caller.
    Detached(Duration),
}

enum Admission {
    Joined(Arc<Entry>),
    /// The name or the port is that of a target which must go first.
    After(Arc<Entry>),
}

/// One call's interest in a target.
struct Waiter<'a> {
    previews: &'a Previews,
    entry: Arc<Entry>,
    since: Instant,
}

impl Previews {
    pub(crate) fn new(feed: Feed) -> Self {
        Self {
            feed,
            masker: Masker::new(),
            typed_passwords: Masker::new(),
            entries: Mutex::default(),
            cancelled: Mutex::default(),
        }
    }

    /// Knows the secrets of every target that the room has had.
    pub(crate) fn masker(&self) -> &Masker {
        &self.masker
    }

    /// What it learns is masked in the targets' logs.
    pub(crate) fn typed_passwords(&self) -> &Masker {
        &self.typed_passwords
    }

    /// Starts a target and waits for it. If it already exists, returns it, or starts it afresh if it has failed.
    pub(crate) async fn register(
        &self,
        supervisor: Supervisor,
        identity: Arc<Identity>,
        command: Command,
        wait: Wait,
    ) -> Result<Target> {
        let supervisor = supervisor.masker(&self.masker.and(&self.typed_passwords));
        let waiter = loop {
            match self.admit(&supervisor, &identity, &command)? {
                Admission::Joined(entry) => break Waiter { previews: self, entry, since: Instant::now() },
                Admission::After(entry) => entry.server.stop().await?,
            }
        };
        let entry = &waiter.entry;
        let limit = match wait {
            Wait::Attached(limit) => Some(limit).filter(|_| entry.reporter.was_healthy()),
            Wait::Detached(limit) => Some(limit).inspect(|_| entry.keep()),
        };
        let outcome = within(limit, entry, entry.server.ready()).await;
        if outcome.is_ok() {
            entry.keep();
        } else if entry.has_failed() && !entry.reporter.was_healthy() {
            // The caller is told why, so nothing needs to stay.
            entry.reporter.silence();
            _ = entry.server.stop().await;
        }
        outcome
    }

    /// Decides under one lock, so that of two racing registrations only one starts anything.
    fn admit(
        &self,
        supervisor: &Supervisor,
        identity: &Arc<Identity>,
        command: &Command,
    ) -> Result<Admission> {
        let (mut entries, Identity { name, port, .. }) = (self.entries(), &**identity);
        if let Some(entry) = entries.get(name) {
            let differences = entry.identity.differences(identity);
            let never_ran = entry.has_failed() && !entry.reporter.was_healthy();
            if !differences.is_empty() && !entry.server.is_stopping() && !never_ran {
                return Err(TargetError::NameTaken { name: name.clone(), differences });
            }
            let admission =
                if !entry.has_failed() && entry.join() { Admission::Joined } else { Admission::After };
            return Ok(admission(Arc::clone(entry)));
        }
        match entries.values().find(|entry| entry.holds(*port)) {
            Some(entry) if entry.server.is_stopping() => return Ok(Admission::After(Arc::clone(entry))),
            Some(entry) => {
                return Err(TargetError::PortOfTarget { port: *port, name: entry.identity.name.clone() });
            }
            None if entries.len() >= MAX_TARGETS => return Err(TargetError::TooMany),
            None => {}
        }
        let reporter = Arc::new(Reporter::new(name, self.feed.clone()));
        let reports = Arc::clone(&reporter);
        let command = command.clone().on_change(move |change, status| reports.report(change, status));
        let server = supervisor.spawn(command).map_err(|error| match error.kind() {
            ErrorKind::PortClaimed(port) => TargetError::PortOfOtherRoom(*port),
            _ => error.into(),
        })?;
        let entry = Arc::new(Entry::new(Arc::clone(identity), server, reporter));
        entries.insert(name.clone(), Arc::clone(&entry));
        self.cancelled.lock().take_if(|cancelled| cancelled.name == *name);
        Ok(Admission::Joined(entry))
    }

    /// The restart goes on after `limit`, and without its caller.
    pub(crate) async fn restart(&self, name: &str, limit: Option<Duration>) -> Result<Target> {
        let entry = self.find(name)?;
        within(limit, &entry, entry.server.restart()).await
    }

    /// Waits until the target runs, has failed or has gone.
    pub(crate) async fn settled(&self, name: &str) {
        if let Ok(entry) = self.find(name) {
            _ = entry.server.ready().await;
        }
    }

    /// Returns when the target's processes have gone and it has been removed.
    pub(crate) async fn stop(&self, name: &str) -> Result<()> {
        let stopped = self.find(name)?.server.stop().await;
        drop(self.entries());
        Ok(stopped?)
    }

    /// Every target, by name.
    pub(crate) fn targets(&self) -> Vec<Target> {
        self.entries().values().filter_map(|entry| entry.target()).collect()
    }

    /// What each target was registered with, by name.
    pub(crate) fn identities(&self) -> Vec<Arc<Identity>> {
        self.entries().values().map(|entry| Arc::clone(&entry.identity)).collect()
    }

    pub(crate) fn target(&self, name: &str) -> Result<Target> {
        self.find(name)?.target().ok_or_else(|| self.not_found(name))
    }

    pub(crate) fn logs(&self, name: &str) -> Result<Logs> {
        Ok(self.find(name)?.server.logs().clone())
    }

    pub(crate) fn cancelled_start(&self) -> Option<CancelledStart> {
        self.cancelled.lock().clone()
    }

    /// Whether a target that has not failed has this port.
    pub(crate) fn holds(&self, port: u16) -> bool {
        self.entries().values().any(|entry| entry.holds(port))
    }

    /// Whether there is no target, in any state.
    pub(crate) fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// Whether a running target answers at this URL. Another process may have the same port on the other
    /// loopback address.
    #[cfg(feature = "store")]
    pub(crate) fn runs_at(&self, url: &crate::policy::LoopbackUrl) -> bool {
        self.entries().values().map(|entry| &entry.server).any(|server| {
            let own = server.url();
            let by_name = own.replace("127.0.0.1", "localhost").replace("[::1]", "localhost");
            let answers = [own, by_name].iter().any(|origin| url.as_str().starts_with(origin));
            answers && server.state() == ServerState::Running && !server.is_stopping()
        })
    }

    /// The name and the newest log lines of the target that has this port, or failed on it.
    #[cfg(feature = "browser")]
    pub(crate) fn newest_logs(&self, port: u16, tail: usize) -> Option<(String, Vec<String>)> {
        let entries = self.entries();
        let on_port = entries.values().filter(|entry| entry.identity.port == port);
        let entry = on_port.max_by_key(|entry| entry.holds(port))?;
        Some((entry.identity.name.clone(), entry.server.logs().tail(tail).lines))
    }

    /// Without the servers that have stopped, which are dropped here.
    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Entry>>> {
        let mut entries = self.entries.lock();
        entries.retain(|_, entry| entry.server.state() != ServerState::Stopped);
        entries
    }

    fn find(&self, name: &str) -> Result<Arc<Entry>> {
        let found = self.entries().get(name).cloned();
        found.ok_or_else(|| self.not_found(name))
    }

    fn not_found(&self, name: &str) -> TargetError {
        let others = self.entries().keys().cloned().collect();
        let cancelled = self.cancelled_start().filter(|cancelled| cancelled.name == name);
        TargetError::NotFound { name: name.into(), others, cancelled }
    }
}

/// The target once `start` has ended, or as it is after `limit`.
async fn within<T>(
    limit: Option<Duration>,
    entry: &Entry,
    start: impl Future<Output = std::result::Result<T, preview::Error>>,
) -> Result<Target> {
    if let Ok(outcome) = tokio::time::timeout(limit.unwrap_or(Duration::MAX), start).await {
        outcome?;
    }
    entry.target().ok_or_else(|| preview::Error::from(ErrorKind::Stopped).into())
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        if self.entry.leave() {
            let (name, after) = (self.entry.identity.name.clone(), self.since.elapsed());
            *self.previews.cancelled.lock() = Some(CancelledStart { name, after });
        }
    }
}

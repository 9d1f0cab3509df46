//! One target, and the calls that wait for its first start.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::events::Reporter;
use super::target::Target;
use crate::preview::{Server, ServerState};

/// What makes two registrations the same target. How long the caller would wait, and from which shell
/// it called, do not.
pub(crate) struct Identity {
    pub name: String,
    /// Absolute, with no links in it.
    pub cwd: PathBuf,
    pub argv: Vec<String>,
    pub port: u16,
    pub health_path: String,
    pub health_status: u16,
    pub env: BTreeMap<String, String>,
}

impl Identity {
    pub(super) fn differences(&self, other: &Self) -> Vec<&'static str> {
        let same = [
            ("cwd", self.cwd == other.cwd),
            ("argv", self.argv == other.argv),
            ("port", self.port == other.port),
            ("health_path", self.health_path == other.health_path),
            ("health_status", self.health_status == other.health_status),
            ("env", self.env == other.env),
        ];
        same.into_iter().filter(|(_, same)| !same).map(|(name, _)| name).collect()
    }
}

/// Variables are often secrets, so they stay out of logs.
impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Identity").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    pub identity: Arc<Identity>,
    pub server: Server,
    pub reporter: Arc<Reporter>,
    waiters: Mutex<Waiters>,
}

#[derive(Debug)]
struct Waiters {
    count: usize,
    /// The target stays when nobody waits for it.
    kept: bool,
}

impl Entry {
    /// With one waiter, who must [`leave`](Self::leave).
    pub(super) fn new(identity: Arc<Identity>, server: Server, reporter: Arc<Reporter>) -> Self {
        Self { identity, server, reporter, waiters: Mutex::new(Waiters { count: 1, kept: false }) }
    }

    pub(super) fn target(&self) -> Option<Target> {
        Target::of(&self.identity.name, &self.server)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.server.state() == ServerState::Failed
    }

    /// A failed target has given up its port.
    pub(super) fn holds(&self, port: u16) -> bool {
        self.identity.port == port && !self.has_failed()
    }

    /// Adds a waiter, unless the target is on its way out.
    pub(super) fn join(&self) -> bool {
        let mut waiters = self.waiters.lock();
        let joins = !self.server.is_stopping();
        waiters.count += usize::from(joins);
        joins
    }

    pub(super) fn keep(&self) {
        self.waiters.lock().kept = true;
    }

    /// Takes a waiter away. Returns whether that stopped a start which was still going on.
    pub(super) fn leave(&self) -> bool {
        let mut waiters = self.waiters.lock();
        waiters.count -= 1;
        if waiters.count > 0 || waiters.kept {
            return false;
        }
        let was_starting = !self.server.is_stopping() && !self.has_failed();
        self.server.begin_stop();
        was_starting
    }
}

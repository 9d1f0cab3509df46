//! What is known about one target, shared between its supervisor and those who ask.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Plan;
use super::failure::Failure;
use super::logs::Logs;
use crate::policy::FullAccess;

/// Longer than any stop takes, unless the supervisor's runtime is not being driven.
const STOP_DEADLINE: Duration = Duration::from_secs(20);

/// A supervised server, as it was when it was asked about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// Its name in the room.
    pub name: String,
    /// The address that last answered: on `127.0.0.1`, or on `[::1]` if only that did.
    pub url: String,
    /// The port that it was registered with.
    pub port: u16,
    /// The pid of its `argv`, while that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// Where it is in its life.
    pub state: TargetState,
    /// Whether its health path answers 200. A running target can be unhealthy.
    pub healthy: bool,
    /// How often it has been started again after a crash.
    pub restarts: u32,
    /// Why it is unhealthy, waiting or failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// That it listens on all interfaces, or that the listener is not its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// In a status reply, the last lines of a target that has failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
}

/// Where a [`Target`] is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TargetState {
    /// Its process has yet to answer for the first time.
    Starting,
    /// Its process has answered, and has not ended.
    Running,
    /// It crashed, and will be started again after a delay.
    Backoff,
    /// It is not tried again until it is registered again. Its logs are kept.
    Failed,
}

impl fmt::Display for TargetState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub(super) fn url_of(address: SocketAddr) -> String {
    format!("http://{address}/")
}

#[derive(Debug)]
pub(super) struct Record {
    pub plan: Arc<Plan>,
    pub logs: Arc<Logs>,
    pub status: watch::Sender<Status>,
    access: FullAccess,
    stop: CancellationToken,
    callers: Mutex<Callers>,
}

#[derive(Debug)]
pub(super) struct Status {
    pub target: Target,
    /// Why the supervisor gave up.
    pub failure: Option<Failure>,
    pub removed: bool,
}

#[derive(Debug)]
struct Callers {
    waiting: usize,
    /// One of them has been handed the target.
    served: bool,
}

impl Record {
    pub(super) fn new(plan: Arc<Plan>, access: FullAccess) -> (Arc<Self>, Registration) {
        let target = Target {
            name: plan.name.clone(),
            url: url_of((Ipv4Addr::LOCALHOST, plan.port).into()),
            port: plan.port,
            pid: None,
            state: TargetState::Starting,
            healthy: false,
            restarts: 0,
            detail: None,
            warnings: Vec::new(),
            logs: Vec::new(),
        };
        let record = Arc::new(Self {
            plan,
            logs: Arc::default(),
            status: watch::Sender::new(Status { target, failure: None, removed: false }),
            access,
            stop: CancellationToken::new(),
            callers: Mutex::new(Callers { waiting: 1, served: false }),
        });
        (Arc::clone(&record), Registration(record))
    }

    pub(super) fn target(&self) -> Target {
        self.status.borrow().target.clone()
    }

    pub(super) fn state(&self) -> TargetState {
        self.status.borrow().target.state
    }

    /// A failed target has given up its port.
    pub(super) fn holds(&self, port: u16) -> bool {
        self.plan.port == port && self.state() != TargetState::Failed
    }

    pub(super) fn is_ending(&self) -> bool {
        self.stop.is_cancelled() || self.access.is_revoked()
    }

    pub(super) async fn ending(&self) {
        self.stop.run_until_cancelled(self.access.revoked()).await;
    }

    /// Waits beside the other callers, unless the target is on its way out.
    pub(super) fn join(self: &Arc<Self>) -> Option<Registration> {
        let mut callers = self.callers.lock();
        (!self.is_ending()).then(|| {
            callers.waiting += 1;
            Registration(Arc::clone(self))
        })
    }

    pub(super) async fn stop(&self) -> Result<(), Failure> {
        self.stop.cancel();
        let mut status = self.status.subscribe();
        match tokio::time::timeout(STOP_DEADLINE, status.wait_for(|status| status.removed)).await {
            Ok(Ok(status)) if !matches!(status.failure, Some(Failure::Lingering)) => Ok(()),
            _ => Err(Failure::Lingering),
        }
    }
}

/// One call's interest in a target. If the last one goes before any was served, the target stops.
pub(super) struct Registration(Arc<Record>);

impl Registration {
    pub(super) fn logs(&self) -> &Logs {
        &self.0.logs
    }

    /// The target once it runs. One that is being restarted is returned as it is after `patience`;
    /// a first start has a deadline of its own.
    pub(super) async fn outcome(&self, patience: Duration) -> Result<Target, Failure> {
        let mut status = self.0.status.subscribe();
        let settled = status.wait_for(|status| {
            status.removed || matches!(status.target.state, TargetState::Running | TargetState::Failed)
        });
        if self.0.callers.lock().served {
            _ = tokio::time::timeout(patience, settled).await;
        } else {
            _ = settled.await;
        }
        let target = match &*self.0.status.borrow() {
            Status { failure: Some(failure), .. } => return Err(failure.clone()),
            Status { removed: true, .. } => return Err(Failure::Stopped),
            Status { target, .. } => target.clone(),
        };
        self.0.callers.lock().served = true;
        Ok(target)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut callers = self.0.callers.lock();
        callers.waiting -= 1;
        if callers.waiting == 0 && !callers.served {
            self.0.stop.cancel();
        }
    }
}

//! Development servers under supervision.
//!
//! [`Previews`] holds a [`Record`] for each target. One task, the [`Supervisor`], starts the target,
//! probes it, restarts it and at last removes the record. Everyone else only reads the record or
//! asks it to stop, so a caller that goes away can leave nothing half done.

mod escapes;
mod failure;
mod health;
mod logs;
mod mask;
mod plan;
mod ports;
mod probe;
mod record;
mod run;
#[cfg(target_os = "linux")]
mod sockets;
mod supervisor;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub use logs::LogFollower;
pub(crate) use logs::Tail;
pub use mask::Masker;
pub(crate) use plan::Plan;
pub(crate) use ports::PortClaims;
pub(crate) use probe::HealthPath;
pub use record::{Target, TargetState};

use crate::error::{Error, Result};
use crate::event::Feed;
use crate::policy::FullAccess;
use failure::Failure;
use record::{Record, Registration};
use supervisor::Supervisor;

const MAX_TARGETS: usize = 16;
/// How many log lines go with a failed start.
const FAILURE_TAIL: usize = 40;

type Records = Arc<Mutex<BTreeMap<String, Arc<Record>>>>;

/// One room's targets.
#[derive(Debug)]
pub(crate) struct Previews {
    feed: Feed,
    records: Records,
    masker: Masker,
}

/// What allows a target to start.
#[derive(Clone)]
pub(crate) struct Warrant {
    pub access: FullAccess,
    pub ports: PortClaims,
    /// Asked before every start, since the room's settings may have changed since the first.
    pub permits: Arc<dyn Fn(&Plan) -> bool + Send + Sync>,
}

/// A registration that failed, with the last lines of whatever it ran.
pub(crate) struct Refusal {
    pub error: Error,
    pub logs: Option<Vec<String>>,
}

enum Admission {
    Waiting(Registration),
    /// The name or the port is that of a target on its way out.
    After(Arc<Record>),
}

impl Previews {
    pub(crate) fn new(feed: Feed) -> Self {
        Self { feed, records: Records::default(), masker: Masker::new() }
    }

    /// Knows the secrets of every target that the room has had.
    pub(crate) fn masker(&self) -> &Masker {
        &self.masker
    }

    /// Starts a target and waits until it is healthy. If it already exists, returns it, or starts it
    /// afresh if it has failed. Dropping the future undoes a start that nobody else waits for.
    pub(crate) async fn register(&self, plan: Plan, warrant: Warrant) -> Result<Target, Refusal> {
        let (plan, unstarted) = (Arc::new(plan), |error| Refusal { error, logs: None });
        loop {
            match self.admit(&plan, &warrant).map_err(|failure| unstarted(failure.into()))? {
                Admission::After(record) => {
                    record.stop().await.map_err(|failure| unstarted(failure.into()))?
                }
                Admission::Waiting(registration) => {
                    return registration.outcome(plan.timeout).await.map_err(|failure| Refusal {
                        logs: failure.ran().then(|| registration.logs().tail(FAILURE_TAIL).lines),
                        error: failure.into(),
                    });
                }
            }
        }
    }

    /// Decides under one lock, so that of two racing registrations only one starts anything.
    fn admit(&self, plan: &Arc<Plan>, warrant: &Warrant) -> Result<Admission, Failure> {
        let mut records = self.records.lock();
        if let Some(record) = records.get(&plan.name) {
            let differences = record.plan.differences(plan);
            if !differences.is_empty() && !record.is_ending() {
                return Err(Failure::NameTaken { name: plan.name.clone(), differences });
            }
            let joined = if record.state() == TargetState::Failed { None } else { record.join() };
            return Ok(joined.map_or_else(|| Admission::After(Arc::clone(record)), Admission::Waiting));
        }
        match records.values().find(|record| record.holds(plan.port)) {
            Some(record) if record.is_ending() => return Ok(Admission::After(Arc::clone(record))),
            Some(record) => {
                return Err(Failure::PortOfTarget { port: plan.port, name: record.plan.name.clone() });
            }
            None if records.len() >= MAX_TARGETS => return Err(Failure::TooMany),
            None => {}
        }
        let claim = warrant.ports.claim(plan.port).ok_or(Failure::PortOfOtherRoom(plan.port))?;
        plan.env.iter().for_each(|(name, value)| self.masker.add_variable(name, value));
        let hold = warrant.access.hold()?;
        let (record, registration) = Record::new(Arc::clone(plan), warrant.access.clone());
        records.insert(plan.name.clone(), Arc::clone(&record));
        // A runtime that is shutting down drops the supervisor at once, and that takes this lock.
        drop(records);
        let (feed, records) = (self.feed.clone(), Arc::clone(&self.records));
        tokio::spawn(Supervisor::new(record, records, feed, warrant.clone(), claim, hold).live());
        Ok(Admission::Waiting(registration))
    }

    /// Returns when the target's processes have gone and it has been removed.
    pub(crate) async fn stop(&self, name: &str) -> Result<()> {
        Ok(self.find(name)?.stop().await?)
    }

    /// Every target, by name.
    pub(crate) fn targets(&self) -> Vec<Target> {
        self.records.lock().values().map(|record| record.target()).collect()
    }

    pub(crate) fn target(&self, name: &str) -> Result<Target> {
        Ok(self.find(name)?.target())
    }

    pub(crate) fn logs(&self, name: &str, tail: usize) -> Result<Tail> {
        Ok(self.find(name)?.logs.tail(tail))
    }

    pub(crate) fn follow(&self, name: &str, tail: usize) -> Result<LogFollower> {
        Ok(self.find(name)?.logs.follow(tail))
    }

    /// Whether there is no target, in any state.
    pub(crate) fn is_empty(&self) -> bool {
        self.records.lock().is_empty()
    }

    /// Whether a running target answers at this URL. A stranger may have the same port on the other loopback address.
    #[cfg(feature = "store")]
    pub(crate) fn runs_at(&self, url: &crate::policy::LoopbackUrl) -> bool {
        let runs = |record: &Record| record.state() == TargetState::Running && !record.is_ending();
        let answers = |record: &Record| {
            let origins = [record.target().url, format!("http://localhost:{}/", record.plan.port)];
            origins.iter().any(|origin| url.as_str().starts_with(origin))
        };
        self.records.lock().values().any(|record| runs(record) && answers(record))
    }

    /// The name and the newest log lines of the target that has this port, or failed on it.
    #[cfg(feature = "browser")]
    pub(crate) fn newest_logs(&self, port: u16, tail: usize) -> Option<(String, Vec<String>)> {
        let records = self.records.lock();
        let on_port = records.values().filter(|record| record.plan.port == port);
        let record = on_port.max_by_key(|record| record.holds(port))?;
        Some((record.plan.name.clone(), record.logs.tail(tail).lines))
    }

    fn find(&self, name: &str) -> Result<Arc<Record>, Failure> {
        let records = self.records.lock();
        let missing =
            || Failure::NoSuchTarget { name: name.into(), others: records.keys().cloned().collect() };
        records.get(name).cloned().ok_or_else(missing)
    }
}

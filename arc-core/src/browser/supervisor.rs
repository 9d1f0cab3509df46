//! The life of one session. It has a thread and a runtime of its own, since it outlives the call,
//! and may outlive the runtime, that opened it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;

use super::devtools::{Link, Pump};
use super::driver::{Driver, START_DEADLINE, unprepared};
use super::error::End;
use super::install::{Programs, missing};
use super::page::Memory;
use super::sessions::Table;
use super::{BrowserError, Browsers, Result};
use crate::environment::Environment;
use crate::event::{self, EventKind, Feed};
use crate::policy::{FullAccess, Hold};

/// How often a driver may pick a port. Among 1,000 listeners about one pick in 15 is taken.
const PORT_PICKS: usize = 8;

#[derive(Debug)]
pub(super) struct Session {
    pub agent: Arc<str>,
    pub started_at: String,
    pub link: Link,
    /// Locked for the length of a call, so that an agent's calls take turns.
    pub memory: Arc<tokio::sync::Mutex<Memory>>,
    pub last_used: Mutex<Instant>,
    /// Cancelled when the processes, the files and the slot have been given up.
    pub gone: CancellationToken,
}

impl Session {
    pub(super) fn new(agent: &Arc<str>, browsers: &Browsers) -> Self {
        Self {
            agent: Arc::clone(agent),
            started_at: event::now(),
            link: Link::new(browsers.reserved.clone()),
            memory: Arc::default(),
            last_used: Mutex::new(Instant::now()),
            gone: CancellationToken::new(),
        }
    }

    pub(super) fn unused_for(&self) -> Duration {
        self.memory.try_lock().map_or(Duration::ZERO, |_| self.last_used.lock().elapsed())
    }

    async fn idle(&self, limit: Duration) {
        let mut left = limit;
        while !left.is_zero() {
            tokio::time::sleep(left).await;
            left = limit.saturating_sub(self.unused_for());
        }
    }
}

/// Says whether the browser came up.
pub(super) type Started = oneshot::Receiver<Result<()>>;

pub(super) struct Start {
    pub session: Arc<Session>,
    pub browsers: Browsers,
    pub programs: Programs,
    pub environment: Environment,
    pub access: FullAccess,
    pub hold: Hold,
    pub slot: OwnedSemaphorePermit,
    pub table: Arc<Mutex<Table>>,
    pub feed: Feed,
}

pub(super) fn spawn(start: Start) -> Result<Started> {
    let (report, started) = oneshot::channel();
    let thread = std::thread::Builder::new().name("arc-browser".into());
    thread.spawn(move || start.live(report)).map_err(unprepared)?;
    Ok(started)
}

impl Start {
    fn live(self, report: oneshot::Sender<Result<()>>) {
        let mut report = Some(report);
        let failure = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                let life = AssertUnwindSafe(|| runtime.block_on(self.supervise(&mut report)));
                std::panic::catch_unwind(life).unwrap_or(BrowserError::Ended(End::Crashed))
            }
            Err(error) => unprepared(error),
        };
        let Self { session, slot, table, feed, hold, .. } = self;
        let end = session.link.end(End::Crashed);
        drop(slot);
        // A session that never came up leaves no trace.
        table.lock().retire(&session.agent, if report.is_some() { End::Closed } else { end });
        match report {
            Some(report) => drop(report.send(Err(failure))),
            None => {
                let (agent, reason) = (session.agent.to_string(), end.reason());
                feed.post(EventKind::SessionClosed { agent, reason });
            }
        }
        session.gone.cancel();
        drop(hold);
    }

    /// Returns, with the reason, when the session has ended and its processes have gone.
    async fn supervise(&self, report: &mut Option<oneshot::Sender<Result<()>>>) -> BrowserError {
        for _ in 0..PORT_PICKS {
            match self.run_driver(report).await {
                BrowserError::PortTaken => {}
                reason => return reason,
            }
        }
        BrowserError::PortTaken
    }

    /// The life of one driver. It ends the session too, unless the driver's port was taken.
    async fn run_driver(&self, report: &mut Option<oneshot::Sender<Result<()>>>) -> BrowserError {
        let (mut driver, output) = match Driver::start(&self.programs, &self.environment, &self.access).await
        {
            Ok(started) => started,
            Err(error) => return error,
        };
        let link = &self.session.link;
        let serve = async {
            let start = async {
                match driver.connect(output, &self.programs.chrome, &self.browsers.reserved).await {
                    Ok(client) => Pump::start(client, link)
                        .await
                        .map_err(|error| BrowserError::Unstarted(error.to_string())),
                    Err(error @ BrowserError::PortTaken) => Err(error),
                    // A faulty installation is the likelier cause, and has a better remedy.
                    Err(error) => Err(self.programs.clone().check().await.err().unwrap_or(error)),
                }
            };
            let slow = |_| missing(format!("the browser did not start in {} s", START_DEADLINE.as_secs()));
            let pump = tokio::time::timeout(START_DEADLINE, start).await.map_err(slow)??;
            report.take().map(|report| report.send(Ok(())));
            tokio::select! {
                () = pump.run() => Ok(End::Crashed),
                () = self.session.idle(self.browsers.config.idle_limit) => Ok(End::Idle),
            }
        };
        let outcome = tokio::select! {
            biased;
            () = self.access.revoked() => Ok(End::Revoked),
            end = link.ending() => Ok(end),
            outcome = serve => outcome,
        };
        let reason = match outcome {
            Ok(end) => BrowserError::Ended(link.end(end)),
            Err(error @ BrowserError::PortTaken) => error,
            Err(error) => {
                link.end(End::Crashed);
                error
            }
        };
        driver.stop().await;
        reason
    }
}

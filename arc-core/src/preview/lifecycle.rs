//! The task of one server, which alone starts it, probes it, restarts it and stops it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep};

use super::error::{self, Error, ErrorKind};
use super::health::{self, Monitor, Serving};
use super::ports::{self, Claim, PortClaims};
use super::probe::Prober;
use super::run::Run;
use super::shared::{Published, RestartRequest, Shared};
use super::status::{Change, ServerState, ServerStatus};
use crate::mask::Masker;
use crate::policy::Hold;
use crate::seal::Missing;

const MAX_FAILURES: u32 = 5;
/// Doubles with each failure in a row, so the longest is 4 s.
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// How long a server must stay healthy for its earlier failures to be forgotten.
const HEALTHY_STRETCH: Duration = Duration::from_secs(10);

/// Dropping it marks the server as stopped, so that happens even if its runtime goes first.
pub(super) struct Lifecycle {
    shared: Arc<Shared>,
    masker: Masker,
    ports: PortClaims,
    claim: Option<Claim>,
    /// Kept here, like the run, so that a stop which interrupts a start still waits for its processes.
    launch: Option<BoxFuture<'static, Result<Run, Error>>>,
    run: Option<Run>,
    failures: u32,
    /// Some process of the last run did not end.
    lingering: bool,
    /// Makes a revocation wait until the server has stopped.
    _hold: Hold,
}

impl Lifecycle {
    pub(super) fn new(
        shared: Arc<Shared>,
        masker: Masker,
        ports: PortClaims,
        claim: Claim,
        _hold: Hold,
    ) -> Self {
        let claim = Some(claim);
        Self { shared, masker, ports, claim, launch: None, run: None, failures: 0, lingering: false, _hold }
    }

    pub(super) async fn run(mut self, mut requests: UnboundedReceiver<RestartRequest>) {
        let shared = Arc::clone(&self.shared);
        let mut prober = Prober::new(&shared.command, shared.command.port, shared.logs.clone());
        loop {
            let resealed = shared.resealed();
            let request = tokio::select! {
                biased;
                () = shared.stopping() => break,
                Some(request) = allowed_restart(&shared, &mut requests) => Some(request),
                () = resealed => None,
                never = self.supervise(&mut prober) => match never {},
            };
            self.failures = 0;
            self.enter(ServerState::Starting, Change::Restarting(Duration::ZERO));
            _ = request.map(|request| request.send(Ok(())));
        }
        self.end_run().await;
    }

    async fn supervise(&mut self, prober: &mut Prober) -> Infallible {
        self.end_run().await;
        let mut started = self.start(prober).await;
        let error = loop {
            match started {
                Ok(serving) => {
                    let crash = self.watch(prober, serving).await;
                    started = self.recover(prober, crash).await;
                }
                Err(error) => break error,
            }
        };
        self.end_run().await;
        self.claim = None;
        let error = self.shared.diagnosed(error).await;
        self.enter(ServerState::Failed, Change::Failed(error));
        std::future::pending().await
    }

    async fn start(&mut self, prober: &mut Prober) -> Result<Serving, Error> {
        let shared = Arc::clone(&self.shared);
        let Shared { command, logs, access, .. } = &*shared;
        command.ask_guard().await?;
        if self.claim.is_none() {
            self.claim = Some(self.ports.claim(command.port)?);
        }
        ports::ensure_free(command.port).await?;
        let launch = Run::start(Arc::clone(command), access.clone(), logs.clone());
        let launched = self.launch.insert(Box::pin(launch)).await;
        self.launch = None;
        let run = self.run.insert(launched?);
        let (process, pid) = (Arc::clone(&run.process), run.pid);
        prober.site = run.site.clone();
        self.update(Some(Change::Started), |status| {
            status.restarts += u32::from(status.state == ServerState::Backoff);
            (status.state, status.pid, status.detail) = (ServerState::Starting, Some(pid), None);
        });
        health::first_answer(command, logs, prober, process).await
    }

    /// Reports changes of health until the process ends.
    async fn watch(&mut self, prober: &mut Prober, serving: Serving) -> Error {
        let (command, process) = (Arc::clone(&self.shared.command), Arc::clone(&serving.process));
        self.show_health(Ok(&serving));
        let (mut monitor, mut healthy_since) = (Monitor::new(prober, serving), Some(Instant::now()));
        loop {
            let health = tokio::select! {
                biased;
                exit = process.exited() => return error::exited(exit),
                health = monitor.next() => health,
            };
            healthy_since = health.is_ok().then(|| healthy_since.unwrap_or_else(Instant::now));
            if healthy_since.is_some_and(|since| since.elapsed() >= HEALTHY_STRETCH) {
                self.failures = 0;
            }
            self.show_health(health.map_err(|problem| problem.describe(command.port, &command.health_path)));
        }
    }

    fn show_health(&self, health: Result<&Serving, String>) {
        let change = if health.is_ok() { Change::Healthy } else { Change::Unhealthy };
        let has_changed = self.shared.status.lock().healthy != health.is_ok();
        self.update(has_changed.then_some(change), |status| {
            (status.state, status.healthy) = (ServerState::Running, health.is_ok());
            status.detail = health.as_ref().err().map(|problem| self.masker.mask(problem).into());
            if let Ok(serving) = health {
                (status.url, status.warnings) = (serving.endpoint.url(), serving.warnings.clone());
                status.warnings.extend(self.run.as_ref().and_then(|run| run.warning.clone()));
            }
        });
    }

    /// Starts the server again, as often as it may be, until it is healthy.
    async fn recover(&mut self, prober: &mut Prober, mut error: Error) -> Result<Serving, Error> {
        loop {
            self.failures += 1;
            self.enter(ServerState::Backoff, Change::Crashed(self.shared.with_output(error.clone())));
            self.end_run().await;
            if self.failures == MAX_FAILURES {
                let last = Box::new(error.kind().clone());
                return Err(ErrorKind::GaveUp { failures: MAX_FAILURES, last }.into());
            }
            let delay = FIRST_DELAY * 2_u32.pow(self.failures - 1);
            self.update(Some(Change::Restarting(delay)), |_| {});
            sleep(delay).await;
            match self.start(prober).await {
                Err(next) if *next.kind() != ErrorKind::Refused => error = next,
                outcome => return outcome,
            }
        }
    }

    /// Waits until every process has gone. The launch and the run are kept until then, in case this
    /// is cancelled.
    async fn end_run(&mut self) {
        if let Some(launch) = &mut self.launch {
            self.run = launch.await.ok();
            self.launch = None;
        }
        if let Some(run) = &self.run {
            self.lingering = !run.end().await;
            self.run = None;
        }
    }

    /// Moves to a state in which no process answers.
    fn enter(&self, state: ServerState, change: Change) {
        let detail = match &change {
            Change::Crashed(error) | Change::Failed(error) => {
                Some(match error.missing().first().and_then(Missing::command) {
                    Some(command) => format!("{error} ({command})"),
                    None => error.to_string(),
                })
            }
            Change::Stopped if self.lingering => Some(ErrorKind::Lingering.to_string()),
            _ => None,
        };
        self.update(Some(change), |status| {
            (status.state, status.pid, status.healthy) = (state, None, false);
            status.detail = detail.map(|detail| self.masker.mask(&detail).into());
            status.warnings.clear();
        });
    }

    fn update(&self, change: Option<Change>, edit: impl FnOnce(&mut ServerStatus)) {
        // A stop ends the process too, and that is no fault of the server's.
        if self.shared.is_stopping() && !matches!(change, Some(Change::Stopped)) {
            return;
        }
        let status = {
            let mut status = self.shared.status.lock();
            edit(&mut status);
            status.clone()
        };
        if let (Some(change), Some(report)) = (&change, &self.shared.command.on_change) {
            report(change, &status);
        }
        let error = match change {
            Some(Change::Failed(error)) => Some(error),
            Some(Change::Stopped) if self.lingering => Some(ErrorKind::Lingering.into()),
            _ => None,
        };
        self.shared.published.send_replace(Published { status, error });
    }
}

/// The next request that the command's guard allows. The server goes on meanwhile.
async fn allowed_restart(
    shared: &Shared,
    requests: &mut UnboundedReceiver<RestartRequest>,
) -> Option<RestartRequest> {
    loop {
        let request = requests.recv().await?;
        match shared.command.ask_guard().await {
            Ok(()) => return Some(request),
            refusal => _ = request.send(refusal),
        }
    }
}

impl Drop for Lifecycle {
    fn drop(&mut self) {
        self.claim = None;
        self.shared.stop.cancel();
        self.shared.logs.close();
        self.enter(ServerState::Stopped, Change::Stopped);
    }
}

//! When a server counts as healthy: its health path answers as it should, and the answer is its own.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::command::Command;
use super::error::{self, Error, ErrorKind};
use super::logs::Logs;
use super::ports::{self, Listener};
use super::probe::{Endpoint, Prober};
use super::problem::HealthProblem;
use super::site::Site;
use crate::process::Process;

/// In turns, so that nothing that a server prints on a timer keeps step with the probes and is taken
/// for their log lines.
const PROBE_INTERVALS: [Duration; 2] = [Duration::from_millis(1600), Duration::from_millis(2400)];
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// A server that reloads itself may drop one request, so a failure is checked again after this.
const CONFIRM_AFTER: Duration = Duration::from_millis(500);
/// How often a healthy server's listener is looked up, where a change cannot be seen more cheaply.
const IDENTIFY_EVERY: Duration = Duration::from_secs(30);
const LOOK_FOR_MOVE_EVERY: Duration = Duration::from_secs(1);
/// The least time for which a server may serve another port before it opens its own.
const MIN_MOVE_WAIT: Duration = Duration::from_secs(5);

/// A process that has answered.
pub(super) struct Serving {
    pub process: Arc<Process>,
    pub endpoint: Endpoint,
    pub warnings: Vec<String>,
    site: Site,
    /// Whether the listener is known to be one of the server's processes.
    own: bool,
    fingerprint: Option<Vec<u32>>,
    identified: Instant,
}

impl Serving {
    /// `None` if the machine's listeners cannot be read.
    async fn identify(site: &Site, process: &Arc<Process>, endpoint: Endpoint) -> Option<Self> {
        let (mut found, port) = (Self::unidentified(site, process, endpoint), endpoint.address.port());
        let listeners = site.listeners(Some(port), process.descendants()).await?;
        let serving = || listeners.iter().filter(|listener| listener.serves(endpoint.address));
        found.own = serving().any(|listener| listener.own);
        if !found.own {
            let owner = serving().next().map_or("another user's process", |listener| &listener.process);
            found.warnings.push(format!(
                "the listener on port {port} is not the server's own but {owner}, which stopping the server may \
                 leave running"
            ));
        }
        // A seal has no interface but loopback.
        if !site.is_sealed() && listeners.iter().any(|listener| listener.ip().is_unspecified()) {
            found.warnings.push(format!(
                "port {port} is open on all interfaces, so other machines can reach it; bind it to 127.0.0.1"
            ));
        }
        Some(found)
    }

    fn unidentified(site: &Site, process: &Arc<Process>, endpoint: Endpoint) -> Self {
        let (process, identified) = (Arc::clone(process), Instant::now());
        let (fingerprint, site) = (site.fingerprint(endpoint.address.port()), site.clone());
        Self { process, endpoint, warnings: Vec::new(), site, own: false, fingerprint, identified }
    }

    fn may_have_changed(&self) -> bool {
        match self.site.fingerprint(self.endpoint.address.port()) {
            None => self.identified.elapsed() >= IDENTIFY_EVERY,
            now => now != self.fingerprint,
        }
    }
}

/// Waits for a process that has just been started to become healthy.
pub(super) async fn first_answer(
    command: &Command,
    logs: &Logs,
    prober: &mut Prober,
    process: Arc<Process>,
) -> Result<Serving, Error> {
    let site = prober.site.clone();
    let answer = async {
        let mut problem = HealthProblem::NoAnswer;
        match timeout(command.timeout, poll(prober, &mut problem)).await {
            Ok(endpoint) => Ok(Serving::identify(&site, &process, endpoint)
                .await
                .unwrap_or_else(|| Serving::unidentified(&site, &process, endpoint))),
            Err(_) => Err(timed_out(command, &site, &process, problem).await.into()),
        }
    };
    tokio::select! {
        biased;
        exit = process.exited() => Err(error::exited(exit)),
        outcome = answer => outcome,
        kind = moved(command, logs, &site, &process) => Err(kind.into()),
    }
}

/// Asks often at first, so that the wait is a small share of the server's own start.
async fn poll(prober: &mut Prober, last: &mut HealthProblem) -> Endpoint {
    let (began, mut limit) = (Instant::now(), ANSWER_WITHIN);
    loop {
        let mut check = std::pin::pin!(prober.check(limit));
        let outcome = match timeout(CONFIRM_AFTER, &mut check).await {
            Ok(outcome) => outcome,
            Err(_) => {
                // While a request hangs, the port is no longer known to be closed.
                if *last == HealthProblem::Closed {
                    *last = HealthProblem::NoAnswer;
                }
                check.await
            }
        };
        match outcome {
            Ok(endpoint) => return endpoint,
            Err(problem) => *last = problem,
        }
        let pause = match last {
            HealthProblem::Closed => (began.elapsed() / 32).min(Duration::from_millis(100)),
            // A first page may be slow to compile.
            HealthProblem::NoAnswer => {
                limit *= 2;
                Duration::ZERO
            }
            // Each of these requests is work for the server, and a line in its log.
            _ => (began.elapsed() / 5).clamp(Duration::from_millis(10), Duration::from_millis(500)),
        };
        sleep(pause).await;
    }
}

async fn timed_out(command: &Command, site: &Site, process: &Process, problem: HealthProblem) -> ErrorKind {
    let Command { port, timeout, .. } = *command;
    let own = if problem == HealthProblem::Closed { own_listeners(site, process).await } else { Vec::new() };
    if own.is_empty() || own.iter().any(|listener| is_on_loopback(listener, port)) {
        return ErrorKind::TimedOut { timeout, port, path: command.health_path.clone(), problem };
    }
    ErrorKind::WrongAddress { port, listening: own.iter().map(|listener| listener.address).collect() }
}

/// Resolves if the server has settled on another port, which spares the caller the whole timeout.
/// A debugger's or a back end's port may open first, so the other port must have been open for a
/// while and must answer the health path.
async fn moved(command: &Command, logs: &Logs, site: &Site, process: &Process) -> ErrorKind {
    let (port, wait, mut since) = (command.port, MIN_MOVE_WAIT.max(command.timeout / 6), None);
    loop {
        sleep(LOOK_FOR_MOVE_EVERY).await;
        let listeners = own_listeners(site, process).await;
        if listeners.is_empty() || listeners.iter().any(|listener| listener.address.port() == port) {
            since = None;
        } else if since.get_or_insert_with(Instant::now).elapsed() >= wait {
            since = None;
            for listener in listeners.iter().filter(|other| is_on_loopback(other, other.address.port())) {
                let mut prober = Prober::new(command, listener.address.port(), logs.clone());
                prober.site = site.clone();
                if prober.check(CONFIRM_AFTER).await.is_ok()
                    && !ports::accepts(port, |address| site.connect(address)).await
                {
                    return ErrorKind::WrongAddress { port, listening: vec![listener.address] };
                }
            }
        }
    }
}

fn is_on_loopback(listener: &Listener, port: u16) -> bool {
    ports::loopback(port).into_iter().any(|address| listener.serves(address))
}

async fn own_listeners(site: &Site, process: &Process) -> Vec<Listener> {
    let all = site.listeners(None, process.descendants()).await;
    all.into_iter().flatten().filter(|listener| listener.own).collect()
}

/// Probes a server that has been healthy.
pub(super) struct Monitor<'a> {
    prober: &'a mut Prober,
    serving: Serving,
    intervals: [Duration; 2],
    /// The last probe failed, so the port may have changed hands.
    last_failed: bool,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(prober: &'a mut Prober, serving: Serving) -> Self {
        Self { prober, serving, intervals: PROBE_INTERVALS, last_failed: false }
    }

    /// The result of the next probe, when that is due.
    pub(super) async fn next(&mut self) -> Result<&Serving, HealthProblem> {
        sleep(self.intervals[0]).await;
        self.intervals.reverse();
        let was_healthy = !self.last_failed;
        let mut result = self.probe().await;
        if was_healthy && result.as_ref().is_err_and(|problem| *problem != HealthProblem::NoAnswer) {
            sleep(CONFIRM_AFTER).await;
            result = self.probe().await;
        }
        result.map(|()| &self.serving)
    }

    async fn probe(&mut self) -> Result<(), HealthProblem> {
        let last_failed = std::mem::replace(&mut self.last_failed, true);
        let endpoint = self.prober.check(ANSWER_WITHIN).await?;
        let is_stale = last_failed || endpoint != self.serving.endpoint || self.serving.may_have_changed();
        if is_stale
            && let Some(now) = Serving::identify(&self.serving.site, &self.serving.process, endpoint).await
        {
            if self.serving.own && !now.own {
                return Err(HealthProblem::PortTakenOver);
            }
            self.serving = now;
        }
        self.last_failed = false;
        Ok(())
    }
}

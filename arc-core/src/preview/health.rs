//! When a target counts as healthy: its health path answers 200, and the answer is its own.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::Plan;
use super::failure::Failure;
use super::ports::{self, Listener};
use super::probe::{self, Problem};
use crate::process::Process;

const PROBE_EVERY: Duration = Duration::from_secs(2);
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// A server that reloads itself may drop one request, so a failure is checked again after this.
const CONFIRM_AFTER: Duration = Duration::from_millis(500);
/// How often a healthy target's listener is looked up, where a change cannot be seen more cheaply.
const IDENTIFY_EVERY: Duration = Duration::from_secs(30);
const LOOK_FOR_MOVE_EVERY: Duration = Duration::from_secs(1);
/// The least time for which a server may serve another port before it opens its own.
const MOVE_PATIENCE: Duration = Duration::from_secs(5);

/// A process that has answered.
pub(super) struct Serving {
    pub process: Arc<Process>,
    pub address: SocketAddr,
    pub warnings: Vec<String>,
    /// Whether the listener is known to be one of the target's processes.
    own: bool,
    fingerprint: Option<Vec<u32>>,
    identified: Instant,
}

impl Serving {
    /// `None` if the machine's listeners cannot be read.
    async fn identify(process: &Arc<Process>, address: SocketAddr) -> Option<Self> {
        let (mut found, port) = (Self::unidentified(process, address), address.port());
        let listeners = ports::listeners_on(port, process.descendants()).await?;
        let serving = || listeners.iter().filter(|listener| listener.serves(address));
        found.own = serving().any(|listener| listener.own);
        if !found.own {
            let owner = serving().next().map_or("another user's process", |listener| &listener.process);
            found.warnings.push(format!(
                "the listener on port {port} is not the target's own but {owner}, which stopping the target may \
                 leave running"
            ));
        }
        if listeners.iter().any(|listener| listener.ip().is_unspecified()) {
            found.warnings.push(format!(
                "port {port} is open on all interfaces, so other machines can reach it; bind it to 127.0.0.1"
            ));
        }
        Some(found)
    }

    fn unidentified(process: &Arc<Process>, address: SocketAddr) -> Self {
        let (process, identified) = (Arc::clone(process), Instant::now());
        let fingerprint = ports::fingerprint(address.port());
        Self { process, address, warnings: Vec::new(), own: false, fingerprint, identified }
    }

    fn may_have_changed(&self) -> bool {
        match ports::fingerprint(self.address.port()) {
            None => self.identified.elapsed() >= IDENTIFY_EVERY,
            now => now != self.fingerprint,
        }
    }
}

/// Waits for a process that has just been started to become healthy.
pub(super) async fn first_answer(plan: &Plan, process: Arc<Process>) -> Result<Serving, Failure> {
    let answer = async {
        let mut problem = Problem::Silent;
        match timeout(plan.timeout, poll(plan, &mut problem)).await {
            Ok(address) => Ok(Serving::identify(&process, address)
                .await
                .unwrap_or_else(|| Serving::unidentified(&process, address))),
            Err(_) => Err(timed_out(plan, &process, problem).await),
        }
    };
    tokio::select! {
        biased;
        exit = process.exited() => Err(Failure::Exited(exit)),
        outcome = answer => outcome,
        failure = moved(plan, &process) => Err(failure),
    }
}

/// Asks often at first, so that the wait is a small share of the server's own start.
async fn poll(plan: &Plan, last: &mut Problem) -> SocketAddr {
    let (began, mut limit) = (Instant::now(), ANSWER_WITHIN);
    loop {
        // While a request hangs, the port is no longer known to be closed.
        let mut check = std::pin::pin!(probe::check(plan.port, &plan.health_path, limit));
        let outcome = match timeout(CONFIRM_AFTER, &mut check).await {
            Ok(outcome) => outcome,
            Err(_) => {
                *last = Problem::Silent;
                check.await
            }
        };
        match outcome {
            Ok(address) => return address,
            Err(problem) => *last = problem,
        }
        let pause = match last {
            Problem::Closed => (began.elapsed() / 32).min(Duration::from_millis(100)),
            // A first page may be slow to compile.
            Problem::Silent => {
                limit *= 2;
                Duration::ZERO
            }
            // Each of these requests is a line in the server's log.
            _ => (began.elapsed() / 5).clamp(Duration::from_millis(10), Duration::from_millis(500)),
        };
        sleep(pause).await;
    }
}

async fn timed_out(plan: &Plan, process: &Process, problem: Problem) -> Failure {
    let taken = if problem == Problem::Closed { own_listeners(process).await } else { Vec::new() };
    if taken.is_empty() || taken.iter().any(|listener| is_on_loopback(listener, plan.port)) {
        let (seconds, hint) = (plan.timeout.as_secs_f32(), problem.hint());
        return Failure::TimedOut { seconds, problem: problem.describe(plan), hint };
    }
    Failure::Moved { port: plan.port, taken: taken.iter().map(|listener| listener.address).collect() }
}

/// Resolves if the server has settled on another port, which spares the caller the whole timeout.
/// A debugger's or a back end's port may open first, so the other port must have been open for a
/// while and must answer the health path.
async fn moved(plan: &Plan, process: &Process) -> Failure {
    let (patience, mut since) = (MOVE_PATIENCE.max(plan.timeout / 6), None);
    loop {
        sleep(LOOK_FOR_MOVE_EVERY).await;
        let listeners = own_listeners(process).await;
        if listeners.is_empty() || listeners.iter().any(|listener| listener.address.port() == plan.port) {
            since = None;
        } else if since.get_or_insert_with(Instant::now).elapsed() >= patience {
            since = None;
            for listener in listeners.iter().filter(|other| is_on_loopback(other, other.address.port())) {
                let answers = probe::check(listener.address.port(), &plan.health_path, CONFIRM_AFTER).await;
                if answers.is_ok() && !probe::accepts(plan.port).await {
                    return Failure::Moved { port: plan.port, taken: vec![listener.address] };
                }
            }
        }
    }
}

fn is_on_loopback(listener: &Listener, port: u16) -> bool {
    ports::loopback(port).into_iter().any(|address| listener.serves(address))
}

async fn own_listeners(process: &Process) -> Vec<Listener> {
    ports::scan(Some(process.descendants()))
        .await
        .into_iter()
        .flatten()
        .filter(|listener| listener.own)
        .collect()
}

/// Probes a target that has been healthy.
pub(super) struct Monitor<'a> {
    plan: &'a Plan,
    serving: Serving,
    /// The last probe failed, so the port may have changed hands.
    lapsed: bool,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(plan: &'a Plan, serving: Serving) -> Self {
        Self { plan, serving, lapsed: false }
    }

    /// The verdict of the next probe, when that is due.
    pub(super) async fn next(&mut self) -> Result<&Serving, Problem> {
        sleep(PROBE_EVERY).await;
        let was_healthy = !self.lapsed;
        let mut verdict = self.probe().await;
        if was_healthy && verdict.as_ref().is_err_and(|problem| *problem != Problem::Silent) {
            sleep(CONFIRM_AFTER).await;
            verdict = self.probe().await;
        }
        verdict.map(|()| &self.serving)
    }

    async fn probe(&mut self) -> Result<(), Problem> {
        let lapsed = std::mem::replace(&mut self.lapsed, true);
        let address = probe::check(self.plan.port, &self.plan.health_path, ANSWER_WITHIN).await?;
        let in_doubt = lapsed || address != self.serving.address || self.serving.may_have_changed();
        if in_doubt && let Some(now) = Serving::identify(&self.serving.process, address).await {
            if self.serving.own && !now.own {
                return Err(Problem::Stranger);
            }
            self.serving = now;
        }
        self.lapsed = false;
        Ok(())
    }
}

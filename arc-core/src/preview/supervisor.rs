//! The life of one target: started, watched, restarted, given up on, removed.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep};

use super::failure::Failure;
use super::health::{self, Monitor, Serving};
use super::ports::{self, Claim};
use super::record::{Record, url_of};
use super::run::Run;
use super::{Records, Target, TargetState, Warrant};
use crate::event::{EventKind, Feed, TargetEvent};
use crate::policy::Hold;

pub(super) const MAX_FAILURES: u32 = 5;
/// Doubles with each failure in a row, so the longest is 4 s.
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// How long a target must stay healthy for its earlier failures to be forgotten.
const HEALTHY_STRETCH: Duration = Duration::from_secs(10);

type Kind = fn(TargetEvent) -> EventKind;

/// Dropping it removes the target, so that happens even if its runtime goes first.
pub(super) struct Supervisor {
    record: Arc<Record>,
    records: Records,
    feed: Feed,
    warrant: Warrant,
    claim: Option<Claim>,
    /// Kept here, like the run, so that a stop which interrupts a start still waits for its processes.
    launch: Option<BoxFuture<'static, Result<Run, Failure>>>,
    run: Option<Run>,
    failures: u32,
    /// Why the first start failed, or the last stop.
    verdict: Option<Failure>,
    /// Makes a downgrade wait until the target is off the list.
    _hold: Hold,
}

impl Supervisor {
    pub(super) fn new(
        record: Arc<Record>,
        records: Records,
        feed: Feed,
        warrant: Warrant,
        claim: Claim,
        _hold: Hold,
    ) -> Self {
        Self {
            record,
            records,
            feed,
            warrant,
            claim: Some(claim),
            launch: None,
            run: None,
            failures: 0,
            verdict: None,
            _hold,
        }
    }

    pub(super) async fn live(mut self) {
        let record = Arc::clone(&self.record);
        tokio::select! {
            biased;
            () = record.ending() => {}
            // A revocation ends the process too, and that is no fault of the target's.
            failure = self.supervise() => self.verdict = Some(failure).filter(|_| !record.is_ending()),
        }
        if let Some(launch) = self.launch.take() {
            self.run = launch.await.ok();
        }
        if !self.end_run().await {
            self.verdict.get_or_insert(Failure::Lingering);
        }
    }

    /// Returns only if the first start fails.
    async fn supervise(&mut self) -> Failure {
        let mut serving = match self.start().await {
            Ok(serving) => serving,
            Err(failure) => return failure,
        };
        let failure = loop {
            let crash = self.watch(serving).await;
            match self.recover(crash).await {
                Ok(again) => serving = again,
                Err(failure) => break failure,
            }
        };
        self.claim = None;
        self.record.status.send_modify(|status| {
            (status.target.state, status.target.detail) = (TargetState::Failed, Some(failure.to_string()));
            status.failure = Some(failure.clone());
            self.post_event(EventKind::TargetFailed(about(&status.target, status.target.detail.clone())));
        });
        std::future::pending().await
    }

    async fn start(&mut self) -> Result<Serving, Failure> {
        let plan = Arc::clone(&self.record.plan);
        if !(self.warrant.permits)(&plan) {
            return Err(Failure::NoLongerPermitted);
        }
        ports::ensure_free(plan.port).await?;
        let launch =
            Run::start(Arc::clone(&plan), self.warrant.access.clone(), Arc::clone(&self.record.logs));
        let launched = self.launch.insert(Box::pin(launch)).await;
        self.launch = None;
        let run = launched?;
        let (pid, process) = (run.process.pid(), Arc::clone(&run.process));
        self.run = Some(run);
        self.update(|target| {
            target.restarts += u32::from(target.state == TargetState::Backoff);
            (target.state, target.pid, target.detail) = (TargetState::Starting, Some(pid), None);
        });
        self.post(EventKind::TargetStarted, Some(format!("pid {pid}")));
        health::first_answer(&plan, process).await
    }

    /// Reports changes of health until the process ends.
    async fn watch(&mut self, serving: Serving) -> Failure {
        let (plan, process) = (Arc::clone(&self.record.plan), Arc::clone(&serving.process));
        self.show_health(Ok(&serving));
        let (mut monitor, mut healthy_since) = (Monitor::new(&plan, serving), Some(Instant::now()));
        loop {
            let health = tokio::select! {
                biased;
                exit = process.exited() => return Failure::Exited(exit),
                health = monitor.next() => health,
            };
            healthy_since = health.is_ok().then(|| healthy_since.unwrap_or_else(Instant::now));
            if healthy_since.is_some_and(|since| since.elapsed() >= HEALTHY_STRETCH) {
                self.failures = 0;
            }
            self.show_health(health.map_err(|problem| problem.describe(&plan)));
        }
    }

    /// The event is posted within the update, so that whoever sees the one also finds the other.
    fn show_health(&self, health: Result<&Serving, String>) {
        self.update(|target| {
            let changed = target.healthy != health.is_ok();
            (target.state, target.healthy) = (TargetState::Running, health.is_ok());
            target.detail = health.as_ref().err().cloned();
            let event = match health {
                Ok(serving) => {
                    (target.url, target.warnings) = (url_of(serving.address), serving.warnings.clone());
                    let warned = Some(target.warnings.join("; ")).filter(|words| !words.is_empty());
                    EventKind::TargetHealthy(about(target, warned))
                }
                Err(problem) => EventKind::TargetUnhealthy(about(target, Some(problem))),
            };
            if changed {
                self.post_event(event);
            }
        });
    }

    /// Starts the target again, as often as it may be, until it is healthy.
    async fn recover(&mut self, mut failure: Failure) -> Result<Serving, Failure> {
        loop {
            self.failures += 1;
            self.update(|target| {
                (target.state, target.pid, target.healthy) = (TargetState::Backoff, None, false);
                (target.detail, target.warnings) = (Some(failure.to_string()), Vec::new());
            });
            self.post(EventKind::TargetCrashed, Some(failure.to_string()));
            self.end_run().await;
            if self.failures == MAX_FAILURES {
                return Err(Failure::GaveUp(Box::new(failure)));
            }
            let delay = FIRST_DELAY * 2_u32.pow(self.failures - 1);
            self.post(EventKind::TargetRestarting, Some(format!("in {} s", delay.as_secs_f32())));
            sleep(delay).await;
            match self.start().await {
                Ok(serving) => return Ok(serving),
                Err(Failure::NoLongerPermitted) => return Err(Failure::NoLongerPermitted),
                Err(next) => failure = next,
            }
        }
    }

    /// Whether every process has gone. The run is kept until then, in case this is cancelled.
    async fn end_run(&mut self) -> bool {
        let Some(run) = &self.run else { return true };
        let ended = run.end().await;
        self.run = None;
        ended
    }

    fn update(&self, change: impl FnOnce(&mut Target)) {
        self.record.status.send_modify(|status| change(&mut status.target));
    }

    fn post(&self, kind: Kind, detail: Option<String>) {
        self.post_event(kind(about(&self.record.target(), detail)));
    }

    fn post_event(&self, event: EventKind) {
        if !self.record.is_ending() {
            self.feed.post(event);
        }
    }
}

fn about(target: &Target, detail: Option<String>) -> TargetEvent {
    TargetEvent { name: target.name.clone(), url: target.url.clone(), detail }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let (target, verdict) = (self.record.target(), self.verdict.take());
        let event = match &verdict {
            // A refusal, before anything started.
            Some(Failure::PortInUse { .. }) => None,
            Some(failure) => Some(EventKind::TargetFailed(about(&target, Some(failure.to_string())))),
            None => Some(EventKind::TargetStopped(about(&target, None))),
        };
        // Under the lock, so that a successor finds the port free and its events come after this one.
        let mut records = self.records.lock();
        self.claim = None;
        records.remove(&target.name);
        event.into_iter().for_each(|event| _ = self.feed.post(event));
        drop(records);
        self.record.logs.close();
        self.record.status.send_modify(|status| (status.failure, status.removed) = (verdict, true));
    }
}

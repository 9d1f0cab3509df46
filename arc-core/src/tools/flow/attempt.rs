//! What a run does: start the targets, do the steps, and gather what explains a failure.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use serde_json::Value;

use super::{passwords, targets};
use crate::browser::Diagnostics;
use crate::compare::{self, Comparison};
use crate::error::{Code, Error, Result};
use crate::event;
use crate::flow::{Flow, Record, Run, RunStep, ServerLog, step_line};
use crate::preview::Masker;
use crate::text;
use crate::tools::browser::replay::{Aftermath, Replay, Replayed};
use crate::tools::{Call, Receipt};

/// Of each of the console, the failed requests and a target's log.
const MAX_LINES: usize = 30;
const MAX_LINE_CHARS: usize = 1000;
const MAX_ERROR_CHARS: usize = 10_000;

/// The screenshots of the last passing run by their `alt`, in order. `None` for one that has been removed.
type Baseline = HashMap<String, VecDeque<Option<Receipt>>>;

/// A flow whose steps have been checked.
pub(super) struct CheckedFlow {
    pub flow: Flow,
    pub steps: Vec<Value>,
    /// Whether it is the room's own of that name.
    pub saved: bool,
}

pub(super) struct Attempt<'a> {
    /// The caller's, who is told of progress.
    outer: &'a Call,
    /// The same under a name of the flow's, which gives it a browser of its own.
    inner: Call,
    job: &'a CheckedFlow,
    started: Vec<String>,
    /// Where the log of each target that was running already ended when the run began.
    log_positions: HashMap<String, u64>,
    /// Knows the passwords that a flow file has as text, once they have been entered.
    typed: Masker,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(outer: &'a Call, job: &'a CheckedFlow) -> Self {
        let mut inner = outer.clone();
        (inner.caller.name, inner.caller.progress) =
            (text::shorten(&format!("flow:{}", job.flow.name), 63).into(), None);
        Self { outer, inner, job, started: Vec::new(), log_positions: HashMap::new(), typed: Masker::new() }
    }

    /// Fails only if there is no verdict on the flow.
    pub(super) async fn run(&mut self, run_id: String) -> Result<Record> {
        let (CheckedFlow { flow, steps, saved }, began, created_at) =
            (self.job, Instant::now(), event::now());
        self.say("noting the state of the work folder");
        let name = flow.name.clone();
        let look = move |call: &Call| {
            let mut scan = call.room.scan(&call.cancel)?;
            Ok((scan.state()?, scan.commit()?, baseline(call, &name)?))
        };
        let (folder, commit, baseline) = self.inner.clone().blocking(look).await?;
        let mut run = Run::new(run_id, flow.name.clone(), created_at, steps.len());
        (run.commit, run.uncommitted_changes) = commit;
        run.mocked = steps.iter().any(|step| step["mocks"].is_array());

        // The profile must be fresh, even if an agent has gone by this name.
        self.inner.room.sessions.close(self.inner.agent()).await;
        let call = self.inner.clone();
        let mut replay = Replay::new(&call);
        // The browser starts beside the targets. If it fails to, the first step tries again and says why.
        let first = steps.first().unwrap_or(&Value::Null);
        let (started, _) = tokio::join!(self.start_targets(&mut run.reused_targets), replay.prepare(first));
        match started {
            Ok(()) => self.replay(replay, &mut run, baseline).await?,
            Err(error) => run.error = Some(self.verdict(error)?),
        }
        (run.passed, run.ms) = (run.failure().is_none(), millis(began));
        Ok(Record {
            run,
            flow_digest: flow.digest(),
            saved: *saved,
            file: flow.file().map(Into::into),
            folder,
        })
    }

    /// Returns when the browser has gone, and each target that the run has started.
    pub(super) async fn clean_up(self) {
        let room = &self.inner.room;
        let stop_targets = async {
            for name in self.started.iter().rev() {
                self.say(&format!("stopping {name}"));
                // One that failed to start, or that the operator has stopped, has gone already.
                _ = room.previews.stop(name).await;
            }
        };
        tokio::join!(room.sessions.close(self.inner.agent()), stop_targets);
    }

    async fn start_targets(&mut self, reused: &mut Vec<String>) -> Result<()> {
        let previews = &self.inner.room.previews;
        for target in previews.targets() {
            self.log_positions.extend(previews.logs(&target.name).map(|logs| (target.name, logs.position())));
        }
        for target in &self.job.flow.targets {
            self.say(&format!(
                "waiting for {} to answer on port {}",
                text::inline(&target.name, 40),
                target.port
            ));
            let start = targets::start(&self.inner, target, &mut self.started).await;
            reused.extend(start.map_err(|error| {
                let message = format!("target {}: {}", target.name, error.message());
                error.with_message(message)
            })?);
        }
        Ok(())
    }

    async fn replay(&self, mut replay: Replay<'_>, run: &mut Run, mut baseline: Baseline) -> Result<()> {
        for (step, number) in self.job.steps.iter().zip(1..) {
            let action = step["action"].as_str().unwrap_or_default();
            self.say(&format!("step {number} of {}, {action}", run.total_steps));
            let alt = step["alt"].as_str();
            let earlier = alt.and_then(|alt| baseline.get_mut(alt)?.pop_front()?);
            let began = Instant::now();
            let outcome = replay.step(step, earlier.as_ref().map(|receipt| &*receipt.sha256)).await;
            let fields = outcome.as_ref().map_or(&[][..], |done| &done.passwords);
            passwords::entered(step, fields)
                .iter()
                .filter(|text| !text.is_empty())
                .for_each(|text| self.typed.add_secret(text));
            let shows_text = outcome.is_ok() && fields.is_empty();
            let mut record =
                RunStep::new(action.into(), self.summary(step, shows_text), outcome.is_ok(), millis(began));
            match outcome {
                Ok(Replayed { screenshot: Some(receipt), .. }) => {
                    (record.alt, record.artifact_id) =
                        (Some(receipt.alt.clone()), Some(receipt.artifact_id.clone()));
                    (record.compared_with, record.comparison) = self.compare(earlier, receipt).await?.unzip();
                }
                Ok(_) => {}
                Err(error) => {
                    record.error = Some(self.verdict(without_advice(error))?);
                    let aftermath =
                        replay.aftermath(format!("{} at its failed step {number}", run.name)).await;
                    record.artifact_id =
                        aftermath.screenshot.as_ref().map(|receipt| receipt.artifact_id.clone());
                    self.explain(run, aftermath);
                    run.steps.push(record);
                    return Ok(());
                }
            }
            run.steps.push(record);
        }
        Ok(())
    }

    /// `None` if there is no earlier screenshot, or its file is damaged.
    async fn compare(&self, earlier: Option<Receipt>, now: Receipt) -> Result<Option<(String, Comparison)>> {
        let Some(earlier) = earlier else { return Ok(None) };
        if earlier.sha256 == now.sha256 {
            return Ok(Some((earlier.artifact_id, Comparison::default())));
        }
        let compare =
            move || compare::pngs(&earlier.read()?, &now.read()?).map(|found| (earlier.artifact_id, found));
        self.inner.clone().blocking(|_| Ok(compare().ok())).await
    }

    fn explain(&self, run: &mut Run, Aftermath { diagnostics, mut ports, .. }: Aftermath) {
        let Diagnostics { mut console, mut failed_requests, earlier, .. } = diagnostics;
        for page in earlier.into_iter().rev() {
            console.extend(page.console);
            failed_requests.extend(page.failed_requests);
        }
        console.retain(|message| message.level != "debug");
        console.sort_by_key(|message| Reverse(message.importance()));
        console.truncate(MAX_LINES);
        failed_requests.truncate(MAX_LINES);
        // An id names a request only in the browser that made it.
        failed_requests.iter_mut().for_each(|request| request.id = None);
        let requests = failed_requests.iter_mut().flat_map(|request| {
            [&mut request.url].into_iter().chain(&mut request.error).chain(&mut request.body)
        });
        for text in console.iter_mut().map(|message| &mut message.text).chain(requests) {
            *text = self.masked(text, MAX_LINE_CHARS);
        }
        ports.extend(self.job.flow.targets.iter().map(|target| target.port));
        let logs = ports.iter().filter_map(|&port| self.inner.room.previews.newest_logs(port, MAX_LINES));
        let log = |(target, lines): (String, Vec<String>)| {
            let known = self.log_positions.get(&target).zip(self.inner.room.previews.logs(&target).ok());
            // What a server said before the run may be about a fault that has been fixed since.
            let new = known.map_or(MAX_LINES, |(&position, logs)| logs.lines_since(position));
            let lines = lines[lines.len().saturating_sub(new)..].iter();
            ServerLog { target, lines: lines.map(|line| self.masked(line, MAX_LINE_CHARS)).collect() }
        };
        (run.console, run.failed_requests, run.server_logs) =
            (console, failed_requests, logs.map(log).collect());
    }

    /// The error as a run keeps it, unless it is about the host and not about the flow.
    fn verdict(&self, error: Error) -> Result<Error> {
        use Code::{BrowserMissing, Cancelled, FullAccessRequired, SessionLimit, Storage};
        if matches!(error.code(), BrowserMissing | Cancelled | FullAccessRequired | SessionLimit | Storage) {
            return Err(error);
        }
        let message = self.masked(error.message(), MAX_ERROR_CHARS);
        Ok(error.with_message(message))
    }

    /// Masked before it is cut, which could leave a part of a secret.
    fn summary(&self, step: &Value, with_text: bool) -> String {
        let mut masked = step.clone();
        self.inner.room.previews.masker().mask_json(&mut masked);
        self.typed.mask_json(&mut masked);
        masked["action"] = step["action"].clone();
        step_line(&masked, with_text)
    }

    fn masked(&self, text: &str, max_chars: usize) -> String {
        text::shorten(&self.typed.mask(&self.inner.room.previews.masker().mask(text)), max_chars)
    }

    fn say(&self, doing: &str) {
        self.outer.progress(&format!("{}: {doing}", self.job.flow.name));
    }
}

fn baseline(call: &Call, name: &str) -> Result<Baseline> {
    let mut baseline = Baseline::new();
    for step in call.room.last_passing_run(name)?.into_iter().flat_map(|run| run.steps) {
        if let (Some(alt), Some(id)) = (step.alt, step.artifact_id) {
            baseline
                .entry(alt)
                .or_default()
                .push_back(call.room.services.store.receipt(&call.room.id, &id).ok());
        }
    }
    Ok(baseline)
}

/// A step's hint is mostly about what to do next in a browser that has gone by the time that it is read.
fn without_advice(error: Error) -> Error {
    match error.code() {
        Code::NoSession => {
            Error::new(Code::NoSession, "no page is open").with_hint("begin the flow with an open step")
        }
        Code::NoMatch | Code::Ambiguous | Code::ExpectationFailed | Code::NotActionable | Code::Timeout => {
            Error::new(error.code(), error.message())
        }
        _ => error,
    }
}

fn millis(since: Instant) -> u64 {
    since.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
}

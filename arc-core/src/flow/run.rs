//! What came of running a flow. Its JSON is part of the state directory's format.

use serde::{Deserialize, Serialize};

use super::staleness::FolderState;
use crate::browser::{ConsoleMessage, FailedRequest};
use crate::compare::Comparison;
use crate::error::Error;
use crate::text::{counted, inline};

/// One replay of a flow, from its start to its end or to the step that failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// Names the run in its room.
    pub run_id: String,
    /// The flow's name.
    pub name: String,
    /// Whether every step was done.
    pub passed: bool,
    /// Whether the flow, or a file of the work folder that Git does not ignore, is no longer as it was when
    /// the run began. It is worked out anew each time that a run is read.
    pub stale: bool,
    /// The commit that was checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether the work folder had files or bytes that the commit lacks, or lacked some of its files. Absent if
    /// that cannot be told, as with submodules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncommitted_changes: Option<bool>,
    /// Whether the flow has mocks, so that a page may have had answers which no server gave.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    /// The targets that were running already. One that does not reload its code may have served an older state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reused_targets: Vec<String>,
    /// When it began, in RFC 3339.
    pub created_at: String,
    /// How long it took, in milliseconds.
    pub ms: u64,
    /// How many steps the flow had.
    pub total_steps: usize,
    /// The steps that were tried.
    pub steps: Vec<RunStep>,
    /// Why a target did not start, in which case no step was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// After a step has failed, what the pages had logged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub console: Vec<ConsoleMessage>,
    /// After a step has failed, the requests that had failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<FailedRequest>,
    /// After a step has failed, the newest lines of the targets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub server_logs: Vec<ServerLog>,
}

/// One step of a [`Run`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunStep {
    /// Such as `click`.
    pub action: String,
    /// Its arguments on one line, without any text that may be a password.
    pub summary: String,
    /// Whether it was done.
    pub ok: bool,
    /// How long it took, in milliseconds.
    pub ms: u64,
    /// Why it was not done: what was expected, and what was there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The screenshot that it took or, if it failed, one of the page as it was then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifact_id: Option<String>,
    /// What its screenshot shows, by which that is found in another run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alt: Option<String>,
    /// The same screenshot in the flow's last passing run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared_with: Option<String>,
    /// How that one and this one differ. In JSON its fields are the step's own.
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
}

/// The newest lines of a preview target's stdout and stderr, given to explain a failure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerLog {
    /// The target's name.
    pub target: String,
    /// Oldest first.
    pub lines: Vec<String>,
}

/// A flow in a room's list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlowStatus {
    /// Its name.
    pub name: String,
    /// False if the room has only its runs, which were of a file.
    pub saved: bool,
    /// Its latest run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_run: Option<Run>,
}

/// A run as it is stored, with what decides whether it is stale.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub run: Run,
    pub flow_digest: String,
    /// Whether the flow was the room's own of that name.
    pub saved: bool,
    /// The file that it was read from otherwise.
    pub file: Option<String>,
    pub folder: FolderState,
}

impl Run {
    /// One that has just begun.
    pub(crate) fn new(run_id: String, name: String, created_at: String, total_steps: usize) -> Self {
        Self {
            run_id,
            name,
            passed: false,
            stale: false,
            commit: None,
            uncommitted_changes: None,
            mocked: false,
            reused_targets: Vec::new(),
            created_at,
            ms: 0,
            total_steps,
            steps: Vec::new(),
            error: None,
            console: Vec::new(),
            failed_requests: Vec::new(),
            server_logs: Vec::new(),
        }
    }

    /// Why it failed: the error of its target, or of its last step.
    pub fn failure(&self) -> Option<&Error> {
        self.error.as_ref().or_else(|| self.steps.last()?.error.as_ref())
    }

    /// How many of its screenshots differ from those of the last passing run.
    pub(super) fn changed_screenshots(&self) -> usize {
        self.steps.iter().filter(|step| step.changed_pixels().is_some_and(|pixels| pixels > 0)).count()
    }

    /// Such as "passed 5 steps" or "failed at step 3 of 5".
    pub(crate) fn verdict(&self) -> String {
        let verdict = match (self.passed, self.steps.len()) {
            (true, steps) => format!("passed {}", counted(steps, "step")),
            (false, 0) => "failed before its first step".into(),
            (false, step) => format!("failed at step {step} of {}", self.total_steps),
        };
        if self.mocked { verdict + " with mocks" } else { verdict }
    }

    /// Words on the targets that it did not start itself, if there were any.
    pub(crate) fn reuse(&self) -> Option<String> {
        let names = Some(self.reused_targets.join(", ")).filter(|names| !names.is_empty())?;
        Some(format!("already running, and used without a restart: {names}"))
    }

    pub(crate) fn seconds(&self) -> String {
        format!("{:.1} s", self.ms as f64 / 1000.0)
    }

    /// The start of its commit's hash, and the words that follow that unless the commit is all of the code.
    pub(crate) fn short_commit(&self) -> Option<(&str, &'static str)> {
        let more = match self.uncommitted_changes {
            Some(false) => "",
            Some(true) => " with uncommitted changes",
            None => " with any uncommitted changes",
        };
        Some((self.commit.as_deref()?.get(..10)?, more))
    }

    /// The error, and then what the page and the servers had reported, each part under its heading.
    pub(crate) fn failure_parts(&self) -> Vec<(String, String)> {
        let error =
            self.failure().map(|error| ("Error".into(), format!("{}: {}", error.code(), error.message())));
        let lines = |lines: Vec<String>| lines.join("\n");
        let reports = [
            ("Console".into(), lines(self.console.iter().map(ToString::to_string).collect())),
            ("Failed requests".into(), lines(self.failed_requests.iter().map(ToString::to_string).collect())),
        ];
        let logs = self
            .server_logs
            .iter()
            .map(|log| (format!("Log of {}", inline(&log.target, 60)), log.lines.join("\n")));
        error.into_iter().chain(reports).chain(logs).filter(|(_, text)| !text.is_empty()).collect()
    }
}

impl RunStep {
    pub(crate) fn new(action: String, summary: String, ok: bool, ms: u64) -> Self {
        Self {
            action,
            summary,
            ok,
            ms,
            error: None,
            artifact_id: None,
            alt: None,
            compared_with: None,
            comparison: None,
        }
    }

    /// How many pixels of its screenshot differ from the last passing run's, if there was one to compare.
    pub fn changed_pixels(&self) -> Option<u64> {
        self.comparison.as_ref().map(|found| found.changed_pixels)
    }

    /// Its action and its arguments.
    pub(crate) fn line(&self) -> String {
        format!("{} {}", self.action, self.summary).trim_end().into()
    }
}

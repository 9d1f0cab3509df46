//! A room's evidence for a reviewer: the latest run of each flow, and the other receipts.

mod html;
mod markdown;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::run::{FlowStatus, Run};
use crate::conditions::staged;
use crate::error::{Code, Error, Result};
use crate::store::Receipt;
use crate::text::counted;

/// What [`Room::report`](crate::Room::report) gathered. It reads its images from the state directory when
/// it is written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The work folder's name.
    pub title: String,
    /// When it was gathered, which is when staleness was checked, in RFC 3339.
    pub created_at: String,
    /// The room's flows with their latest runs, those that failed first.
    pub flows: Vec<FlowStatus>,
    /// The screenshots of those runs, and those that they were compared with.
    pub screenshots: Vec<Receipt>,
    /// The newest receipts that belong to no run.
    pub receipts: Vec<Receipt>,
    /// How many more of those the room has.
    pub omitted_receipts: usize,
}

impl Report {
    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.flows.iter().filter_map(|flow| flow.last_run.as_ref())
    }

    fn screenshot(&self, artifact_id: Option<&String>) -> Option<&Receipt> {
        self.screenshots.iter().find(|receipt| Some(&receipt.artifact_id) == artifact_id)
    }

    /// Such as "1 failed, 2 passed, 1 stale".
    pub(crate) fn tally(&self) -> String {
        let count = |is: fn(&Run) -> bool| self.runs().filter(|run| is(run)).count();
        let parts = [
            (count(|run| !run.passed), "failed"),
            (count(|run| run.passed), "passed"),
            (count(|run| run.stale), "stale"),
            (self.flows.len() - self.runs().count(), "never run"),
        ];
        let parts: Vec<_> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        if parts.is_empty() {
            "No flows".into()
        } else {
            format!("{}: {}", counted(self.flows.len(), "flow"), parts.join(", "))
        }
    }
}

const STALE: &str =
    "The flow or the work folder has changed since this run, so it says nothing of the code as it is now.";
const REMOVED: &str = "The image has been removed.";

/// What became of a run's screenshots, in a few words.
fn screenshots(run: &Run) -> String {
    let taken = run.steps.iter().filter(|step| step.alt.is_some());
    let new = taken.clone().filter(|step| step.comparison.is_none()).count();
    let changed = run.changed_screenshots();
    let of_failure = run.steps.iter().filter(|step| !step.ok && step.artifact_id.is_some()).count();
    let parts = [
        (changed, "changed"),
        (taken.count() - new - changed, "unchanged"),
        (new, "new"),
        (of_failure, "of the failure"),
    ];
    let parts: Vec<_> =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

/// What a reviewer must know of the page in an image, lest it seem better than it was.
fn caveats(receipt: &Receipt) -> Vec<String> {
    let Some(page) = &receipt.page else {
        return vec!["Supplied by the agent, and not captured by Arc".into()];
    };
    let counts = [
        (page.console_errors, "console error"),
        (page.failed_requests.unwrap_or(0), "failed request"),
        (page.blocked_requests, "blocked request"),
    ];
    let mut caveats: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).collect();
    caveats.extend(page.omissions());
    let mocked = page.mocked_requests.unwrap_or(0);
    caveats.extend(page.conditions.as_ref().and_then(|set| staged(set, &page.lifted_conditions, mocked)));
    caveats
}

/// `2030-03-09 14:05 UTC` for a time in RFC 3339.
fn minute(time: &str) -> String {
    format!("{} UTC", time.get(..16).unwrap_or(time).replace('T', " "))
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, content)).map_err(|error| {
        Error::new(Code::Storage, format!("cannot write {}: {error}", path.display()))
            .with_hint("name a place that you may write to")
    })
}

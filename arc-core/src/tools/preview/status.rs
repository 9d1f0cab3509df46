use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{excerpt, spec, wording};
use crate::error::Result;
use crate::room::previews::{Previews, Target, TargetState};
use crate::tools::{Call, Note, Reply, Spec, Tool, setters};

/// How many log lines go with a failed target.
const FAILED_TAIL: usize = 20;

/// `arc_preview_target`, `status`: the room's targets as the latest probes found them.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListTargets {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.1))]
    wait_seconds: Option<f64>,
}

impl ListTargets {
    /// Asks about every target.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Asks about this target only.
        name: impl Into<String>,
    }

    /// First waits up to this long for the targets to run or fail.
    #[must_use]
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait_seconds: Some(wait.as_secs_f64()), ..self }
    }

    fn targets(&self, previews: &Previews) -> Result<Vec<Target>> {
        Ok(match &self.name {
            Some(name) => vec![previews.target(name)?],
            None => previews.targets(),
        })
    }
}

/// The reply to [`ListTargets`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetList {
    /// The targets, by name.
    pub targets: Vec<Target>,
}

impl Tool for ListTargets {
    type Output = TargetList;

    const SPEC: Spec = spec::SPEC.action("status");

    fn deadline(&self) -> Duration {
        spec::deadline(self.wait_seconds.unwrap_or_default())
    }

    async fn run(self, call: Call) -> Result<Reply<TargetList>> {
        if let Some(wait) = spec::seconds("wait_seconds", self.wait_seconds)? {
            let (previews, targets) = (&call.room.previews, self.targets(&call.room.previews)?);
            call.progress("waiting for the targets to start");
            _ = tokio::time::timeout(wait, join_all(targets.iter().map(|it| previews.settled(&it.name))))
                .await;
        }
        call.blocking(move |call| {
            let (previews, counter) = (&call.room.previews, &call.room.services.counter);
            let mut targets = self.targets(previews)?;
            let cancelled = previews.cancelled_start().filter(|_| self.name.is_none()).map(|start| {
                let (words, remedy) = wording::cancelled(&start);
                Note::new(words).with_remedy(remedy)
            });
            let notes: Vec<_> = (targets.is_empty().then(|| Note::new("no targets")).into_iter())
                .chain(targets.iter().filter_map(wording::still_starting))
                .chain(cancelled)
                .collect();
            let text =
                |targets: &[Target]| targets.iter().map(wording::describe).collect::<Vec<_>>().join("\n");

            // The failed targets' logs share what the rest leaves of the reply.
            let rest = Reply::new(text(&targets), ()).with_notes(notes.clone()).text;
            let left = call.page().room().saturating_sub(counter.count(&rest));
            let failed: Vec<_> =
                targets.iter_mut().filter(|target| target.state == TargetState::Failed).collect();
            let share = left / failed.len().max(1);
            for target in failed {
                let lines = previews.logs(&target.name).map(|logs| logs.tail(FAILED_TAIL).lines);
                target.logs = excerpt::newest_that_fit(lines.unwrap_or_default(), counter, share);
            }
            Ok(Reply::new(text(&targets), TargetList { targets }).with_notes(notes))
        })
        .await
    }
}

use serde::Serialize;

use super::{Target, TargetState, logs};
use crate::error::Result;
use crate::text;
use crate::tools::{Call, Reply, Spec, Tool, setters};

/// How many log lines go with a failed target.
const FAILED_TAIL: usize = 20;

/// `arc_preview_target`, `status`: the room's targets as the latest probes found them.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct ListTargets {
    pub(super) name: Option<String>,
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
}

/// The reply to [`ListTargets`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TargetList {
    /// The targets, by name.
    pub targets: Vec<Target>,
}

impl Tool for ListTargets {
    type Output = TargetList;

    const SPEC: Spec = super::SPEC;

    async fn run(self, call: Call) -> Result<Reply<TargetList>> {
        let (previews, counter) = (&call.room.previews, &call.room.services.counter);
        let mut targets = match &self.name {
            Some(name) => vec![previews.target(name)?],
            None => previews.targets(),
        };
        // The failed targets' logs share what the rest leaves of the reply.
        let left = call.page().room().saturating_sub(counter.count(&describe_all(&targets)));
        let failed: Vec<_> =
            targets.iter_mut().filter(|target| target.state == TargetState::Failed).collect();
        let share = left / failed.len().max(1);
        for target in failed {
            let lines = previews.logs(&target.name, FAILED_TAIL).map(|tail| tail.lines).unwrap_or_default();
            target.logs = logs::newest_that_fit(lines, counter, share);
        }
        Ok(Reply::new(describe_all(&targets), TargetList { targets }))
    }
}

fn describe_all(targets: &[Target]) -> String {
    if targets.is_empty() {
        return "no targets".into();
    }
    targets.iter().map(describe).collect::<Vec<_>>().join("\n")
}

/// "web http://127.0.0.1:5173/ running, healthy, pid 4242", and a line for each warning.
pub(super) fn describe(target: &Target) -> String {
    let health = if target.healthy { "healthy" } else { "unhealthy" };
    let facts = [
        Some(target.state.to_string()),
        (target.state == TargetState::Running).then(|| health.into()),
        target.pid.map(|pid| format!("pid {pid}")),
        (target.restarts > 0).then(|| text::counted(target.restarts as usize, "restart")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let mut text = format!("{} {} {facts}", target.name, target.url);
    text.extend(target.detail.iter().map(|detail| format!(": {detail}")));
    text.extend(target.warnings.iter().map(|warning| format!("\nwarning: {warning}")));
    text + &logs::quoted(&target.logs)
}

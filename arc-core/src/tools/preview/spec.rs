//! What the actions share.

use std::time::Duration;

use crate::error::{Remedy, Result};
use crate::tools::arguments::within;
use crate::tools::{Effect, Spec};

pub(super) const SPEC: Spec = Spec::new(
    "arc_preview_target",
    "Run a local dev server. register (name, cwd, argv, port) returns its url once healthy, and restarts it \
     after a crash. Cancelling stops it: if it is slow, set wait_seconds 45, then poll status. Other \
     actions take a name.",
)
.starts_processes()
.effect(Effect::Unbounded);

pub(super) const MAX_SECONDS: f64 = 3600.0;
/// Within the 60 s after which some clients cancel a call.
pub(super) const SAFE_WAIT_SECONDS: u64 = 45;
/// Time for a predecessor to go, and for a start that failed to be cleared away.
const CLEANING_UP: Duration = Duration::from_secs(45);

pub(super) fn seconds(name: &str, given: Option<f64>) -> Result<Option<Duration>> {
    given.map(|seconds| within(name, seconds, 0.1..=MAX_SECONDS).map(Duration::from_secs_f64)).transpose()
}

/// The deadline of a call that waits so long for a server.
pub(super) fn deadline(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(MAX_SECONDS)).unwrap_or_default() + CLEANING_UP
}

/// Another action of this tool.
pub(super) fn action(goal: &str, action: &str) -> Remedy {
    Remedy::call(goal, SPEC.name).with("action", action)
}

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spec::{self, MAX_SECONDS};
use super::{checks, errors, wording};
use crate::error::Result;
use crate::room::previews::Target;
use crate::tools::{Call, Reply, Spec, Tool};

/// `arc_preview_target`, `restart`: ends a target's processes, starts it as it was registered, and returns
/// once it is healthy.
///
/// It keeps its logs. If the start fails, it stays as a failed target. Dropping the call does not stop it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RestartTarget {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.1))]
    wait_seconds: Option<f64>,
}

impl RestartTarget {
    /// Restarts the target of that name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), wait_seconds: None }
    }

    /// Returns after this long even if the target is still starting.
    #[must_use]
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait_seconds: Some(wait.as_secs_f64()), ..self }
    }
}

impl Tool for RestartTarget {
    type Output = Target;

    const SPEC: Spec = spec::SPEC.action("restart");

    /// The target's own timeout ends the wait.
    fn deadline(&self) -> Duration {
        spec::deadline(self.wait_seconds.unwrap_or(MAX_SECONDS))
    }

    async fn run(self, call: Call) -> Result<Reply<Target>> {
        let wait = spec::seconds("wait_seconds", self.wait_seconds)?;
        if let Ok(target) = call.room.previews.target(&self.name) {
            checks::not_in_reach(&call, target.port)?;
        }
        call.progress("waiting for the target to answer again");
        let restarted = call.room.previews.restart(&self.name, wait).await;
        restarted.map(wording::started).map_err(|error| errors::of_start(&call, error))
    }
}

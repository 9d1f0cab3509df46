use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spec;
use crate::error::Result;
use crate::tools::{Call, Reply, Spec, Tool};

/// `arc_preview_target`, `stop`: ends a target with every process that it started, and removes it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StopTarget {
    name: String,
}

impl StopTarget {
    /// Stops the target of that name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }
}

/// The reply to [`StopTarget`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StoppedTarget {
    /// The name, which is free again.
    pub name: String,
}

impl Tool for StopTarget {
    type Output = StoppedTarget;

    const SPEC: Spec = spec::SPEC.action("stop");

    async fn run(self, call: Call) -> Result<Reply<StoppedTarget>> {
        call.progress("waiting for the target's processes to end");
        call.room.previews.stop(&self.name).await?;
        Ok(Reply::new(format!("{} stopped", self.name), StoppedTarget { name: self.name }))
    }
}

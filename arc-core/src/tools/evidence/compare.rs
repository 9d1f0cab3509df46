//! `arc_artifact` with `compare`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::artifact::SPEC;
use crate::compare::{self, Comparison};
use crate::error::Result;
use crate::tools::{Call, Reply, Spec, Tool};

/// `arc_artifact` with `compare`: how many pixels of two PNG artifacts differ, and where.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CompareArtifacts {
    artifact_id: String,
    with: String,
}

impl CompareArtifacts {
    /// Compares two of the room's artifacts, as [`compare::pngs`] does.
    pub fn new(artifact_id: impl Into<String>, with: impl Into<String>) -> Self {
        Self { artifact_id: artifact_id.into(), with: with.into() }
    }

    fn compare(self, call: &Call) -> Result<Comparison> {
        let read = |id: &str| -> Result<_> {
            Ok((format!("artifact {id}"), call.room.services.store.receipt(&call.room.id, id)?.read()?))
        };
        let (first, second) = (read(&self.artifact_id)?, read(&self.with)?);
        compare::named_pngs([(&first.0, &first.1), (&second.0, &second.1)])
    }
}

impl Tool for CompareArtifacts {
    type Output = Comparison;
    const SPEC: Spec = SPEC.action("compare");

    async fn run(self, call: Call) -> Result<Reply<Comparison>> {
        call.progress("comparing the images");
        let found = call.blocking(|call| self.compare(call)).await?;
        let text = found.regions.iter().fold(found.to_string(), |text, region| format!("{text}\n{region}"));
        Ok(Reply::new(text, found))
    }
}

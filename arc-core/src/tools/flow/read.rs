//! `arc_flow` with `get` and with `list`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{spec, wording};
use crate::error::Result;
use crate::flow::{Flow, FlowStatus};
use crate::tools::{Call, Note, Reply, Spec, Tool};

/// `arc_flow`, `get`: a saved flow. The reply's text is its TOML.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GetFlow {
    name: String,
}

impl GetFlow {
    /// Gets the flow of that name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }
}

impl Tool for GetFlow {
    type Output = Flow;
    const SPEC: Spec = spec::READING.action("get");

    async fn run(self, call: Call) -> Result<Reply<Flow>> {
        let flow = call.blocking(move |call| call.room.flow(&self.name)).await?;
        Ok(Reply::new(flow.to_toml().trim_end(), flow))
    }
}

/// `arc_flow`, `list`: the room's flows, each with its latest run and whether that is stale.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ListFlows {}

impl ListFlows {
    /// Lists them all.
    pub fn new() -> Self {
        Self {}
    }
}

/// The reply to [`ListFlows`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FlowList {
    /// By name.
    pub flows: Vec<FlowStatus>,
}

impl Tool for ListFlows {
    type Output = FlowList;
    const SPEC: Spec = spec::READING.action("list");

    async fn run(self, call: Call) -> Result<Reply<FlowList>> {
        call.progress("looking for changes in the work folder");
        let flows = call.blocking(|call| call.room.flow_statuses(&call.cancel)).await?;
        let lines: Vec<_> = flows.iter().map(wording::status).collect();
        let note = flows.is_empty().then(|| Note::new("this room has no flows"));
        Ok(Reply::new(lines.join("\n"), FlowList { flows }).with_notes(note))
    }
}

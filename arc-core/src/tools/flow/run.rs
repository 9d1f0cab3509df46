//! `arc_flow` with `run`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::attempt::CheckedFlow;
use super::{runner, spec, steps, wording};
use crate::error::{Code, Error, Result};
use crate::flow::{Flow, Part, Run};
use crate::tools::arguments::within;
use crate::tools::{Call, Reply, Spec, Tool};

const DEFAULT_SECONDS: f64 = 3600.0;
const MAX_SECONDS: f64 = 86_400.0;
/// Time for the browser and the targets to go.
const CLEANING_UP: Duration = Duration::from_secs(60);

/// `arc_flow`, `run`: replays flows, each in a fresh browser. A run that fails is still a reply.
///
/// It starts the targets that are not running, and stops those afterwards. Dropping the call stops them too,
/// and nothing is recorded of the run that was under way. A room runs one flow at a time.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunFlow {
    name: Option<String>,
    #[serde(default)]
    #[schemars(schema_with = "spec::unlisted")]
    flows: Vec<Chosen>,
    #[schemars(range(min = 0.1), extend("unlisted" = true))]
    timeout_seconds: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "`flows` must hold names, and flows with a name, targets and steps")]
enum Chosen {
    Saved(String),
    Given(Flow),
}

impl RunFlow {
    /// Runs the saved flow of that name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Runs every saved flow, by name.
    pub fn all() -> Self {
        Self::default()
    }

    /// Runs a flow that was [read](Flow::read) from a file. Its run is kept under its name, and it is not saved.
    pub fn given(flow: Flow) -> Self {
        Self { flows: vec![Chosen::Given(flow)], ..Self::default() }
    }

    /// Gives up with `timeout` after this long, and not after an hour.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_seconds: Some(timeout.as_secs_f64()), ..self }
    }

    fn time_allowed(&self) -> Result<Duration> {
        within("timeout_seconds", self.timeout_seconds.unwrap_or(DEFAULT_SECONDS), 0.1..=MAX_SECONDS)
            .map(Duration::from_secs_f64)
    }

    /// No flow runs unless the steps of all are valid.
    fn jobs(self, call: &Call) -> Result<Vec<CheckedFlow>> {
        let find = |chosen| match chosen {
            Chosen::Saved(name) => call.room.flow(&name).map(|flow| (flow, true)),
            Chosen::Given(flow) => Ok((flow, false)),
        };
        let mut flows: Vec<_> =
            self.name.map(Chosen::Saved).into_iter().chain(self.flows).map(find).collect::<Result<_>>()?;
        if flows.is_empty() {
            flows.extend(call.room.saved_flows()?.into_iter().map(|flow| (flow, true)));
        }
        for (index, (flow, _)) in flows.iter().enumerate() {
            if flows[..index]
                .iter()
                .any(|(other, _)| other.name == flow.name && other.digest() != flow.digest())
            {
                return Err(Error::new(
                    Code::NameTaken,
                    format!("two different flows are called {}", crate::text::inline(&flow.name, 80)),
                )
                .with_hint("rename one: runs and their screenshots are compared by that name"));
            }
        }
        let job =
            |(flow, saved): (Flow, bool)| match steps::checked(call, &flow)? {
                (steps, unused) if unused.is_empty() => Ok(CheckedFlow { flow, steps, saved }),
                // Whoever wrote it believes that something is done or checked which is not.
                (_, unused) => Err(flow
                    .mistake(Part::Step(unused[0].0), Error::new(Code::InvalidArgument, &unused[0].1.text))),
            };
        flows.into_iter().map(job).collect()
    }
}

/// The reply to [`RunFlow`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runs {
    /// One for each flow, in the order in which they ran.
    pub runs: Vec<Run>,
}

impl Tool for RunFlow {
    type Output = Runs;
    const SPEC: Spec = spec::SPEC.action("run");

    fn deadline(&self) -> Duration {
        self.time_allowed().unwrap_or_default() + CLEANING_UP
    }

    async fn run(self, call: Call) -> Result<Reply<Runs>> {
        let deadline = Instant::now() + self.time_allowed()?;
        let mut runs = Vec::new();
        for job in call.clone().blocking(|call| self.jobs(call)).await? {
            runs.push(runner::run(&call, job, deadline).await?);
        }
        let (text, notes) = wording::runs(&runs);
        Ok(Reply::new(text, Runs { runs }).with_notes(notes))
    }
}

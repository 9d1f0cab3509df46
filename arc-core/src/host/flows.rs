//! The operator's side of a room's flows, runs and secrets.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Room;
use crate::cancel::Cancel;
use crate::error::{Code, Error, Remedy, Result};
use crate::event;
use crate::flow::{Flow, FlowStatus, Report, Run};
use crate::room::RoomState;
use crate::store::Receipt;
use crate::text;
use crate::tools::RunFlow;

const SCAN_TIMEOUT: Duration = Duration::from_secs(120);
/// Of the receipts that belong to no run, so that a report stays a file that a browser opens.
const MAX_REPORTED_RECEIPTS: usize = 100;
const MAX_REPORTED_BYTES: u64 = 64 << 20;

impl Room {
    /// The room's flows by name, each with its latest run and whether that is stale now.
    pub async fn flows(&self) -> Result<Vec<FlowStatus>> {
        self.scanning(RoomState::flow_statuses).await
    }

    /// The saved flow of that name, or `not_found`.
    pub async fn flow(&self, name: &str) -> Result<Flow> {
        let name = name.to_owned();
        self.on_disk(move |room| room.flow(&name)).await
    }

    /// The runs that are kept of a flow, newest first: its latest 20, and its latest 2 that passed.
    pub async fn runs(&self, name: &str) -> Result<Vec<Run>> {
        let name = name.to_owned();
        self.scanning(move |room, cancel| room.runs(&name, cancel)).await
    }

    /// Runs a saved flow as the agent `operator`, which needs Full Access like any other.
    pub async fn run_flow(&self, name: &str) -> Result<Run> {
        let mut reply = self.agent_without_budget("operator").call(RunFlow::new(name)).await?;
        reply.data.runs.pop().ok_or_else(|| Error::internal("the flow had no run"))
    }

    /// Removes a flow with its runs and their screenshots.
    pub async fn remove_flow(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.on_disk(move |room| room.remove_flow(&name)).await
    }

    /// Gathers the latest run of each flow, and the newest 100 other receipts.
    ///
    /// ```no_run
    /// # async fn example(room: arc_core::Room) -> arc_core::Result<()> {
    /// room.report().await?.write_html("report.html")?;
    /// # Ok(()) }
    /// ```
    pub async fn report(&self) -> Result<Report> {
        self.scanning(report).await
    }

    /// Gives a test password a name, by which the room's agents can have it typed into a password field.
    ///
    /// It is kept in memory until the host ends, and masked in whatever pages and targets say.
    pub fn set_secret(&self, name: &str, value: &str) -> Result<()> {
        self.state.ensure_open()?;
        self.state.sessions.secrets.set(name, value)?;
        self.state.previews.masker().add_secret(value);
        Ok(())
    }

    /// The names of the room's secrets, in order.
    pub fn secrets(&self) -> Vec<String> {
        self.state.sessions.secrets.names()
    }

    /// Takes a secret's name away, or fails with `not_found`. Its value stays masked, since a page may still hold it.
    pub fn remove_secret(&self, name: &str) -> Result<()> {
        if self.state.sessions.secrets.remove(name) {
            return Ok(());
        }
        Err(Error::new(Code::NotFound, format!("this room has no secret called {}", text::inline(name, 100)))
            .with_remedy(Remedy::operator("list its secrets", "arc secret list")))
    }

    async fn scanning<T: Send + 'static>(
        &self,
        work: impl FnOnce(&RoomState, &Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cancel = Cancel::after(SCAN_TIMEOUT);
        let _stop = cancel.raise_on_drop();
        self.on_disk(move |room| work(room, &cancel)).await
    }
}

fn report(room: &RoomState, cancel: &Cancel) -> Result<Report> {
    let (store, mut flows) = (&room.services.store, room.flow_statuses(cancel)?);
    flows.sort_by_key(|flow| flow.last_run.as_ref().map_or((true, true), |run| (false, run.passed)));
    let steps = flows.iter().flat_map(|flow| &flow.last_run).flat_map(|run| &run.steps);
    let shown: BTreeSet<_> =
        steps.flat_map(|step| [&step.artifact_id, &step.compared_with]).flatten().collect();
    let (all, of_runs) = (store.receipts(&room.id)?, store.screenshots_of_runs(&room.id)?);
    let (mut screenshots, mut receipts): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|receipt| of_runs.contains(&receipt.artifact_id));
    screenshots.retain(|receipt| shown.contains(&receipt.artifact_id));

    let mut bytes = 0;
    let fits = |receipt: &&Receipt| {
        bytes += receipt.bytes;
        bytes <= MAX_REPORTED_BYTES
    };
    let kept = receipts.iter().take(MAX_REPORTED_RECEIPTS).take_while(fits).count();
    let omitted_receipts = receipts.drain(kept..).count();
    let title = room.folder().file_name().map_or(room.id.clone(), |name| name.to_string_lossy().into_owned());
    Ok(Report { title, created_at: event::now(), flows, screenshots, receipts, omitted_receipts })
}

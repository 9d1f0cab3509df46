//! One run from its turn to its record. It has a task of its own, so that it cleans up after a caller who
//! has gone. A run is recorded whole, once its processes have ended, or not at all.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::json;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::attempt::{Attempt, CheckedFlow};
use crate::error::{Code, Error, Result};
use crate::event::EventKind;
use crate::flow::{Record, Run};
use crate::policy::FullAccess;
use crate::room::flows::StalenessCheck;
use crate::store::EndedRun;
use crate::text;
use crate::tools::Call;

pub(super) async fn run(call: &Call, job: CheckedFlow, deadline: Instant) -> Result<Run> {
    let abandoned = CancellationToken::new();
    let _on_drop = abandoned.clone().drop_guard();
    let stop = StopConditions { abandoned, deadline, permit: call.full_access()? };
    tokio::spawn(take_turn(call.clone(), job, stop)).await.map_err(Error::internal)?
}

/// What ends a run early.
struct StopConditions {
    abandoned: CancellationToken,
    deadline: Instant,
    permit: FullAccess,
}

impl StopConditions {
    async fn around<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.abandoned.cancelled() => Err(Error::new(Code::Cancelled, "the run was cancelled")),
            () = self.permit.revoked() => Err(FullAccess::required()),
            () = tokio::time::sleep_until(self.deadline) => {
                Err(Error::new(Code::Timeout, format!("the time was up while {name} ran, so that run was stopped and not recorded"))
                    .with_hint("run fewer flows at once, or allow more time"))
            }
            outcome = AssertUnwindSafe(work).catch_unwind() => outcome.unwrap_or_else(|_| Err(Error::internal("the run panicked"))),
        }
    }
}

async fn take_turn(call: Call, job: CheckedFlow, stop: StopConditions) -> Result<Run> {
    let (room, name, agent) = (&call.room, job.flow.name.clone(), call.agent().to_owned());
    call.progress(&format!("{name}: waiting for the room's other run to end"));
    let _turn = stop.around(&name, Arc::clone(&room.flows.turn).lock_owned().map(Ok)).await?;
    let mut random = [0; 6];
    getrandom::fill(&mut random).map_err(Error::internal)?;
    let run_id = format!("r{}", text::hex(&random));
    room.feed.announce(
        EventKind::RunStarted { agent: agent.clone(), name: name.clone(), run_id: run_id.clone() },
        None,
    );

    let files = room.grant().ok().and_then(|grant| grant.seal).map(|seal| seal.files_lease());
    let mut attempt = Attempt::new(&call, &job);
    let outcome = stop.around(&name, attempt.run(run_id.clone())).await;
    attempt.clean_up().await;
    let outcome = match outcome {
        // A step that met the restart says nothing of the flow.
        Ok(_) if files.is_some_and(|files| files.is_revoked()) => Err(Error::new(
            Code::Cancelled,
            "a change of `deny` or `share` restarted the room's targets during the run",
        )
        .with_hint("run it again")),
        Ok(record) => call.clone().blocking(move |call| keep(call, record, &stop.permit)).await,
        Err(error) => Err(error),
    };
    let (passed, detail) = match &outcome {
        Ok(run) => (run.passed, format!("{name} {}", run.verdict())),
        Err(error) => (false, format!("{name} was not recorded: {}", text::inline(error.message(), 200))),
    };
    room.feed.post(EventKind::RunEnded { agent, name, run_id, passed, detail });
    outcome
}

fn keep(call: &Call, record: Record, permit: &FullAccess) -> Result<Run> {
    let (room, run) = (&call.room, &record.run);
    let ended = EndedRun {
        run_id: run.run_id.clone(),
        name: run.name.clone(),
        passed: run.passed,
        json: json!(record).to_string(),
        artifact_ids: run.steps.iter().filter_map(|step| step.artifact_id.clone()).collect(),
    };
    let run = StalenessCheck::new(room, &call.cancel).evaluate(record)?;
    // A step that failed because the room took its browser away says nothing of the flow.
    let wanted = || {
        room.ensure_open().and_then(|()| call.cancel.check())?;
        if permit.is_revoked() { Err(FullAccess::required()) } else { Ok(()) }
    };
    room.announce_removed(room.services.store.save_run(&room.id, &ended, wanted)?);
    Ok(run)
}

//! The one door. Availability, access, budget, deadline and the token cap are applied here and
//! nowhere else, to typed and JSON calls alike.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use crate::budget::{Counter, MAX_REPLY_TOKENS, MIN_REPLY_TOKENS};
use crate::cancel::{self, Cancel};
use crate::error::{Code, Error, Result};
use crate::policy::FullAccess;
use crate::room::{RoomState, Settings};
use crate::tools::{Call, Caller, Needs, Reply, Spec};

/// How long past its deadline a tool may take to give an answer of its own.
const GRACE: Duration = Duration::from_secs(2);
const MAX_HINT_TOKENS: usize = 500;
/// Leaves room for the hint, the code, and the escapes of JSON.
const MAX_MESSAGE_TOKENS: usize = 4000;

/// Whether the room lists the tool. A Safe room lists the Full Access tools, so that the model
/// can learn what to ask the operator for.
pub(super) fn offered(room: &RoomState, settings: &Settings, spec: Spec) -> Result<()> {
    let unavailable = |why: &str, hint| {
        Error::new(Code::ToolUnavailable, format!("{} is unavailable: {why}", spec.name)).with_hint(hint)
    };
    if matches!(spec.needs, Needs::Folder | Needs::Repository) && !settings.folder {
        let hint = "ask the operator to switch it on (arc room set --folder on)";
        return Err(unavailable("this room's folder is switched off", hint));
    }
    if spec.needs == Needs::Repository && !room.in_repository() {
        let hint = "the other document tools still work";
        return Err(unavailable("the work folder is not in a Git repository", hint));
    }
    Ok(())
}

/// The checks that come before a tool's arguments are even read.
pub(super) fn admit(room: &RoomState, spec: Spec) -> Result<Option<FullAccess>> {
    room.ensure_open()?;
    offered(room, &room.settings(), spec)?;
    (spec.needs == Needs::FullAccess).then(|| room.full_access()).transpose()
}

pub(super) async fn pass<T, F>(
    room: &Arc<RoomState>,
    caller: &Caller,
    spec: Spec,
    deadline: Duration,
    run: impl FnOnce(Call) -> F,
) -> Result<Reply<T>>
where
    F: Future<Output = Result<Reply<T>>>,
{
    let lease = admit(room, spec)?;
    let cancel = Cancel::after(deadline);
    let _stop_engines = cancel.raise_on_drop();
    let revoked = async {
        match &lease {
            Some(lease) => lease.revoked().await,
            None => std::future::pending().await,
        }
    };
    let work = AssertUnwindSafe(metered(room, caller, spec, cancel, run)).catch_unwind();
    let outcome = tokio::select! {
        biased;
        () = room.closed.cancelled() => Err(RoomState::gone()),
        () = revoked => Err(FullAccess::required()),
        outcome = work => outcome.unwrap_or_else(|_| Err(Error::internal(format!("{} panicked", spec.name)))),
        () = tokio::time::sleep(deadline + GRACE) => Err(cancel::timed_out()),
    };
    outcome.map_err(|error| capped(&room.services.counter, error))
}

/// Runs the tool with what is left of the agent's budget, and charges for its reply.
async fn metered<T, F>(
    room: &Arc<RoomState>,
    caller: &Caller,
    spec: Spec,
    cancel: Cancel,
    run: impl FnOnce(Call) -> F,
) -> Result<Reply<T>>
where
    F: Future<Output = Result<Reply<T>>>,
{
    let settings = room.settings();
    let account = room.roster.note_call(&caller.name, spec.name);
    let pays = caller.budgeted && matches!(spec.needs, Needs::Budget | Needs::Folder | Needs::Repository);
    let budget = settings.budget.filter(|_| pays);
    let (_queue, allowance) = match budget {
        Some(budget) => (Some(account.queue.lock().await), remaining(budget, account.spent())?),
        None => (None, MAX_REPLY_TOKENS),
    };

    let call = Call { room: Arc::clone(room), caller: caller.clone(), settings, cancel, allowance };
    let mut reply = run(call).await?;

    // Tools fit their replies to the allowance. This is what holds if one of them fails to.
    let counter = &room.services.counter;
    reply.text = counter.clip(reply.text, allowance);
    if budget.is_some() {
        account.charge(counter.count(&reply.text));
    }
    Ok(reply)
}

fn remaining(budget: usize, spent: usize) -> Result<usize> {
    match budget.saturating_sub(spent) {
        ..MIN_REPLY_TOKENS => Err(Error::new(
            Code::BudgetExhausted,
            format!("{spent} of this turn's {budget} tokens are spent"),
        )
        .with_hint("answer with what you have; the operator starts the next turn (arc room new-turn)")),
        left => Ok(left.min(MAX_REPLY_TOKENS)),
    }
}

pub(super) fn capped(counter: &Counter, error: Error) -> Error {
    let message = counter.clip(error.message().to_owned(), MAX_MESSAGE_TOKENS);
    match error.hint().filter(|hint| !counter.fits(hint, MAX_HINT_TOKENS)).map(str::to_owned) {
        Some(long) => error.with_message(message).with_hint(counter.clip(long, MAX_HINT_TOKENS)),
        None => error.with_message(message),
    }
}

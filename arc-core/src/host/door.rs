//! The one door. Availability, access, budget, deadline and the cap on size are applied here and
//! nowhere else, to typed and JSON calls alike, and every call is recorded here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;

use crate::blocking;
use crate::budget::{Counter, MAX_REPLY_BYTES, MAX_REPLY_TOKENS, MIN_REPLY_TOKENS};
use crate::cancel::{self, Cancel};
use crate::error::{Code, Error, Remedy, Result};
use crate::event::{CallEvent, Invocation, Outcome};
use crate::policy::FullAccess;
use crate::room::{RoomState, Settings, budget_exhausted};
use crate::tools::{Call, Caller, Needs, Note, Reply, Spec};

/// How long past its deadline a tool may take to give an answer of its own.
const GRACE: Duration = Duration::from_secs(2);
const MAX_HINT_TOKENS: usize = 500;
/// Leaves room for the hint, the code, and the escapes of JSON.
const MAX_MESSAGE_TOKENS: usize = 4000;
const MAX_HINT_BYTES: usize = 4000;
const MAX_MESSAGE_BYTES: usize = MAX_REPLY_BYTES - 2 * MAX_HINT_BYTES;

/// A request that is ready to run.
pub(super) struct Request<F> {
    pub deadline: Duration,
    /// Goes at the end of the reply, within its cap.
    pub note: Option<Note>,
    pub run: F,
}

/// Whether the room lists the tool. A Safe room lists the Full Access tools, so that the model
/// can learn what to ask the operator for. It looks at the disk.
pub(super) fn offered(room: &RoomState, settings: &Settings, spec: Spec) -> Result<()> {
    let unavailable = |why| Error::new(Code::ToolUnavailable, format!("{} is unavailable: {why}", spec.name));
    if matches!(spec.needs, Needs::Folder | Needs::Repository) && !settings.folder {
        let remedy = Remedy::operator("switch it on", "arc room set --folder on");
        return Err(unavailable("this room's folder is switched off").with_remedy(remedy));
    }
    if spec.needs == Needs::Repository && !room.in_repository() {
        let hint = "the other document tools still work";
        return Err(unavailable("the work folder is not in a Git repository").with_hint(hint));
    }
    Ok(())
}

/// Runs a call, and records how it ended.
///
/// The outer error of `request` is for a call that names no tool of this room. The inner one is for
/// arguments that are wrong, which matters only once the room has allowed the tool.
pub(super) async fn pass<T, F>(
    room: &Arc<RoomState>,
    caller: &Caller,
    invocation: Invocation,
    request: Result<(Spec, Result<Request<impl FnOnce(Call) -> F>>)>,
) -> Result<Reply<T>>
where
    F: Future<Output = Result<Reply<T>>>,
{
    let mut recorder = Recorder { room, invocation: Some(invocation), started: Instant::now() };
    let work = async {
        let (spec, request) = request?;
        let permit = admit(room, spec).await?;
        supervise(room, caller, spec, permit, request?).await
    };
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(Error::internal("the tool panicked")));
    let outcome = outcome.map_err(|error| capped(&room.services.counter, error));
    recorder.record(outcome.as_ref().map(|reply| reply.text.as_str()));
    outcome
}

async fn admit(room: &Arc<RoomState>, spec: Spec) -> Result<Option<FullAccess>> {
    room.ensure_open()?;
    let settings = room.settings();
    match spec.needs {
        Needs::Budget | Needs::Folder => offered(room, &settings, spec)?,
        Needs::Repository => {
            let room = Arc::clone(room);
            blocking::run(move || offered(&room, &settings, spec)).await?;
        }
        Needs::Nothing | Needs::FullAccess if settings.has_grants() => {
            let room = Arc::clone(room);
            let check = move || {
                room.drop_grants_if_replaced();
                Ok(())
            };
            blocking::run(check).await?;
        }
        Needs::Nothing | Needs::FullAccess => {}
    }
    (spec.needs == Needs::FullAccess).then(|| room.permit(spec.obeys_seal)).transpose()
}

/// Ends the call when its room closes, its permit is revoked or its time is up.
async fn supervise<T, F>(
    room: &Arc<RoomState>,
    caller: &Caller,
    spec: Spec,
    permit: Option<FullAccess>,
    Request { deadline, note, run }: Request<impl FnOnce(Call) -> F>,
) -> Result<Reply<T>>
where
    F: Future<Output = Result<Reply<T>>>,
{
    let cancel = Cancel::after(deadline);
    let _stop_engines = cancel.raise_on_drop();
    let revoked = async {
        match &permit {
            Some(permit) => permit.revoked().await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        biased;
        () = room.closed.cancelled() => Err(RoomState::gone()),
        () = revoked => Err(room.revocation()),
        outcome = metered(room, caller, spec, cancel, note, run) => outcome,
        () = tokio::time::sleep(deadline.saturating_add(GRACE)) => Err(cancel::timed_out()),
    }
}

/// Runs the tool with what is left of the agent's budget, and charges for its reply.
async fn metered<T, F>(
    room: &Arc<RoomState>,
    caller: &Caller,
    spec: Spec,
    cancel: Cancel,
    note: Option<Note>,
    run: impl FnOnce(Call) -> F,
) -> Result<Reply<T>>
where
    F: Future<Output = Result<Reply<T>>>,
{
    let (settings, counter) = (room.settings(), &room.services.counter);
    room.roster.note_call(&caller.name, spec.name);
    let pays = caller.budgeted && matches!(spec.needs, Needs::Budget | Needs::Folder | Needs::Repository);
    let payer = match settings.budget.filter(|_| pays) {
        Some(budget) => Some((budget, room.roster.account(&caller.name)?)),
        None => None,
    };
    let (_queue, allowance) = match &payer {
        Some((budget, account)) => (Some(account.queue.lock().await), remaining(*budget, account.spent())?),
        None => (None, MAX_REPLY_TOKENS),
    };
    let for_note = note.as_ref().map_or(0, |note| counter.count(&note.to_string()) + 2);

    let (room, caller) = (Arc::clone(room), caller.clone());
    let call = Call { room, caller, settings, cancel, spec, allowance: allowance.saturating_sub(for_note) };
    let reply = fitted(counter, run(call).await?.with_notes(note), allowance);
    if let Some((_, account)) = &payer {
        account.charge(counter.count(&reply.text));
    }
    Ok(reply)
}

fn remaining(budget: usize, spent: usize) -> Result<usize> {
    match budget.saturating_sub(spent) {
        ..MIN_REPLY_TOKENS => {
            Err(budget_exhausted(format!("{spent} of this turn's {budget} tokens are spent")))
        }
        left => Ok(left.min(MAX_REPLY_TOKENS)),
    }
}

/// Built-in tools fit their replies to the allowance. This is what holds for one that does not.
pub(super) fn fitted<T>(counter: &Counter, reply: Reply<T>, allowance: usize) -> Reply<T> {
    if reply.text.len() <= MAX_REPLY_BYTES && counter.fits(&reply.text, allowance) {
        return reply;
    }
    let (body, notes) = reply.text.split_at(reply.body().len());
    match counter.count_within(notes, allowance / 2).filter(|_| notes.len() < MAX_REPLY_BYTES / 2) {
        Some(tokens) => {
            let body = counter.cap(body.to_owned(), allowance - tokens - 2, MAX_REPLY_BYTES - notes.len());
            Reply::new(body, reply.data).with_notes(reply.closing)
        }
        None => Reply::new(counter.cap(reply.text, allowance, MAX_REPLY_BYTES), reply.data),
    }
}

pub(super) fn capped(counter: &Counter, error: Error) -> Error {
    let message = counter.cap(error.message().to_owned(), MAX_MESSAGE_TOKENS, MAX_MESSAGE_BYTES);
    let hint = error.hint().map(|hint| counter.cap(hint.to_owned(), MAX_HINT_TOKENS, MAX_HINT_BYTES));
    match hint.filter(|hint| Some(hint.as_str()) != error.hint()) {
        Some(shortened) => error.with_message(message).with_hint(shortened),
        None => error.with_message(message),
    }
}

/// Tells the room's log and the observers of a call exactly once, also if its future is dropped.
struct Recorder<'a> {
    room: &'a RoomState,
    invocation: Option<Invocation>,
    started: Instant,
}

impl Recorder<'_> {
    /// An agent may repeat a secret anywhere, as in a URL.
    #[cfg(feature = "preview")]
    fn masked(&self, mut invocation: Invocation) -> Invocation {
        self.room.previews.masker().mask_json(&mut invocation.arguments);
        invocation
    }

    fn record(&mut self, result: Result<&str, &Error>) {
        let services = &self.room.services;
        let is_wanted = services.calls_kept > 0 || !services.observers.is_empty();
        let Some(invocation) = self.invocation.take().filter(|_| is_wanted) else { return };
        #[cfg(feature = "preview")]
        let invocation = self.masked(invocation);
        // The counter and the observers are the embedder's code, and the call has had its effect by now.
        let tokens = catch_unwind(AssertUnwindSafe(|| match result {
            Ok(text) => services.counter.count(text),
            Err(error) => services.counter.count(&error.worded()),
        }));
        let outcome = Outcome { result, tokens: tokens.unwrap_or_default(), elapsed: self.started.elapsed() };
        self.room.feed.record_call(CallEvent::new(&invocation, &outcome), services.calls_kept);
        for observer in &services.observers {
            if catch_unwind(AssertUnwindSafe(|| observer.0(&invocation, &outcome))).is_err() {
                tracing::warn!(tool = invocation.tool, "an observer panicked");
            }
        }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        if self.invocation.is_some() {
            self.record(Err(&Error::new(Code::Cancelled, "the caller gave up")));
        }
    }
}

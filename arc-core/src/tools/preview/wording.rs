//! A target in words.

use super::excerpt;
use super::spec::{self, SAFE_WAIT_SECONDS};
use crate::error::Remedy;
use crate::room::previews::{CancelledStart, Target, TargetState};
use crate::text;
use crate::tools::{Note, Reply};

/// The reply to a start.
pub(super) fn started(target: Target) -> Reply<Target> {
    let note = still_starting(&target);
    Reply::new(describe(&target), target).with_notes(note)
}

pub(super) fn still_starting(target: &Target) -> Option<Note> {
    let wait = spec::action("wait for it", "status").with("name", &*target.name);
    let note = Note::new(format!("{} is still starting", target.name));
    (target.state == TargetState::Starting)
        .then(|| note.with_remedy(wait.with("wait_seconds", SAFE_WAIT_SECONDS)))
}

/// What became of a start whose caller left, and how to do better.
pub(super) fn cancelled(CancelledStart { name, after }: &CancelledStart) -> (String, Remedy) {
    let words = format!(
        "{name} was stopped when the call that started it was cancelled, after {} s",
        after.as_secs()
    );
    (
        words,
        spec::action("let a slow start outlast its call", "register").with("wait_seconds", SAFE_WAIT_SECONDS),
    )
}

/// "web http://127.0.0.1:5173/ running, healthy, pid 4242", and a line for each warning.
pub(super) fn describe(target: &Target) -> String {
    let health = if target.healthy { "healthy" } else { "unhealthy" };
    let facts = [
        Some(target.state.to_string()),
        (target.state == TargetState::Running).then(|| health.into()),
        target.pid.map(|pid| format!("pid {pid}")),
        (target.restarts > 0).then(|| text::counted(target.restarts as usize, "restart")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let mut text = format!("{} {} {facts}", target.name, target.url);
    text.extend(target.detail.iter().map(|detail| format!(": {detail}")));
    text.extend(target.warnings.iter().map(|warning| format!("\nwarning: {warning}")));
    text + &excerpt::quoted(&target.logs)
}

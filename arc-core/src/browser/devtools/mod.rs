//! The DevTools protocol, carried by chromedriver in a way that never blocks.
//!
//! The driver runs one command at a time, and a command for a page that is frozen, has a dialog open
//! or waits for a slow server does not return. So the driver's own tab stays blank, and the agent's
//! tabs are reached from it: a command goes out through `Target.sendMessageToTarget`, which returns
//! at once, and answers and events come back through the driver's log.
//!
//! The [`Pump`] does that on the session's thread and keeps the [`State`] current. Calls, on any
//! thread, use the [`Link`].

mod console;
mod journal;
mod network;
mod pump;
mod state;
mod tabs;

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub(crate) use journal::News;
pub use journal::{ConsoleMessage, FailedRequest};
pub(super) use pump::{LOGGED_EVENTS, Pump, parse};
pub(super) use state::{Route, State};
pub(super) use tabs::Place;
pub(crate) use tabs::{Location, Viewport};

use super::error::End;
use super::{BrowserError, Result};
use crate::policy::ReservedPorts;

/// A page that answers nothing for this long is frozen.
pub(super) const ANSWER_DEADLINE: Duration = Duration::from_secs(7);

/// An alert, confirm, prompt or beforeunload dialog, which halts its page until it is answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The page's own text.
    pub message: String,
}

/// The answer to a command, once it has come.
pub(super) type Answer = oneshot::Receiver<Result<Value>>;

#[derive(Debug)]
pub(super) struct Link {
    state: Mutex<State>,
    /// Tells the pump that there is something to send, or someone waiting.
    wake: Notify,
    /// Its receivers are the calls that wait, for whom the pump hurries.
    changed: watch::Sender<()>,
    over: CancellationToken,
}

impl Link {
    pub(super) fn new(reserved: ReservedPorts) -> Self {
        Self {
            state: Mutex::new(State::new(reserved)),
            wake: Notify::new(),
            changed: watch::Sender::new(()),
            over: CancellationToken::new(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(super) fn location(&self) -> Location {
        self.state().location()
    }

    /// Ends the session, and returns the reason that came first.
    pub(super) fn end(&self, end: End) -> End {
        let end = *self.state().ended.get_or_insert(end);
        self.over.cancel();
        self.changed.send_replace(());
        end
    }

    pub(super) fn ended(&self) -> Option<End> {
        self.state().ended
    }

    pub(super) async fn ending(&self) -> End {
        self.over.cancelled().await;
        self.ended().unwrap_or(End::Closed)
    }

    /// Queues a command. Commands are sent in order, whether or not anyone waits for their answers.
    pub(super) fn send(&self, route: &Route, method: &'static str, params: Value) -> Answer {
        let answer = self.state().ask(route, method, params);
        self.wake.notify_one();
        answer
    }

    /// Waits until `look` finds something in the state, or gives `None` at the deadline.
    pub(super) async fn until<T>(
        &self,
        deadline: Instant,
        mut look: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut changes = self.changed.subscribe();
        self.wake.notify_one();
        loop {
            {
                let mut state = self.state();
                if let Some(end) = state.ended {
                    return Err(BrowserError::Ended(end));
                }
                if let Some(found) = look(&mut state) {
                    return Ok(Some(found));
                }
            }
            if tokio::time::timeout_at(deadline, changes.changed()).await.is_err() {
                return Ok(None);
            }
        }
    }

    /// Waits until the state holds all that the browser had reported by now.
    pub(super) async fn catch_up(&self) -> Result<()> {
        let wanted = self.state().polls_begun + 1;
        let caught_up =
            self.until(Instant::now() + ANSWER_DEADLINE, |state| (state.polls_done >= wanted).then_some(()));
        caught_up.await?.ok_or_else(|| BrowserError::Ended(self.end(End::Frozen)))
    }

    /// The answer of the document at `place`, unless something comes between. Silence ends the session.
    pub(super) async fn answer(
        &self,
        place: &Place,
        mut answer: Answer,
        patience: Duration,
    ) -> Result<Value> {
        let outcome = self.until(Instant::now() + patience, |state| match answer.try_recv() {
            Ok(answered) => Some(answered),
            Err(oneshot::error::TryRecvError::Empty) if state.is_at(place) => None,
            Err(_) => Some(Err(BrowserError::Interrupted)),
        });
        outcome.await?.unwrap_or_else(|| Err(BrowserError::Ended(self.end(End::Frozen))))
    }

    pub(super) async fn ask(&self, place: &Place, method: &'static str, params: Value) -> Result<Value> {
        self.answer(place, self.send(&place.route, method, params), ANSWER_DEADLINE).await
    }

    /// For a command that the browser answers itself, whatever its page is doing.
    pub(super) async fn ask_browser(
        &self,
        route: &Route,
        method: &'static str,
        params: Value,
    ) -> Result<Value> {
        let mut answer = self.send(route, method, params);
        let outcome = self.until(Instant::now() + ANSWER_DEADLINE, |_| answer.try_recv().ok());
        outcome.await?.unwrap_or(Err(BrowserError::Interrupted))
    }
}

/// A string in a message, or the empty one.
pub(super) fn str_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// As much of a page's text as is worth keeping.
fn kept(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)])
}

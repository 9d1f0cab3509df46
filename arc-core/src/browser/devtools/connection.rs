//! How a caller on any thread talks to one browser.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::outbox::{Pending, Route};
use super::protocol::commands::Command;
use super::state::BrowserState;
use super::tabs::Document;
use crate::browser::error::{CloseReason, Error, Result};
use crate::policy::ReservedPorts;

/// A page that answers nothing for this long is busy.
pub(in crate::browser) const RESPONSE_TIMEOUT: Duration = Duration::from_secs(7);

#[derive(Debug)]
pub(in crate::browser) struct Connection {
    state: Mutex<BrowserState>,
    /// No response is given less time than this.
    pub least_timeout: Mutex<Duration>,
    /// Tells the pump that there is something to send, or someone waiting.
    pub(super) wake: Notify,
    /// Its receivers are the callers that wait, for whom the pump hurries.
    pub(super) changed: watch::Sender<()>,
    closing: CancellationToken,
    /// Cancelled when the browser's processes and files have gone.
    pub gone: CancellationToken,
}

impl Connection {
    pub(in crate::browser) fn new(reserved: ReservedPorts) -> Self {
        Self {
            state: Mutex::new(BrowserState::new(reserved)),
            least_timeout: Mutex::default(),
            wake: Notify::new(),
            changed: watch::Sender::new(()),
            closing: CancellationToken::new(),
            gone: CancellationToken::new(),
        }
    }

    pub(in crate::browser) fn state(&self) -> MutexGuard<'_, BrowserState> {
        self.state.lock()
    }

    /// Tells the browser to end, and returns the reason that came first.
    pub(in crate::browser) fn close(&self, reason: CloseReason) -> CloseReason {
        let reason = *self.state().closed.get_or_insert(reason);
        self.closing.cancel();
        self.changed.send_replace(());
        reason
    }

    pub(in crate::browser) fn close_reason(&self) -> Option<CloseReason> {
        self.state().closed
    }

    pub(in crate::browser) async fn closing(&self) -> CloseReason {
        self.closing.cancelled().await;
        self.close_reason().unwrap_or(CloseReason::Closed)
    }

    /// Queues a command. Commands are sent in order, whether or not anyone waits for their responses.
    pub(in crate::browser) fn send<C: Command>(&self, route: &Route, command: C) -> Pending<C::Response> {
        let response = self.state().outbox.request(route, command);
        self.wake.notify_one();
        response
    }

    /// Waits until `find` finds something in the state, or gives `None` at the deadline.
    pub(in crate::browser) async fn wait_until<T>(
        &self,
        deadline: Instant,
        mut find: impl FnMut(&mut BrowserState) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut changes = self.changed.subscribe();
        self.wake.notify_one();
        loop {
            {
                let mut state = self.state();
                if let Some(reason) = state.closed {
                    return Err(Error::Closed(reason));
                }
                if let Some(found) = find(&mut state) {
                    return Ok(Some(found));
                }
            }
            if tokio::time::timeout_at(deadline, changes.changed()).await.is_err() {
                return Ok(None);
            }
        }
    }

    fn deadline(&self, timeout: Duration) -> Instant {
        Instant::now() + timeout.max(*self.least_timeout.lock())
    }

    /// Waits until the state holds all that the browser had reported by now.
    pub(in crate::browser) async fn sync(&self) -> Result<()> {
        let wanted = self.state().polls_begun + 1;
        let deadline = self.deadline(RESPONSE_TIMEOUT);
        self.wait_until(deadline, |state| (state.polls_done >= wanted).then_some(()))
            .await?
            .ok_or(Error::Busy)
    }

    /// The response of a document, unless a dialog, a navigation or another tab comes between.
    pub(in crate::browser) async fn response<T: DeserializeOwned>(
        &self,
        document: &Document,
        mut pending: Pending<T>,
        timeout: Duration,
    ) -> Result<T> {
        let response = self.wait_until(self.deadline(timeout), |state| {
            pending.poll().or_else(|| (!state.is_current(document)).then_some(Err(Error::Interrupted)))
        });
        response.await?.unwrap_or(Err(Error::Busy))
    }

    pub(in crate::browser) async fn call<C: Command>(
        &self,
        document: &Document,
        command: C,
    ) -> Result<C::Response> {
        self.response(document, self.send(&document.route, command), RESPONSE_TIMEOUT).await
    }

    /// For a command that the browser answers itself, whatever its page is doing.
    pub(in crate::browser) async fn call_browser<C: Command>(
        &self,
        route: &Route,
        command: C,
    ) -> Result<C::Response> {
        let mut pending = self.send(route, command);
        let response = self.wait_until(self.deadline(RESPONSE_TIMEOUT), |_| pending.poll());
        response.await?.unwrap_or(Err(Error::Interrupted))
    }
}

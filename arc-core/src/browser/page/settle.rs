//! Waiting for what an action started, and for nothing else.

use std::time::Duration;

use tokio::time::Instant;

use super::outcome::Outcome;
use super::state::Page;
use crate::browser::devtools::commands::Evaluate;
use crate::browser::devtools::{BrowserState, Document};
use crate::browser::{Error, Result};

pub(super) const SETTLE_LIMIT: Duration = Duration::from_secs(3);
/// The page is asked in short rounds, so that its silence means that it is busy.
const ROUND: Duration = Duration::from_millis(250);
const MAX_PENDING: usize = 10;
pub(super) const BEGIN: &str = "__arcWork.begin()";

impl Page {
    /// Starts any call: learns what has happened since the last one, and gives a navigation time to finish.
    pub(super) async fn begin_call(&mut self) -> Result<()> {
        self.deadline = Instant::now() + SETTLE_LIMIT;
        self.end_capture();
        self.connection.sync().await
    }

    /// Starts an action that the browser carries out itself. Returns the tab's count of navigations.
    pub(super) fn begin_input(&mut self) -> u64 {
        self.end_refs();
        let mut state = self.connection.state();
        state.begin_action();
        state.navigations()
    }

    /// Counts what the page does from now on as the action's work. Returns the tab's count of navigations.
    ///
    /// Input reaches the page by another way and would overtake this, so a call of the reader must come first.
    pub(super) fn begin_work(&self, document: &Document) -> u64 {
        self.begin_work_in_frames();
        let mut state = self.connection.state();
        state.begin_action();
        state.outbox.post(&document.route, Evaluate::new(BEGIN));
        state.navigations()
    }

    /// Waits for the action that began at this count of navigations.
    pub(super) async fn settle(&mut self, navigations: u64) -> Result<Outcome> {
        self.settle_within(SETTLE_LIMIT, navigations).await
    }

    pub(super) async fn settle_within(&mut self, limit: Duration, navigations: u64) -> Result<Outcome> {
        self.deadline = Instant::now() + limit;
        self.end_refs();
        let mut pending = loop {
            let pending = self.round().await?;
            if let Some(pending) =
                pending.filter(|pending| pending.is_empty() || Instant::now() >= self.deadline)
            {
                break pending;
            }
        };
        self.check_denied().await?;
        pending.sort();
        pending.dedup();
        pending.truncate(MAX_PENDING);
        Ok(Outcome {
            navigated: self.connection.state().navigations() != navigations,
            pending,
            remarks: Vec::new(),
        })
    }

    /// Fails if the page has tried something that it was denied, or has not loaded.
    pub(super) async fn check_denied(&self) -> Result<()> {
        let denied = self.connection.state().denied.take();
        if let Some(denied) = denied {
            // So that the next call does not meet the tail of the same attempt.
            let over = |state: &mut BrowserState| state.loading().is_none().then_some(());
            self.connection.wait_until(Instant::now() + ROUND * 4, over).await?;
            self.connection.state().denied = None;
            return Err(denied);
        }
        let location = self.location();
        match location.failure.filter(|_| location.status.is_none() && self.loading().is_none()) {
            Some(cause) => Err(Error::Unreachable { url: location.url, cause }),
            None => Ok(()),
        }
    }

    /// What is pending after a short wait, or `None` if the page moved meanwhile.
    pub(super) async fn round(&self) -> Result<Option<Vec<String>>> {
        let connection = &self.connection;
        let halted = |state: &BrowserState| state.denied.is_some() || state.dialog().is_some();
        let ready = connection.wait_until(self.deadline, |state| {
            if halted(state) { Some(None) } else { state.document().map(Some) }
        });
        // The reply itself says what a tab is still waiting for.
        let Some(document) = ready.await?.flatten() else { return Ok(Some(Vec::new())) };

        let limit = self.deadline.saturating_duration_since(Instant::now()).min(ROUND).as_millis();
        let call = Evaluate::new(format!("__arcWork.settled({limit})"));
        let answer = match connection.call(&document, call).await {
            Ok(answer) => answer,
            Err(Error::Interrupted | Error::Rejected(_)) => {
                return Ok((Instant::now() >= self.deadline).then(Vec::new));
            }
            Err(error) => return Err(error),
        };
        let in_frames = self.frames_are_working().await.then_some("work in a frame");
        let state = connection.state();
        let moving = state.expects_navigation() || !state.is_current(&document);
        if moving && !halted(&state) && Instant::now() < self.deadline {
            return Ok(None);
        }
        let pending =
            answer.result.value.as_str().unwrap_or_default().lines().chain(in_frames).chain(state.awaited());
        Ok(Some(pending.take(10 * MAX_PENDING).map(|what| state.credentials.address(what)).collect()))
    }
}

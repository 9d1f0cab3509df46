//! Waiting for what an action started, and for nothing else.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::{Outcome, Visit};
use crate::browser::devtools::{Place, State, str_of};
use crate::browser::{BrowserError, Result};

pub(super) const SETTLE_LIMIT: Duration = Duration::from_secs(3);
/// The page is asked in short rounds, so that its silence means that it is frozen.
const ROUND: Duration = Duration::from_millis(250);
const MAX_PENDING: usize = 10;
pub(super) const BEGIN: &str = "__arcWork.begin()";

impl Visit {
    /// Starts an action that the browser carries out itself. Returns the tab's count of moves.
    pub(super) fn begin_input(&mut self) -> u64 {
        self.memory.snapshot = None;
        let mut state = self.link().state();
        state.begin_action();
        state.moves()
    }

    /// Counts what the page does from now on as the action's work. Returns the tab's count of moves.
    ///
    /// Input reaches the page by another way and would overtake this, so a call of the reader must come first.
    pub(super) fn begin_work(&self, place: &Place) -> u64 {
        let mut state = self.link().state();
        state.begin_action();
        state.tell(&place.route, "Runtime.evaluate", json!({"expression": BEGIN}));
        state.moves()
    }

    /// Waits for the action that began at this count of moves.
    pub(super) async fn settle(&mut self, moves: u64) -> Result<Outcome> {
        self.settle_within(SETTLE_LIMIT, moves).await
    }

    pub(super) async fn settle_within(&mut self, limit: Duration, moves: u64) -> Result<Outcome> {
        self.patience = Instant::now() + limit;
        let mut pending = loop {
            let pending = self.round().await?;
            if let Some(pending) =
                pending.filter(|pending| pending.is_empty() || Instant::now() >= self.patience)
            {
                break pending;
            }
        };
        self.own_up().await?;
        pending.sort();
        pending.dedup();
        pending.truncate(MAX_PENDING);
        Ok(Outcome { navigated: self.link().state().moves() != moves, pending, note: None })
    }

    /// Fails if the page has tried something that it was denied, or has not loaded.
    pub(super) async fn own_up(&self) -> Result<()> {
        let denied = self.link().state().denied.take();
        if let Some(denied) = denied {
            // So that the next call does not meet the tail of the same attempt.
            let over = |state: &mut State| state.loading().is_none().then_some(());
            self.link().until(Instant::now() + ROUND * 4, over).await?;
            self.link().state().denied = None;
            return Err(denied);
        }
        let location = self.location();
        match location.failure.filter(|_| location.status.is_none() && self.loading().is_none()) {
            Some(cause) => Err(BrowserError::Unreachable { url: location.url, cause }),
            None => Ok(()),
        }
    }

    /// What is pending after a short wait, or `None` if the page moved meanwhile.
    pub(super) async fn round(&self) -> Result<Option<Vec<String>>> {
        let link = self.link();
        let halted = |state: &State| state.denied.is_some() || state.dialog().is_some();
        let ready = link
            .until(self.patience, |state| if halted(state) { Some(None) } else { state.place().map(Some) });
        // The reply itself says what a tab is still waiting for.
        let Some(place) = ready.await?.flatten() else { return Ok(Some(Vec::new())) };

        let limit = self.patience.saturating_duration_since(Instant::now()).min(ROUND).as_millis();
        let call = json!({"expression": format!("__arcWork.settled({limit})"), "awaitPromise": true});
        let answer = match link.ask(&place, "Runtime.evaluate", call).await {
            Ok(answer) => answer,
            Err(BrowserError::Interrupted | BrowserError::Rejected(_)) => {
                return Ok((Instant::now() >= self.patience).then(Vec::new));
            }
            Err(error) => return Err(error),
        };
        let state = link.state();
        let moving = state.expects_navigation() || !state.is_at(&place);
        if moving && !halted(&state) && Instant::now() < self.patience {
            return Ok(None);
        }
        let pending = str_of(&answer["result"]["value"]).lines().chain(state.awaited());
        Ok(Some(pending.take(10 * MAX_PENDING).map(str::to_owned).collect()))
    }
}

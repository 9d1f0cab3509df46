//! Opening a page, going back, answering a dialog and waiting.

use std::time::Duration;

use tokio::time::Instant;

use super::outcome::Outcome;
use super::settle::{BEGIN, SETTLE_LIMIT};
use super::state::Page;
use crate::browser::devtools::commands::{
    Evaluate, GetNavigationHistory, HandleDialog, Navigate, NavigateToHistoryEntry, Reload, StopLoading,
};
use crate::browser::devtools::{BrowserState, Route};
use crate::browser::error::CloseReason;
use crate::browser::{Error, Result};
use crate::policy::LoopbackUrl;

/// How long a server may take to begin its answer before `open` stops waiting. Loading goes on.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(9);
/// How long the old page may take to show that it is not frozen.
const PROBE_TIMEOUT: Duration = Duration::from_secs(4);
const START_TIMEOUT: Duration = Duration::from_secs(45);
const TEXT_POLL: Duration = Duration::from_millis(50);

impl Page {
    /// Gets a session that has been used ready to leave its page, or fails if it must be replaced.
    async fn recover(&mut self) -> Result<()> {
        let connection = &self.connection;
        connection.sync().await?;
        while connection.state().close_popup() {}
        let route = self.route().await?;
        if self.loading().is_some() {
            connection.call_browser(&route, StopLoading {}).await?;
        }
        let deadline = Instant::now() + PROBE_TIMEOUT;
        let mut probe = connection.send(&route, Evaluate::new("0"));
        let answered = connection.wait_until(deadline, |state| {
            state.dismiss_dialogs();
            probe.poll()
        });
        answered.await?.map(drop).ok_or_else(|| Error::Closed(connection.close(CloseReason::Frozen)))
    }

    /// Loads an `http` or `https` URL on `127.0.0.1`, `localhost` or `[::1]`, and waits for the page to settle.
    pub async fn goto(&mut self, url: impl AsRef<str>) -> Result<Outcome> {
        let url = LoopbackUrl::parse(url.as_ref(), &self.connection.state().reserved)?;
        if std::mem::replace(&mut self.used, true) {
            self.recover().await?;
        }
        let route = self.route().await?;
        let connection = std::sync::Arc::clone(&self.connection);
        // A new tab says where it is before it is sent anywhere.
        connection
            .wait_until(Instant::now() + START_TIMEOUT, |state| {
                (!state.location().url.is_empty()).then_some(())
            })
            .await?;
        let navigations = self.begin_input();
        // Opening the address that is shown loads it again, as it does when it has no fragment.
        let mut answer = if url.as_str().contains('#') && self.location().url == url.as_str() {
            connection.send(&route, Reload {})
        } else {
            connection.send(&route, Navigate { url: url.as_str().to_owned() })
        };
        connection.state().expect_navigation();
        let answered = connection.wait_until(Instant::now() + COMMIT_TIMEOUT, |state| {
            if state.navigations() == navigations {
                state.dismiss_dialogs();
            }
            answer.poll()
        });
        let answer = answered.await?.ok_or_else(|| Error::StillLoading(url.as_str().to_owned()))??;
        if answer.is_download {
            connection.state().denied = Some(Error::Download);
        }
        let outcome = self.settle(navigations).await?;
        match answer.error_text.filter(|_| !outcome.navigated) {
            Some(cause) => Err(Error::Unreachable { url: url.as_str().to_owned(), cause }),
            None => Ok(outcome),
        }
    }

    /// Goes back in the tab's history or, from a popup's first page, to the tab that opened it.
    pub(super) async fn back(&mut self) -> Result<Outcome> {
        let route = self.route().await?;
        if let Some(dialog) = self.dialog() {
            return Err(Error::DialogOpen(dialog));
        }
        let history = self.connection.call_browser(&route, GetNavigationHistory {}).await?;
        let earlier =
            usize::try_from(history.current_index - 1).ok().and_then(|index| history.entries.get(index));
        let earlier = earlier.filter(|entry| entry.url.starts_with("http"));
        let navigations = self.connection.state().navigations();
        if self.loading().is_some() && !self.location().url.is_empty() {
            // The tab still shows the page from before the navigation that is pending.
            self.begin_input();
            self.connection.call_browser(&route, StopLoading {}).await?;
        } else if let Some(entry) = earlier {
            self.begin_input();
            self.connection.state().outbox.post(&route, Evaluate::new(BEGIN));
            self.connection.state().expect_navigation();
            self.connection.call_browser(&route, NavigateToHistoryEntry { entry_id: entry.id }).await?;
        } else if self.connection.state().close_popup() {
            self.begin_input();
        } else {
            return Err(Error::NoEarlierPage);
        }
        self.settle(navigations).await
    }

    pub(super) async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<Outcome> {
        let (route, answer, leaves) = {
            let state = self.connection.state();
            let open = state.dialogs.first().ok_or(Error::NoDialog)?;
            let answer = HandleDialog { accept, prompt_text: text.unwrap_or(&open.default).to_owned() };
            (open.route.clone(), answer, accept && open.dialog.kind == "beforeunload")
        };
        let navigations = self.begin_input();
        {
            let mut state = self.connection.state();
            state.dialogs.retain(|open| open.route != route);
            if leaves {
                state.expect_navigation();
            }
        }
        match self.connection.call_browser(&route, answer).await {
            Ok(_) | Err(Error::Rejected(_)) => self.settle(navigations).await,
            Err(error) => Err(error),
        }
    }

    /// Lets time pass, until `text` shows if there is one. A dialog or a refusal ends the wait.
    pub(super) async fn wait(&mut self, limit: Duration, text: Option<&str>) -> Result<Outcome> {
        let deadline = Instant::now() + limit;
        let halted =
            |state: &mut BrowserState| (state.denied.is_some() || state.dialog().is_some()).then_some(());
        self.deadline = deadline;
        loop {
            let asked = Instant::now();
            if let Some(text) = text
                && self.shows(text, true).await?
            {
                break;
            }
            // A large page is left at least half of the time for its own work.
            let pause = text.map_or(limit, |_| TEXT_POLL.max(asked.elapsed()));
            if self.connection.wait_until(deadline.min(Instant::now() + pause), halted).await?.is_some()
                || text.is_none()
            {
                break;
            }
            if asked >= deadline {
                return Err(Error::WaitTimedOut { what: "the text".into(), timeout: limit });
            }
        }
        // Only to learn what the last action has still not finished.
        let navigations = self.connection.state().navigations();
        let outcome = self.settle_within(Duration::ZERO, navigations).await;
        self.deadline = Instant::now() + SETTLE_LIMIT / 6;
        outcome
    }

    async fn route(&self) -> Result<Route> {
        let route = self.connection.wait_until(Instant::now() + START_TIMEOUT, |state| state.route()).await?;
        route.ok_or_else(|| Error::Closed(self.connection.close(CloseReason::Crashed)))
    }
}

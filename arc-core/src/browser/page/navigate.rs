//! Opening a page, going back, answering a dialog and waiting.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::settle::{BEGIN, SETTLE_LIMIT};
use super::{Outcome, Visit};
use crate::browser::devtools::{Route, State, str_of};
use crate::browser::driver::START_DEADLINE;
use crate::browser::error::End;
use crate::browser::{BrowserError, Result, Viewport};
use crate::policy::LoopbackUrl;

/// How long a server may take to begin its answer before `open` stops waiting. Loading goes on.
const COMMIT_DEADLINE: Duration = Duration::from_secs(9);
/// How long the old page may take to show that it is not frozen.
const PROBE_DEADLINE: Duration = Duration::from_secs(4);
const TEXT_POLL: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct Showing {
    shown: bool,
    suspects: bool,
}

impl Visit {
    /// Gets a session that has been used ready to leave its page, or fails if it must be replaced.
    pub(in crate::browser) async fn recover(&mut self) -> Result<()> {
        let link = self.link();
        link.catch_up().await?;
        while link.state().close_popup() {}
        let route = self.route().await?;
        if self.loading().is_some() {
            link.ask_browser(&route, "Page.stopLoading", json!({})).await?;
        }
        let deadline = Instant::now() + PROBE_DEADLINE;
        let mut probe = link.send(&route, "Runtime.evaluate", json!({"expression": "0"}));
        let answered = link.until(deadline, |state| {
            clear_dialogs(state);
            probe.try_recv().ok()
        });
        answered.await?.map(drop).ok_or_else(|| BrowserError::Ended(link.end(End::Frozen)))
    }

    pub(in crate::browser) async fn open(
        &mut self,
        url: &LoopbackUrl,
        viewport: Viewport,
    ) -> Result<Outcome> {
        let route = self.route().await?;
        let session = std::sync::Arc::clone(&self.session);
        let link = &session.link;
        // A new tab says where it is before it is sent anywhere.
        link.until(Instant::now() + START_DEADLINE, |state| (!state.location().url.is_empty()).then_some(()))
            .await?;
        link.state().resize(viewport);
        let moves = self.begin_input();
        // Opening the address that is shown loads it again, as it does when it has no fragment.
        let mut answer = if url.as_str().contains('#') && self.location().url == url.as_str() {
            link.send(&route, "Page.reload", json!({}))
        } else {
            link.send(&route, "Page.navigate", json!({"url": url.as_str()}))
        };
        link.state().expect_navigation();
        let answered = link.until(Instant::now() + COMMIT_DEADLINE, |state| {
            if state.moves() == moves {
                clear_dialogs(state);
            }
            answer.try_recv().ok()
        });
        let answer = answered.await?.ok_or_else(|| BrowserError::StillLoading(url.as_str().to_owned()))??;
        if answer["isDownload"] == true {
            link.state().denied = Some(BrowserError::Download);
        }
        let outcome = self.settle(moves).await?;
        match answer["errorText"].as_str().filter(|_| !outcome.navigated) {
            Some(cause) => {
                Err(BrowserError::Unreachable { url: url.as_str().to_owned(), cause: cause.to_owned() })
            }
            None => Ok(outcome),
        }
    }

    /// Goes back in the tab's history or, from a popup's first page, to the tab that opened it.
    pub(super) async fn back(&mut self) -> Result<Outcome> {
        let route = self.route().await?;
        if let Some(dialog) = self.dialog() {
            return Err(BrowserError::DialogOpen(dialog));
        }
        let history = self.link().ask_browser(&route, "Page.getNavigationHistory", json!({})).await?;
        let index =
            history["currentIndex"].as_u64().and_then(|index| usize::try_from(index).ok()?.checked_sub(1));
        let earlier = index
            .map(|index| &history["entries"][index])
            .filter(|entry| str_of(&entry["url"]).starts_with("http"));
        let moves = self.link().state().moves();
        if self.loading().is_some() && !self.location().url.is_empty() {
            // The tab still shows the page from before the navigation that is pending.
            self.begin_input();
            self.link().ask_browser(&route, "Page.stopLoading", json!({})).await?;
        } else if let Some(entry) = earlier {
            self.begin_input();
            self.link().state().tell(&route, "Runtime.evaluate", json!({"expression": BEGIN}));
            self.link().state().expect_navigation();
            self.link()
                .ask_browser(&route, "Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}))
                .await?;
        } else if self.link().state().close_popup() {
            self.begin_input();
        } else {
            return Err(BrowserError::NoHistory);
        }
        self.settle(moves).await
    }

    pub(super) async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<Outcome> {
        let (route, answer, leaves) = {
            let state = self.link().state();
            let open = state.dialogs.first().ok_or(BrowserError::NoDialog)?;
            let answer = json!({"accept": accept, "promptText": text.unwrap_or(&open.default)});
            (open.route.clone(), answer, accept && open.dialog.kind == "beforeunload")
        };
        let moves = self.begin_input();
        {
            let mut state = self.link().state();
            state.dialogs.retain(|open| open.route != route);
            if leaves {
                state.expect_navigation();
            }
        }
        match self.link().ask_browser(&route, "Page.handleJavaScriptDialog", answer).await {
            Ok(_) | Err(BrowserError::Rejected(_)) => self.settle(moves).await,
            Err(error) => Err(error),
        }
    }

    /// Lets time pass, until `text` shows if there is one. A dialog or a refusal ends the wait.
    pub(super) async fn wait(&mut self, limit: Duration, text: Option<&str>) -> Result<Outcome> {
        let deadline = Instant::now() + limit;
        let halted = |state: &mut State| (state.denied.is_some() || state.dialog().is_some()).then_some(());
        self.patience = deadline;
        loop {
            let asked = Instant::now();
            if let Some(text) = text
                && self.shows(text).await?
            {
                break;
            }
            // A large page is left at least half of the time for its own work.
            let pause = text.map_or(limit, |_| TEXT_POLL.max(asked.elapsed()));
            if self.link().until(deadline.min(Instant::now() + pause), halted).await?.is_some()
                || text.is_none()
            {
                break;
            }
            if asked >= deadline {
                return Err(BrowserError::TextAbsent(limit));
            }
        }
        // Only to learn what the last action has still not finished.
        let moves = self.link().state().moves();
        let outcome = self.settle_within(Duration::ZERO, moves).await;
        self.patience = Instant::now() + SETTLE_LIMIT / 6;
        outcome
    }

    async fn shows(&mut self, text: &str) -> Result<bool> {
        match self.read("showing", json!([text]), &[]).await {
            Ok(Showing { shown: false, suspects: true }) => {
                self.open_closed_roots().await.or(Ok(false)).map(|_| false)
            }
            Ok(Showing { shown, .. }) => Ok(shown),
            Err(BrowserError::DialogOpen(_) | BrowserError::StillLoading(_) | BrowserError::Interrupted) => {
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    async fn route(&self) -> Result<Route> {
        let route = self.link().until(Instant::now() + START_DEADLINE, |state| state.route()).await?;
        route.ok_or_else(|| BrowserError::Ended(self.link().end(End::Crashed)))
    }
}

/// Whoever opens another page has no more use for this one's questions.
fn clear_dialogs(state: &mut State) {
    for open in std::mem::take(&mut state.dialogs) {
        let accept = open.dialog.kind == "beforeunload";
        state.tell(&open.route, "Page.handleJavaScriptDialog", json!({"accept": accept}));
    }
}

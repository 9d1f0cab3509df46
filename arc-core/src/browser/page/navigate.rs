//! Opening a page, moving through its history, and answering its dialogs.

use std::time::Duration;

use tokio::time::Instant;

use super::outcome::Outcome;
use super::settle::BEGIN;
use super::state::Page;
use crate::browser::devtools::commands::{
    Evaluate, GetNavigationHistory, HandleDialog, Navigate, NavigateToHistoryEntry, Navigated, Reload,
    StopLoading,
};
use crate::browser::devtools::{Pending, Route, unproxied};
use crate::browser::error::{CloseReason, Error, Result};
use crate::policy::LoopbackUrl;

/// How long a server may take to begin its answer before `goto` stops waiting. Loading goes on.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(9);
/// How long the old page may take to show that it is not frozen.
const PROBE_TIMEOUT: Duration = Duration::from_secs(4);
const NEW_TAB_TIMEOUT: Duration = Duration::from_secs(45);

impl Page {
    /// Loads an `http` or `https` URL on `127.0.0.1`, `localhost` or `[::1]`, and waits for the page to settle.
    ///
    /// Popups are closed, and dialogs dismissed. A page that stays frozen cannot be left, so that ends the browser.
    pub async fn goto(&mut self, url: impl AsRef<str>) -> Result<Outcome> {
        let url = LoopbackUrl::parse(url.as_ref(), &self.connection.state().reserved)?;
        if std::mem::replace(&mut self.used, true) {
            self.prepare_to_leave().await?;
        }
        let route = self.route().await?;
        let navigations = self.begin_input();
        let shown = self.location().url;
        let pending = self.connection.send(&route, Navigate { url: url.as_str().to_owned() });
        let Navigated { error_text, is_download } =
            self.committed(pending, navigations, url.as_str()).await?;
        // To the browser that was only a jump within the page, which would go on running its old code.
        if url.as_str().split_once('#').is_some_and(|(page, _)| shown.split('#').next() == Some(page)) {
            self.navigation_begun().await?;
            self.connection.state().expect_navigation();
            self.connection.send(&route, Reload {});
            self.navigation_begun().await?;
        }
        if is_download {
            self.connection.state().denied = Some(Error::Download);
        }
        let outcome = self.settle(navigations).await?;
        match error_text.filter(|_| !outcome.navigated) {
            Some(cause) => Err(Error::Unreachable { url: url.as_str().to_owned(), cause: unproxied(&cause) }),
            None => Ok(outcome),
        }
    }

    /// Loads the page again. Nothing comes from a cache.
    pub async fn reload(&mut self) -> Result<Outcome> {
        self.begin_action().await?;
        let route = self.route().await?;
        // A busy page would be reloaded at some later time, under another call.
        let document = self.connection.state().document();
        if let Some(document) = document {
            self.connection.call(&document, Evaluate::new("0")).await?;
        }
        let navigations = self.begin_input();
        self.connection.state().expect_navigation();
        self.connection.send(&route, Reload {});
        self.settle(navigations).await
    }

    /// Goes back in the tab's history or, from a popup's first page, to the tab that opened it.
    pub async fn back(&mut self) -> Result<Outcome> {
        self.begin_action().await?;
        let (route, navigations) = (self.route().await?, self.connection.state().navigations());
        if self.loading().is_some() && !self.location().url.is_empty() {
            // The tab still shows the page from before the navigation that is pending.
            self.begin_input();
            self.connection.call_browser(&route, StopLoading {}).await?;
        } else if !self.traverse(&route, -1).await? {
            if !self.connection.state().close_popup() {
                return Err(Error::NoEarlierPage);
            }
            self.begin_input();
        }
        self.settle(navigations).await
    }

    /// Goes forward in the tab's history.
    pub async fn forward(&mut self) -> Result<Outcome> {
        self.begin_action().await?;
        let (route, navigations) = (self.route().await?, self.connection.state().navigations());
        if !self.traverse(&route, 1).await? {
            return Err(Error::NoLaterPage);
        }
        self.settle(navigations).await
    }

    /// Presses OK in an alert, a confirm or a prompt. With no text, a prompt gives its default.
    pub async fn accept_dialog(&mut self, text: Option<&str>) -> Result<Outcome> {
        self.answer_dialog(true, text).await
    }

    /// Presses Cancel.
    pub async fn dismiss_dialog(&mut self) -> Result<Outcome> {
        self.answer_dialog(false, None).await
    }

    async fn answer_dialog(&mut self, accept: bool, text: Option<&str>) -> Result<Outcome> {
        self.begin_call().await?;
        let (route, answer) = {
            let mut state = self.connection.state();
            if state.dialogs.is_empty() {
                return Err(Error::NoDialog);
            }
            let open = state.dialogs.remove(0);
            if accept && open.dialog.kind == "beforeunload" {
                state.expect_navigation();
            }
            (open.route, HandleDialog { accept, prompt_text: text.map_or(open.default, str::to_owned) })
        };
        let navigations = self.begin_input();
        match self.connection.call_browser(&route, answer).await {
            Ok(_) | Err(Error::Rejected(_)) => self.settle(navigations).await,
            Err(error) => Err(error),
        }
    }

    /// Starts to go this many entries through the history, if there is a page there.
    async fn traverse(&mut self, route: &Route, by: isize) -> Result<bool> {
        let history = self.connection.call_browser(route, GetNavigationHistory {}).await?;
        let entry =
            usize::try_from(history.current_index + by).ok().and_then(|index| history.entries.get(index));
        let Some(entry) = entry.filter(|entry| entry.url.starts_with("http")) else { return Ok(false) };
        self.begin_input();
        self.connection.send(route, Evaluate::new(BEGIN));
        self.connection.state().expect_navigation();
        self.connection.call_browser(route, NavigateToHistoryEntry { entry_id: entry.id }).await?;
        Ok(true)
    }

    async fn prepare_to_leave(&mut self) -> Result<()> {
        let connection = &self.connection;
        let frozen = || Error::Closed(connection.close(CloseReason::Frozen));
        connection.sync().await.map_err(|_| frozen())?;
        while connection.state().close_popup() {}
        let route = self.route().await?;
        if self.loading().is_some() {
            connection.call_browser(&route, StopLoading {}).await.map_err(|_| frozen())?;
        }
        let mut probe = connection.send(&route, Evaluate::new("0"));
        let answered = connection.wait_until(Instant::now() + PROBE_TIMEOUT, |state| {
            state.dismiss_dialogs();
            probe.poll()
        });
        answered.await?.map(drop).ok_or_else(frozen)
    }

    /// Waits until the server has begun its answer. The old page's dialogs do not hold that up.
    async fn committed(
        &self,
        mut pending: Pending<Navigated>,
        navigations: u64,
        url: &str,
    ) -> Result<Navigated> {
        self.connection.state().expect_navigation();
        let answered = self.connection.wait_until(Instant::now() + COMMIT_TIMEOUT, |state| {
            if state.navigations() == navigations {
                state.dismiss_dialogs();
            }
            pending.poll()
        });
        answered.await?.unwrap_or_else(|| Err(Error::StillLoading(url.to_owned())))
    }

    /// Waits until the navigation that is expected has begun. The old page's dialogs do not hold that up.
    async fn navigation_begun(&self) -> Result<()> {
        let navigations = self.connection.state().navigations();
        let begun = self.connection.wait_until(Instant::now() + PROBE_TIMEOUT, |state| {
            if state.navigations() == navigations && state.dialog().is_some() {
                state.dismiss_dialogs();
                state.expect_navigation();
            }
            (!state.expects_navigation()).then_some(())
        });
        begun.await.map(drop)
    }

    /// The way to the current tab. The first tab says where it is before it is sent anywhere.
    pub(super) async fn route(&self) -> Result<Route> {
        let route = self.connection.wait_until(Instant::now() + NEW_TAB_TIMEOUT, |state| {
            state.route().filter(|_| state.has_popup() || !state.location().url.is_empty())
        });
        route.await?.ok_or_else(|| Error::Closed(self.connection.close(CloseReason::Crashed)))
    }
}

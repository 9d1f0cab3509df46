//! The page itself, and what can be told of it without asking the browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::time::Instant;

use super::memory::{Memory, RefTable};
use crate::browser::devtools::Connection;
use crate::browser::diagnostics::{Diagnostics, Problems};
use crate::browser::error::CloseReason;
use crate::browser::location::{Dialog, Location, Viewport};

/// Counts for all the browsers of one builder, so that no ref or cursor can be taken for another's.
#[derive(Debug, Default)]
pub(in crate::browser) struct Ids {
    pub(super) refs: AtomicU64,
    pub(super) snapshots: AtomicU64,
}

/// The current tab of a [`Browser`](crate::browser::Browser), which it owns. A popup becomes the current tab.
///
/// Every action sends real input, waits for what that started, and ends all refs. One that is refused before any
/// input leaves them as they were. Dropping the page ends the browser.
#[derive(Debug)]
pub struct Page {
    pub(super) connection: Arc<Connection>,
    pub(super) ids: Arc<Ids>,
    pub(super) refs: Option<RefTable>,
    pub(super) memory: Memory,
    /// Until when a navigation is waited for.
    pub(super) deadline: Instant,
    /// Whether a URL has been opened.
    pub(super) used: bool,
    /// Set while the page is scrolled for a screenshot, so that the call after a cancelled one puts it back.
    pub(super) is_capturing: bool,
}

impl Page {
    pub(in crate::browser) fn new(connection: Arc<Connection>, ids: Arc<Ids>) -> Self {
        Self {
            connection,
            ids,
            refs: None,
            memory: Memory::default(),
            deadline: Instant::now(),
            used: false,
            is_capturing: false,
        }
    }

    /// The address and status as of the last call, and the title as of the last tree or screenshot.
    pub fn location(&self) -> Location {
        self.connection.state().location()
    }

    /// The alert, confirm or prompt that halts the page.
    pub fn dialog(&self) -> Option<Dialog> {
        self.connection.state().dialog()
    }

    /// The address whose server the tab is waiting for.
    pub fn loading(&self) -> Option<String> {
        let state = self.connection.state();
        state.loading().map(|url| state.credentials.address(url))
    }

    /// The size of the window's content.
    pub fn viewport(&self) -> Viewport {
        self.connection.state().viewport()
    }

    /// The console messages and the failed and blocked requests since this was last called.
    pub fn take_diagnostics(&mut self) -> Diagnostics {
        let mut diagnostics = std::mem::take(&mut self.connection.state().recorder.diagnostics);
        self.mask_all(diagnostics.texts_mut());
        diagnostics
    }

    /// Lets the page be silent for longer than the usual 7 s, and up to an hour, before it counts as busy.
    pub fn set_response_timeout(&mut self, timeout: std::time::Duration) {
        *self.connection.least_timeout.lock() = timeout.min(std::time::Duration::from_secs(3600));
    }

    /// The loopback ports that pages have asked for since this was last called.
    pub(crate) fn take_ports(&mut self) -> std::collections::BTreeSet<u16> {
        std::mem::take(&mut self.connection.state().recorder.ports)
    }

    /// A number that no other page of the same builder gives.
    pub(crate) fn new_id(&self) -> u64 {
        self.ids.snapshots.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// What has gone wrong since the page loaded.
    pub fn problems(&self) -> Problems {
        let mut problems = self.connection.state().problems();
        let errors = problems.first_errors.iter_mut().map(|error| &mut error.text);
        self.mask_all(errors.chain(problems.first_failures.iter_mut().map(|failure| &mut failure.url)));
        problems
    }

    /// Ends the browser, and returns when its processes and files have gone.
    pub async fn close(self) {
        self.connection.close(CloseReason::Closed);
        self.connection.gone.cancelled().await;
    }

    pub(super) fn end_refs(&mut self) {
        self.refs = None;
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.connection.close(CloseReason::Closed);
    }
}

//! What is known of one browser, and what callers ask of that.

use std::time::Instant;

use super::credentials::Credentials;
use super::emulation::Emulation;
use super::mocks::Mocks;
use super::outbox::{Outbox, Pending, Route};
use super::protocol::commands::{HandleDialog, Screenshot, SetDeviceMetrics};
use super::recorder::Recorder;
use super::request_log::RequestLog;
use super::requests::Requests;
use super::tabs::{BLANK, Document, Tabs};
use crate::browser::diagnostics::Problems;
use crate::browser::error::{CloseReason, Error};
use crate::browser::location::{Dialog, Location, Viewport};
use crate::policy::ReservedPorts;

#[derive(Debug)]
pub(in crate::browser) struct OpenDialog {
    pub route: Route,
    pub dialog: Dialog,
    /// What a prompt answers if it is given no text.
    pub default: String,
}

#[derive(Debug)]
pub(in crate::browser) struct BrowserState {
    pub(super) closed: Option<CloseReason>,
    pub reserved: ReservedPorts,
    pub(super) tabs: Tabs,
    pub(super) requests: Requests,
    pub request_log: RequestLog,
    pub credentials: Credentials,
    pub(super) emulation: Emulation,
    pub(super) mocks: Mocks,
    /// Its response says that a page has its mouse back.
    pub restoring: Option<Pending<Screenshot>>,
    pub recorder: Recorder,
    pub dialogs: Vec<OpenDialog>,
    /// Something that the page tried and was denied, which the call at hand must report.
    pub denied: Option<Error>,
    pub outbox: Outbox,
    pub(super) polls_begun: u64,
    pub(super) polls_done: u64,
}

impl BrowserState {
    pub(super) fn new(reserved: ReservedPorts) -> Self {
        Self {
            closed: None,
            reserved,
            tabs: Tabs::default(),
            requests: Requests::default(),
            request_log: RequestLog::default(),
            credentials: Credentials::default(),
            emulation: Emulation::default(),
            mocks: Mocks::default(),
            restoring: None,
            recorder: Recorder::default(),
            dialogs: Vec::new(),
            denied: None,
            outbox: Outbox::new(),
            polls_begun: 0,
            polls_done: 0,
        }
    }

    pub(in crate::browser) fn dialog(&self) -> Option<Dialog> {
        self.dialogs.first().map(|open| open.dialog.clone())
    }

    /// Whoever opens another page has no more use for this one's questions.
    pub(in crate::browser) fn dismiss_dialogs(&mut self) {
        for open in std::mem::take(&mut self.dialogs) {
            let accept = open.dialog.kind == "beforeunload";
            self.outbox.post(&open.route, HandleDialog { accept, ..HandleDialog::default() });
        }
    }

    /// Counts navigations of the current tab, and changes of tab.
    pub(in crate::browser) fn navigations(&self) -> u64 {
        self.tabs.navigations
    }

    pub(in crate::browser) fn location(&self) -> Location {
        let location = self.tabs.open.last().map(|tab| tab.location.clone()).unwrap_or_default();
        Location { url: self.credentials.address(&location.url), ..location }
    }

    pub(in crate::browser) fn set_title(&mut self, title: &str) {
        if let Some(tab) = self.tabs.open.last_mut() {
            tab.location.title = title.to_owned();
        }
    }

    /// What has gone wrong in the current tab since its page loaded.
    pub(in crate::browser) fn problems(&self) -> Problems {
        self.route().map(|route| self.recorder.problems(&route)).unwrap_or_default()
    }

    /// The way to the current tab's page, whatever that is doing.
    pub(in crate::browser) fn route(&self) -> Option<Route> {
        self.tabs.open.last()?.page.clone()
    }

    pub(in crate::browser) fn has_popup(&self) -> bool {
        self.tabs.open.len() > 1
    }

    /// The current document, if it can answer.
    pub(in crate::browser) fn document(&self) -> Option<Document> {
        let tab = self.tabs.open.last().filter(|_| self.dialogs.is_empty() && self.loading().is_none())?;
        Some(Document { route: tab.page.clone()?, frame: tab.frame.clone(), generation: tab.generation })
    }

    pub(in crate::browser) fn is_current(&self, document: &Document) -> bool {
        self.document().is_some_and(|current| current == *document)
    }

    /// The way to a frame, if it runs in another process than its parent.
    pub(in crate::browser) fn frame_route(&self, frame: &str) -> Option<Route> {
        self.tabs.remote_frames.get(frame).cloned()
    }

    /// The address for which the current tab waits. Until that answers, its page does not.
    pub(in crate::browser) fn loading(&self) -> Option<&str> {
        self.tabs.open.last().map_or(Some(BLANK), |tab| tab.navigation.as_ref().map(|next| &*next.url))
    }

    pub(in crate::browser) fn expects_navigation(&self) -> bool {
        self.tabs.expects_navigation()
    }

    pub(in crate::browser) fn expect_navigation(&mut self) {
        self.tabs.expected = Some(Instant::now());
    }

    /// Forgets what went before an action.
    pub(in crate::browser) fn begin_action(&mut self) {
        (self.denied, self.tabs.has_posted) = (None, false);
        self.requests.in_flight.values_mut().for_each(|request| request.awaited = false);
    }

    /// The scripts, styles, frames and images that have been asked for since the action began.
    pub(in crate::browser) fn awaited(&self) -> impl Iterator<Item = &str> {
        self.requests.in_flight.values().filter(|request| request.awaited).map(|request| &*request.url)
    }

    pub(in crate::browser) fn viewport(&self) -> Viewport {
        self.tabs.viewport
    }

    pub(in crate::browser) fn resize(&mut self, viewport: Viewport) {
        if std::mem::replace(&mut self.tabs.viewport, viewport) != viewport {
            let pages: Vec<_> = self.tabs.open.iter().filter_map(|tab| tab.page.clone()).collect();
            pages.iter().for_each(|page| self.apply_viewport(page));
        }
    }

    pub(in crate::browser) fn apply_viewport(&mut self, route: &Route) {
        let Viewport { width, height } = self.viewport();
        let (screen_width, screen_height) = (width, height);
        let metrics = SetDeviceMetrics {
            width,
            height,
            screen_width,
            screen_height,
            device_scale_factor: 1.0,
            mobile: false,
        };
        self.outbox.post(route, metrics);
    }
}

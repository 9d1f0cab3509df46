//! The open tabs, and where each of them is. The newest is the current one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::outbox::Route;
use crate::browser::location::{Location, Viewport};

pub(super) const BLANK: &str = "about:blank";
/// How long to expect a navigation or a popup that a page has asked for.
const EXPECTATION: Duration = Duration::from_millis(1500);

/// One document in one tab.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::browser) struct Document {
    pub route: Route,
    pub frame: String,
    pub(super) generation: u64,
}

/// A request for a tab's next document.
#[derive(Debug, Default)]
pub(super) struct Navigation {
    pub request: String,
    pub url: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Tab {
    pub target: String,
    pub channel: Option<Arc<str>>,
    pub page: Option<Route>,
    pub frame: String,
    /// Counts its documents.
    pub generation: u64,
    pub location: Location,
    pub navigation: Option<Navigation>,
    /// Set until the page has first answered, to when it was asked.
    pub silent_since: Option<Instant>,
    /// It has shown a page, so a refused navigation does not leave it useless.
    pub visited: bool,
}

#[derive(Debug, Default)]
pub(super) struct Tabs {
    pub open: Vec<Tab>,
    /// The frames that run in processes of their own, by id.
    pub remote_frames: HashMap<String, Route>,
    pub viewport: Viewport,
    /// Counts navigations of the current tab, and changes of tab.
    pub navigations: u64,
    /// When a page last asked for a navigation or a popup that has yet to be seen.
    pub expected: Option<Instant>,
    /// Where the expected popup is going.
    pub popup_url: Option<String>,
    /// A form has been posted since the action began, so a new tab must not be loaded twice.
    pub has_posted: bool,
}

impl Tabs {
    pub(super) fn by_page(&mut self, route: &Route) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.page.as_ref() == Some(route))
    }

    pub(super) fn by_main_frame(&mut self, frame: Option<&str>) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| frame == Some(&tab.frame))
    }

    pub(super) fn by_request(&mut self, request: &str) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.navigation.as_ref().is_some_and(|next| next.request == request))
    }

    pub(super) fn count_navigation(&mut self, route: &Route) {
        self.navigations += u64::from(self.open.last().is_some_and(|tab| tab.page.as_ref() == Some(route)));
    }

    pub(super) fn expects_navigation(&self) -> bool {
        self.expected.is_some_and(|since| since.elapsed() < EXPECTATION)
    }
}

//! The agent's tabs, and where each of them is. The newest is the current one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

use super::network::MAX_URL_BYTES;
use super::state::{INTRODUCTION, Order, Route, State};
use super::{kept, str_of};
use crate::browser::error::End;
use crate::browser::{BrowserError, script};

const MAX_TABS: usize = 8;
const BLANK: &str = "about:blank";
/// How long to expect a navigation or a popup that a page has asked for.
const EXPECTATION: Duration = Duration::from_millis(1500);
const SILENT_POPUP: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Viewport {
    pub width: u32,
    pub height: u32,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

/// What the current tab shows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Location {
    pub url: String,
    pub title: String,
    pub status: Option<u16>,
    /// Set when the tab shows Chromium's error page in place of the document, to the reason.
    pub failure: Option<String>,
}

/// One document in one tab.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::browser) struct Place {
    pub route: Route,
    pub frame: String,
    document: u64,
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
    target: String,
    channel: Option<Arc<str>>,
    page: Option<Route>,
    frame: String,
    document: u64,
    location: Location,
    pub navigation: Option<Navigation>,
    /// Set until the page has first answered, to when it was asked.
    unheard_since: Option<Instant>,
    /// It has shown a page, so a refused navigation does not leave it useless.
    visited: bool,
}

#[derive(Debug, Default)]
pub(super) struct Tabs {
    open: Vec<Tab>,
    viewport: Viewport,
    /// Counts navigations of the current tab, and changes of tab.
    moves: u64,
    /// When a page last asked for a navigation or a popup that has yet to be seen.
    pub expected: Option<Instant>,
    /// Where the expected popup is going.
    popup_url: Option<String>,
}

impl Tabs {
    fn by_page(&mut self, route: &Route) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.page.as_ref() == Some(route))
    }

    pub(super) fn by_main_frame(&mut self, frame: &Value) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| *frame == tab.frame)
    }

    pub(super) fn by_request(&mut self, request: &str) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.navigation.as_ref().is_some_and(|next| next.request == request))
    }

    fn note_move(&mut self, route: &Route) {
        self.moves += u64::from(self.open.last().is_some_and(|tab| tab.page.as_ref() == Some(route)));
    }
}

/// What calls ask.
impl State {
    pub(in crate::browser) fn moves(&self) -> u64 {
        self.tabs.moves
    }

    pub(in crate::browser) fn location(&self) -> Location {
        self.tabs.open.last().map(|tab| tab.location.clone()).unwrap_or_default()
    }

    pub(in crate::browser) fn note_title(&mut self, title: &str) {
        if let Some(tab) = self.tabs.open.last_mut() {
            tab.location.title = title.to_owned();
        }
    }

    /// The way to the current tab's page, whatever that is doing.
    pub(in crate::browser) fn route(&self) -> Option<Route> {
        self.tabs.open.last()?.page.clone()
    }

    /// The current document, if it can answer.
    pub(in crate::browser) fn place(&self) -> Option<Place> {
        let tab = self.tabs.open.last().filter(|_| self.dialogs.is_empty() && self.loading().is_none())?;
        Some(Place { route: tab.page.clone()?, frame: tab.frame.clone(), document: tab.document })
    }

    pub(in crate::browser) fn is_at(&self, place: &Place) -> bool {
        self.place().is_some_and(|current| current == *place)
    }

    /// The address for which the current tab waits. Until that answers, its page does not.
    pub(in crate::browser) fn loading(&self) -> Option<&str> {
        self.tabs.open.last().map_or(Some(BLANK), |tab| tab.navigation.as_ref().map(|next| &*next.url))
    }

    pub(in crate::browser) fn expects_navigation(&self) -> bool {
        self.tabs.expected.is_some_and(|since| since.elapsed() < EXPECTATION)
    }

    pub(in crate::browser) fn expect_navigation(&mut self) {
        self.tabs.expected = Some(Instant::now());
    }

    pub(in crate::browser) fn resize(&mut self, viewport: Viewport) {
        if std::mem::replace(&mut self.tabs.viewport, viewport) != viewport
            && let Some(route) = self.route()
        {
            self.apply_viewport(&route);
        }
    }

    /// Closes the current tab if another lies under it.
    pub(in crate::browser) fn close_popup(&mut self) -> bool {
        let [_, .., popup] = self.tabs.open.as_slice() else { return false };
        self.close_tab(popup.target.clone());
        true
    }
}

/// What the browser reports.
impl State {
    pub(super) fn tab_created(&mut self, target: &str) {
        let url = self.tabs.popup_url.take().filter(|_| self.expects_navigation()).unwrap_or(BLANK.into());
        self.tabs.expected = None;
        if !self.may_show(&url) {
            self.refuse(&url);
            return self.orders.push(Order::Close(target.to_owned()));
        }
        if let Some(oldest_popup) = self.tabs.open.get(1).filter(|_| self.tabs.open.len() == MAX_TABS) {
            self.close_tab(oldest_popup.target.clone());
        }
        let navigation = Some(Navigation { url, ..Navigation::default() });
        self.tabs.open.push(Tab { target: target.to_owned(), navigation, ..Tab::default() });
        self.tabs.moves += 1;
        self.orders.push(Order::Attach(target.to_owned()));
    }

    pub(super) fn tab_attached(&mut self, target: &str, channel: &str) {
        let Some(tab) = self.tabs.open.iter_mut().find(|tab| tab.target == target) else { return };
        let channel = Arc::clone(tab.channel.insert(channel.into()));
        self.attach_children(&Route { channel, session: None });
    }

    pub(super) fn tab_destroyed(&mut self, target: &str) {
        let Some(index) = self.tabs.open.iter().position(|tab| tab.target == target) else { return };
        let channel = self.tabs.open.remove(index).channel;
        self.dialogs.retain(|open| Some(&open.route.channel) != channel.as_ref());
        self.network.forget(|route| Some(&route.channel) == channel.as_ref());
        if index < self.tabs.open.len() {
            return;
        }
        self.tabs.moves += 1;
        if let Some(route) = self.route() {
            self.tell(&route, "Page.bringToFront", json!({}));
        } else if self.tabs.open.is_empty() {
            self.orders.push(Order::CreateTab);
        }
    }

    /// A popup may have loaded before anyone listened, so each tab is asked where it is.
    pub(super) fn tab_introduced(&mut self, route: &Route, frame: &Value) {
        let Some(tab) = self.tabs.by_page(route) else { return };
        tab.unheard_since = None;
        if tab.navigation.as_ref().is_some_and(|next| next.request.is_empty()) {
            self.committed(route, frame);
        }
    }

    /// A popup that opened a dialog before anyone listened can neither be answered nor read.
    /// Loading it again closes the dialog, and the next one is seen.
    pub(super) fn rescue_silent_popup(&mut self) {
        let [_, .., tab] = self.tabs.open.as_mut_slice() else { return };
        let unseen =
            self.dialogs.is_empty() && tab.navigation.as_ref().is_some_and(|next| next.request.is_empty());
        if tab.unheard_since.take_if(|since| unseen && since.elapsed() > SILENT_POPUP).is_some()
            && let Some(route) = tab.page.clone()
        {
            self.tell(&route, "Page.reload", json!({}));
        }
    }

    pub(super) fn on_tab_event(&mut self, route: &Route, method: &str, params: &Value) {
        match method {
            "Target.attachedToTarget" => self.child_attached(route, params),
            "Target.detachedFromTarget" => {
                self.network.forget(|route| route.session.as_deref() == params["sessionId"].as_str());
            }
            "Inspector.targetCrashed" if self.tabs.by_page(route).is_some() => {
                self.ended.get_or_insert(End::Crashed);
            }
            "Page.windowOpen" => {
                self.tabs.popup_url = Some(kept(str_of(&params["url"]), MAX_URL_BYTES));
                self.expect_navigation();
            }
            "Page.frameRequestedNavigation" if self.tabs.by_main_frame(&params["frameId"]).is_some() => {
                self.expect_navigation();
            }
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                self.committed(route, &params["frame"])
            }
            "Page.navigatedWithinDocument" => {
                let Some(tab) = self.tabs.by_main_frame(&params["frameId"]) else { return };
                let url = kept(str_of(&params["url"]), MAX_URL_BYTES);
                if std::mem::replace(&mut tab.location.url, url) != tab.location.url {
                    self.tabs.note_move(route);
                }
                self.tabs.expected.take_if(|_| self.tabs.popup_url.is_none());
            }
            _ => {}
        }
    }

    /// Notes a navigation to somewhere forbidden, and closes a popup that was opened only for it.
    pub(super) fn refuse_navigation(&mut self, route: &Route, url: &str) -> bool {
        self.refuse(url);
        let is_popup = self.tabs.open.len() > 1;
        let useless =
            self.tabs.by_page(route).filter(|tab| is_popup && !tab.visited).map(|tab| tab.target.clone());
        useless.map(|target| self.close_tab(target)).is_some()
    }

    pub(super) fn refuse(&mut self, url: &str) {
        self.journal.block(url);
        self.denied = Some(BrowserError::UrlRefused(kept(url, MAX_URL_BYTES)));
    }

    fn may_show(&self, url: &str) -> bool {
        // Only a page on loopback can have made a blob. A new tab's first address may be empty.
        let made_here = |url: &Url| matches!(url.scheme(), "about" | "blob" | "javascript");
        Url::parse(url).map_or(url.len() < 2, |url| made_here(&url) || self.reserved.lets_page_reach(&url))
    }

    fn committed(&mut self, route: &Route, frame: &Value) {
        let unreachable = frame["unreachableUrl"].as_str();
        let url = unreachable
            .map_or_else(|| [&frame["url"], &frame["urlFragment"]].map(str_of).concat(), str::to_owned);
        let allowed = self.may_show(&url);
        let Some(tab) = self.tabs.by_page(route) else { return };
        let Navigation { status, failure, .. } = tab.navigation.take().unwrap_or_default();
        let failure =
            unreachable.map(|_| failure.unwrap_or_else(|| "the server could not be reached".into()));
        tab.visited |= allowed && url.starts_with("http");
        tab.location = Location { url: kept(&url, MAX_URL_BYTES), title: String::new(), status, failure };
        tab.document += 1;
        self.tabs.note_move(route);
        self.tabs.expected = None;
        self.journal.start_page();
        self.network.start_page(route);
        if !allowed && !self.refuse_navigation(route, &url) {
            self.tell(route, "Page.navigate", json!({"url": BLANK}));
        }
    }

    fn close_tab(&mut self, target: String) {
        self.orders.push(Order::Close(target.clone()));
        self.tab_destroyed(&target);
    }

    fn attach_children(&mut self, route: &Route) {
        let params = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true});
        self.tell(route, "Target.setAutoAttach", params);
    }

    /// A tab's page, a frame in another process, or a worker. It waits until it is told to run.
    fn child_attached(&mut self, parent: &Route, params: &Value) {
        let route = Route { session: Some(str_of(&params["sessionId"]).into()), ..parent.clone() };
        let target = &params["targetInfo"];
        let owner = |tab: &&mut Tab| tab.page.is_none() && tab.channel.as_ref() == Some(&route.channel);
        let tab = self.tabs.open.iter_mut().find(owner).filter(|_| target["type"] == "page");
        let is_page = tab.is_some();
        if let Some(tab) = tab {
            (tab.page, tab.unheard_since) = (Some(route.clone()), Some(Instant::now()));
            tab.frame = str_of(&target["targetId"]).to_owned();
        }
        if is_page || target["type"] == "iframe" {
            self.prepare_document(&route);
        }
        self.watch_network(&route);
        self.attach_children(&route);
        if is_page {
            self.apply_viewport(&route);
            self.tell(&route, "Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
            self.tell(&route, "Page.setPrerenderingAllowed", json!({"isAllowed": false}));
            self.queue(&route, INTRODUCTION, "Page.getFrameTree", json!({}));
        }
        self.tell(&route, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn prepare_document(&mut self, route: &Route) {
        for method in ["Page.enable", "Runtime.enable", "Log.enable"] {
            self.tell(route, method, json!({}));
        }
        self.tell(route, "Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        self.tell(route, "Runtime.addBinding", json!({"name": script::BINDING}));
        let watcher = json!({"source": script::watcher(), "runImmediately": true});
        self.tell(route, "Page.addScriptToEvaluateOnNewDocument", watcher);
    }

    fn apply_viewport(&mut self, route: &Route) {
        let Viewport { width, height } = self.tabs.viewport;
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.tell(route, "Emulation.setDeviceMetricsOverride", metrics);
    }
}

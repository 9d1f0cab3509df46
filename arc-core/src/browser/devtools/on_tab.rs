//! Follows tabs as they open, navigate and close, and prepares each page, frame and worker.

use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use super::emulation::TargetKind;
use super::json::{MAX_URL_BYTES, truncated};
use super::outbox::{Outgoing, Route};
use super::protocol::commands::{
    AddBinding, AddIsolatedScript, AddScript, BringToFront, EnableLog, EnablePage, EnableRuntime,
    InterceptFileChooser, Navigate, Reload, RunIfWaiting, SetAutoAttach, SetFocusEmulation,
    SetPrerenderingAllowed,
};
use super::protocol::remote::{Frame, TargetInfo};
use super::state::BrowserState;
use super::tabs::{BLANK, Navigation, Tab};
use crate::browser::error::Error;
use crate::browser::location::Location;
use crate::browser::script;

const MAX_TABS: usize = 8;
const SILENT_POPUP: Duration = Duration::from_secs(2);

impl BrowserState {
    /// Closes the current tab if another lies under it.
    pub(in crate::browser) fn close_popup(&mut self) -> bool {
        let [_, .., popup] = self.tabs.open.as_slice() else { return false };
        self.close_tab(popup.target.clone());
        true
    }

    pub(super) fn tab_created(&mut self, target: &str) {
        let url = self.tabs.popup_url.take().filter(|_| self.expects_navigation()).unwrap_or(BLANK.into());
        self.tabs.expected = None;
        if !self.may_show(&url) {
            self.refuse(self.route().as_ref(), &url);
            return self.outbox.queue.push(Outgoing::Close(target.to_owned()));
        }
        if let Some(oldest_popup) = self.tabs.open.get(1).filter(|_| self.tabs.open.len() == MAX_TABS) {
            self.close_tab(oldest_popup.target.clone());
        }
        let navigation = Some(Navigation { url, ..Navigation::default() });
        self.tabs.open.push(Tab { target: target.to_owned(), navigation, ..Tab::default() });
        self.tabs.navigations += 1;
        self.outbox.queue.push(Outgoing::Attach(target.to_owned()));
    }

    pub(super) fn tab_attached(&mut self, target: &str, channel: &str) {
        let Some(tab) = self.tabs.open.iter_mut().find(|tab| tab.target == target) else { return };
        let channel = Arc::clone(tab.channel.insert(channel.into()));
        self.attach_children(&Route { channel, session: None });
    }

    pub(super) fn tab_destroyed(&mut self, target: &str) {
        let Some(index) = self.tabs.open.iter().position(|tab| tab.target == target) else { return };
        if let Some(channel) = self.tabs.open.remove(index).channel {
            self.dialogs.retain(|open| open.route.channel != channel);
            self.recorder.forget_tab(&channel);
            self.forget(|route| route.channel == channel);
        }
        if index < self.tabs.open.len() {
            return;
        }
        self.tabs.navigations += 1;
        if let Some(route) = self.route() {
            self.outbox.post(&route, BringToFront {});
        } else if self.tabs.open.is_empty() {
            self.outbox.queue.push(Outgoing::CreateTab);
        }
    }

    pub(super) fn forget(&mut self, gone: impl Fn(&Route) -> bool) {
        self.tabs.remote_frames.retain(|_, route| !gone(route));
        self.request_log.abandon(&gone);
        self.emulation.forget(&gone);
        self.requests.forget(gone);
    }

    /// A popup may have loaded before anyone listened, so each tab is asked where it is.
    pub(super) fn tab_answered(&mut self, route: &Route, frame: Frame) {
        let Some(tab) = self.tabs.by_page(route) else { return };
        tab.silent_since = None;
        if tab.navigation.as_ref().is_some_and(|next| next.request.is_empty()) {
            self.committed(route, frame);
        }
        self.restart_early_popup(route);
    }

    /// The browser does not hold a new tab back, so its page may have started before the conditions reached it.
    fn restart_early_popup(&mut self, route: &Route) {
        let is_wanted = self.emulation.is_active() && !self.tabs.has_posted;
        let Some(tab) =
            self.tabs.by_page(route).filter(|tab| is_wanted && tab.visited && tab.location.status.is_none())
        else {
            return;
        };
        let url = tab.location.url.clone();
        // Going to an address with a fragment would only scroll.
        if url.contains('#') {
            self.outbox.post(route, Reload {});
        } else {
            self.outbox.post(route, Navigate { url });
        }
        self.expect_navigation();
    }

    /// A popup that opened a dialog before anyone listened can neither be answered nor read.
    /// Loading it again closes the dialog, and the next one is seen.
    pub(super) fn reload_silent_popup(&mut self) {
        let [_, .., tab] = self.tabs.open.as_mut_slice() else { return };
        let unseen =
            self.dialogs.is_empty() && tab.navigation.as_ref().is_some_and(|next| next.request.is_empty());
        if tab.silent_since.take_if(|since| unseen && since.elapsed() > SILENT_POPUP).is_some()
            && let Some(route) = &tab.page
        {
            self.outbox.post(route, Reload {});
        }
    }

    pub(super) fn url_changed(&mut self, route: &Route, frame: &str, url: &str) {
        let Some(tab) = self.tabs.by_main_frame(Some(frame)) else { return };
        if std::mem::replace(&mut tab.location.url, truncated(url, MAX_URL_BYTES)) != tab.location.url {
            self.tabs.count_navigation(route);
        }
        self.tabs.expected.take_if(|_| self.tabs.popup_url.is_none());
    }

    /// Notes a navigation to somewhere forbidden, and closes a popup that was opened only for it.
    pub(super) fn refuse_navigation(&mut self, route: &Route, url: &str) -> bool {
        self.refuse(Some(route), url);
        let is_popup = self.tabs.open.len() > 1;
        let useless =
            self.tabs.by_page(route).filter(|tab| is_popup && !tab.visited).map(|tab| tab.target.clone());
        useless.map(|target| self.close_tab(target)).is_some()
    }

    pub(super) fn refuse(&mut self, route: Option<&Route>, url: &str) {
        route.inspect(|route| self.recorder.block(route, url));
        self.denied = Some(Error::UrlRefused(truncated(url, MAX_URL_BYTES)));
    }

    fn may_show(&self, url: &str) -> bool {
        // Only a page on loopback can have made a blob. A new tab's first address may be empty.
        let made_here = |url: &Url| matches!(url.scheme(), "about" | "blob" | "javascript");
        Url::parse(url).map_or(url.len() < 2, |url| made_here(&url) || self.reserved.lets_page_reach(&url))
    }

    pub(super) fn committed(&mut self, route: &Route, frame: Frame) {
        let is_unreachable = frame.unreachable_url.is_some();
        let url = frame.unreachable_url.unwrap_or(frame.url + &frame.url_fragment);
        let allowed = self.may_show(&url);
        let Some(tab) = self.tabs.by_page(route) else { return };
        let Navigation { status, failure, url: requested, .. } = tab.navigation.take().unwrap_or_default();
        let failure =
            is_unreachable.then(|| failure.unwrap_or_else(|| "the server could not be reached".into()));
        tab.visited |= allowed && url.starts_with("http");
        let location =
            Location { url: truncated(&url, MAX_URL_BYTES), title: String::new(), status, failure };
        let left = std::mem::replace(&mut tab.location, location);
        tab.generation += 1;
        self.tabs.count_navigation(route);
        self.tabs.expected = None;
        self.recorder.start_page(route, left.url, &requested);
        self.requests.start_page(route);
        self.request_log.abandon(|own| own == route);
        self.emulation.start_page(route);
        if !allowed && !self.refuse_navigation(route, &url) {
            self.outbox.post(route, Navigate { url: BLANK.into() });
        }
    }

    fn close_tab(&mut self, target: String) {
        self.outbox.queue.push(Outgoing::Close(target.clone()));
        self.tab_destroyed(&target);
    }

    fn attach_children(&mut self, route: &Route) {
        self.outbox.post(
            route,
            SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: true },
        );
    }

    /// A tab's page, a frame in another process, or a worker. It waits until it is told to run.
    pub(super) fn child_attached(&mut self, parent: &Route, session: &str, target: TargetInfo) {
        let route = Route { session: Some(session.into()), ..parent.clone() };
        let owner = |tab: &&mut Tab| tab.page.is_none() && tab.channel.as_ref() == Some(&route.channel);
        let tab = self.tabs.open.iter_mut().find(owner).filter(|_| target.kind == "page");
        let is_page = tab.is_some();
        let kind = match target.kind.as_str() {
            _ if is_page => TargetKind::Page,
            "iframe" => TargetKind::Frame,
            "service_worker" => TargetKind::ServiceWorker,
            _ => TargetKind::Worker,
        };
        if let Some(tab) = tab {
            (tab.page, tab.silent_since) = (Some(route.clone()), Some(Instant::now()));
            tab.frame = target.target_id;
            self.prepare_document(&route);
        } else if target.kind == "iframe" {
            self.tabs.remote_frames.insert(target.target_id, route.clone());
            self.prepare_document(&route);
        }
        self.watch_network(&route);
        self.emulate_in_new(&route, kind);
        self.attach_children(&route);
        if is_page {
            self.apply_viewport(&route);
            self.outbox.post(&route, SetFocusEmulation { enabled: true });
            self.outbox.post(&route, SetPrerenderingAllowed { is_allowed: false });
            self.outbox.request_first_frame_tree(&route);
        }
        self.outbox.post(&route, RunIfWaiting {});
    }

    fn prepare_document(&mut self, route: &Route) {
        self.outbox.post(route, EnablePage {});
        self.outbox.post(route, EnableRuntime {});
        self.outbox.post(route, EnableLog {});
        self.outbox.post(route, InterceptFileChooser { enabled: true });
        self.outbox.post(route, AddBinding { name: script::BINDING });
        self.outbox.post(route, AddScript { source: script::watcher(), run_immediately: true });
        let (source, world_name) = (script::announcer(), script::WORLD);
        self.outbox.post(route, AddIsolatedScript { source, world_name, run_immediately: true });
    }
}

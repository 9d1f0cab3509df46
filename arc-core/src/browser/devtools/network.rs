//! Requests: which are in flight, which failed, and which must not go out.
//!
//! The browser's flags are the boundary. Requests are stopped here as well for two reasons: a port
//! may be reserved after the browser started, and a navigation that is stopped before it starts
//! leaves the page as it was.

use std::collections::HashMap;

use serde_json::{Value, json};
use url::Url;

use super::state::{Route, State};
use super::tabs::Navigation;
use super::{FailedRequest, kept, str_of};

pub(super) const MAX_URL_BYTES: usize = 8 << 10;
const MAX_REQUESTS: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct Network {
    requests: HashMap<String, Request>,
    /// Whose requests are intercepted, and for which ports.
    watched: Vec<Route>,
    ports: Vec<u16>,
}

#[derive(Debug)]
struct Request {
    route: Route,
    method: String,
    url: String,
    /// The action at hand waits for it. The watcher tracks `fetch` and XHR, whose cause it knows.
    awaited: bool,
}

impl Network {
    pub(super) fn forget(&mut self, gone: impl Fn(&Route) -> bool) {
        self.watched.retain(|route| !gone(route));
        self.requests.retain(|_, request| !gone(&request.route));
    }

    pub(super) fn start_page(&mut self, route: &Route) {
        self.requests.retain(|_, request| request.route != *route);
    }
}

impl State {
    /// Forgets what went before an action.
    pub(in crate::browser) fn begin_action(&mut self) {
        self.denied = None;
        self.network.requests.values_mut().for_each(|request| request.awaited = false);
    }

    /// The scripts, styles, frames and images that have been asked for since the action began.
    pub(in crate::browser) fn awaited(&self) -> impl Iterator<Item = &str> {
        self.network.requests.values().filter(|request| request.awaited).map(|request| &*request.url)
    }

    pub(super) fn watch_network(&mut self, route: &Route) {
        // Bodies are never read, so the browser need not keep them.
        let buffers = json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1});
        self.tell(route, "Network.enable", buffers);
        self.intercept(route);
        self.network.watched.push(route.clone());
    }

    pub(super) fn follow_reserved_ports(&mut self) {
        let ports = self.reserved.list();
        if ports != self.network.ports {
            self.network.ports = ports;
            self.network.watched.clone().iter().for_each(|route| self.intercept(route));
        }
    }

    fn intercept(&mut self, route: &Route) {
        let ports = self.network.ports.iter().map(|port| json!({"urlPattern": format!("*:{port}/*")}));
        let patterns: Vec<_> = ports.chain([json!({"resourceType": "Document"})]).collect();
        self.tell(route, "Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": true}));
    }

    pub(super) fn on_network_event(&mut self, route: &Route, method: &str, params: &Value) {
        let id = str_of(&params["requestId"]);
        match method {
            "Fetch.requestPaused" => self.judge(route, id, params),
            "Fetch.authRequired" => {
                let cancel = json!({"requestId": id, "authChallengeResponse": {"response": "CancelAuth"}});
                self.tell(route, "Fetch.continueWithAuth", cancel);
            }
            "Network.requestWillBeSent" => self.requested(route, id, params),
            "Network.webSocketCreated" => self.track(route, id, "GET", str_of(&params["url"]), false),
            "Network.responseReceived" => self.answered(id, params),
            "Network.loadingFailed" => {
                self.failed(id, str_of(&params["errorText"]), params["canceled"] == true)
            }
            "Network.webSocketFrameError" => self.failed(id, str_of(&params["errorMessage"]), false),
            "Network.loadingFinished" | "Network.webSocketClosed" => drop(self.network.requests.remove(id)),
            _ => {}
        }
    }

    fn is_forbidden(&self, url: &str) -> bool {
        // Looking at the scheme first spares parsing a `data:` URL of megabytes.
        (url.starts_with("http") || url.starts_with("ws"))
            && !Url::parse(url).is_ok_and(|url| self.reserved.lets_page_reach(&url))
    }

    fn judge(&mut self, route: &Route, id: &str, params: &Value) {
        let url = str_of(&params["request"]["url"]);
        if !self.is_forbidden(url) {
            return self.tell(route, "Fetch.continueRequest", json!({"requestId": id}));
        }
        let navigates =
            params["resourceType"] == "Document" && self.tabs.by_main_frame(&params["frameId"]).is_some();
        // Only "Aborted" brings up no error page.
        let reason = if navigates { "Aborted" } else { "BlockedByClient" };
        self.tell(route, "Fetch.failRequest", json!({"requestId": id, "errorReason": reason}));
        if navigates {
            self.refuse_navigation(route, url);
        }
    }

    fn requested(&mut self, route: &Route, id: &str, params: &Value) {
        let (url, kind) = (str_of(&params["request"]["url"]), str_of(&params["type"]));
        if let Some(tab) = self.tabs.by_main_frame(&params["frameId"]).filter(|_| kind == "Document") {
            let (request, url) = (id.to_owned(), kept(url, MAX_URL_BYTES));
            tab.navigation = Some(Navigation { request, url, ..Navigation::default() });
            self.tabs.expected = None;
        }
        // The full browser asks for an icon whether or not the page has one.
        if kind != "Other" || !url.ends_with("/favicon.ico") {
            let awaited = matches!(kind, "Document" | "Script" | "Stylesheet" | "Image" | "Font");
            self.track(route, id, str_of(&params["request"]["method"]), url, awaited);
        }
    }

    fn track(&mut self, route: &Route, id: &str, method: &str, url: &str, awaited: bool) {
        let forbidden = self.is_forbidden(url);
        let requests = &mut self.network.requests;
        // A redirect comes under the id of the request before it.
        requests.remove(id);
        if forbidden {
            self.journal.block(url);
        } else if requests.len() < MAX_REQUESTS && !url.starts_with("data:") {
            let (method, url) = (kept(method, 20), kept(url, MAX_URL_BYTES));
            requests.insert(id.to_owned(), Request { route: route.clone(), method, url, awaited });
        }
    }

    fn answered(&mut self, id: &str, params: &Value) {
        let status = params["response"]["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        if let Some(navigation) = self.tabs.by_request(id).and_then(|tab| tab.navigation.as_mut()) {
            navigation.status = status;
        }
        if status.is_some_and(|status| status >= 400) {
            self.report_failure(id, status, None);
        } else if let Some(request) = self.network.requests.get_mut(id) {
            // A document or an image may be a stream with no end.
            request.awaited &= params["type"] != "Document" && params["type"] != "Image";
        }
    }

    fn failed(&mut self, id: &str, cause: &str, cancelled: bool) {
        if let Some(tab) = self.tabs.by_request(id) {
            // Unless it was cancelled, an error page follows.
            let failure = Some(cause.to_owned());
            tab.navigation =
                tab.navigation.take().filter(|_| !cancelled).map(|next| Navigation { failure, ..next });
        }
        if cancelled {
            self.network.requests.remove(id);
        } else {
            self.report_failure(id, None, Some(kept(cause, 200)));
        }
    }

    fn report_failure(&mut self, id: &str, status: Option<u16>, error: Option<String>) {
        if let Some(Request { method, url, .. }) = self.network.requests.remove(id) {
            self.journal.fail(FailedRequest { method, url, status, error, count: 1 });
        }
    }
}

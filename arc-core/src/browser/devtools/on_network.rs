//! Follows requests: which are in flight, which failed, and which must not go out.
//!
//! The browser's flags are the boundary. Requests are stopped here as well for two reasons: a port
//! may be reserved after the browser started, and a navigation that is stopped before it starts
//! leaves the page as it was.

use url::Url;

use super::json::{MAX_URL_BYTES, truncated};
use super::outbox::Route;
use super::protocol::commands::{
    AuthResponse, ContinueRequest, ContinueWithAuth, EnableFetch, EnableNetwork, FailRequest, RequestPattern,
    SetCacheDisabled,
};
use super::protocol::events::{NetworkEvent, Request};
use super::requests::InFlight;
use super::state::BrowserState;
use super::tabs::Navigation;
use crate::browser::diagnostics::FailedRequest;

const MAX_REQUESTS: usize = 2000;

impl BrowserState {
    pub(super) fn watch_network(&mut self, route: &Route) {
        // Bodies are never read, so the browser need not keep them.
        let enable =
            EnableNetwork { max_total_buffer_size: 1, max_resource_buffer_size: 1, max_post_data_size: 1 };
        self.outbox.post(route, enable);
        // The files behind a development server change, whatever their headers promise.
        self.outbox.post(route, SetCacheDisabled { cache_disabled: true });
        self.intercept(route);
        self.requests.watched.push(route.clone());
    }

    pub(super) fn follow_reserved_ports(&mut self) {
        let ports = self.reserved.list();
        if ports != self.requests.ports {
            self.requests.ports = ports;
            self.requests.watched.clone().iter().for_each(|route| self.intercept(route));
        }
    }

    fn intercept(&mut self, route: &Route) {
        let ports = self.requests.ports.iter().map(|port| RequestPattern::UrlPattern(format!("*:{port}/*")));
        let patterns = ports.chain([RequestPattern::ResourceType("Document")]).collect();
        self.outbox.post(route, EnableFetch { patterns, handle_auth_requests: true });
    }

    pub(super) fn on_network_event(&mut self, route: &Route, event: NetworkEvent) {
        match event {
            NetworkEvent::Paused { request_id, request, resource_type, frame_id } => {
                let navigates =
                    resource_type == "Document" && self.tabs.by_main_frame(frame_id.as_deref()).is_some();
                self.allow_or_block(route, request_id, &request.url, navigates);
            }
            NetworkEvent::AuthRequired { request_id } => {
                let auth_challenge_response = AuthResponse { response: "CancelAuth" };
                self.outbox.post(route, ContinueWithAuth { request_id, auth_challenge_response });
            }
            NetworkEvent::Requested { request_id, request, r#type, frame_id } => {
                self.requested(route, request_id, &request, &r#type.unwrap_or_default(), frame_id.as_deref());
            }
            NetworkEvent::SocketCreated { request_id, url } => {
                self.track(route, request_id, "GET", &url, false)
            }
            NetworkEvent::Responded { request_id, r#type, response } => {
                self.responded(&request_id, &r#type, response.status);
            }
            NetworkEvent::Failed { request_id, error_text, canceled } => {
                self.failed(&request_id, &error_text, canceled == Some(true));
            }
            NetworkEvent::SocketFailed { request_id, error_message } => {
                self.failed(&request_id, &error_message, false)
            }
            NetworkEvent::Finished { request_id } => drop(self.requests.in_flight.remove(&request_id)),
        }
    }

    fn is_forbidden(&self, url: &str) -> bool {
        // Looking at the scheme first spares parsing a `data:` URL of megabytes.
        (url.starts_with("http") || url.starts_with("ws"))
            && !Url::parse(url).is_ok_and(|url| self.reserved.lets_page_reach(&url))
    }

    fn allow_or_block(&mut self, route: &Route, request_id: String, url: &str, navigates: bool) {
        if !self.is_forbidden(url) {
            return self.outbox.post(route, ContinueRequest { request_id });
        }
        // Only "Aborted" brings up no error page.
        let error_reason = if navigates { "Aborted" } else { "BlockedByClient" };
        self.outbox.post(route, FailRequest { request_id, error_reason });
        if navigates {
            self.refuse_navigation(route, url);
        }
    }

    fn requested(&mut self, route: &Route, id: String, request: &Request, kind: &str, frame: Option<&str>) {
        if let Some(tab) = self.tabs.by_main_frame(frame).filter(|_| kind == "Document") {
            let url = truncated(&request.url, MAX_URL_BYTES);
            tab.navigation = Some(Navigation { request: id.clone(), url, ..Navigation::default() });
            self.tabs.expected = None;
        }
        // The full browser asks for an icon whether or not the page has one.
        if kind != "Other" || !request.url.ends_with("/favicon.ico") {
            let awaited = matches!(kind, "Document" | "Script" | "Stylesheet" | "Image" | "Font");
            self.track(route, id, &request.method, &request.url, awaited);
        }
    }

    fn track(&mut self, route: &Route, id: String, method: &str, url: &str, awaited: bool) {
        let forbidden = self.is_forbidden(url);
        let requests = &mut self.requests.in_flight;
        // A redirect comes under the id of the request before it.
        requests.remove(&id);
        if forbidden {
            self.recorder.block(route, url);
        } else if requests.len() < MAX_REQUESTS && !url.starts_with("data:") {
            self.recorder.ports.extend(url::Url::parse(url).ok().and_then(|url| url.port()));
            let (method, url) = (truncated(method, 20), truncated(url, MAX_URL_BYTES));
            requests.insert(id, InFlight { route: route.clone(), method, url, awaited });
        }
    }

    fn responded(&mut self, id: &str, kind: &str, status: u16) {
        if let Some(navigation) = self.tabs.by_request(id).and_then(|tab| tab.navigation.as_mut()) {
            navigation.status = Some(status);
        }
        if status >= 400 {
            self.record_failure(id, Some(status), None);
        } else if let Some(request) = self.requests.in_flight.get_mut(id) {
            // A document or an image may be a stream with no end.
            request.awaited &= !matches!(kind, "Document" | "Image");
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
            self.requests.in_flight.remove(id);
        } else {
            self.record_failure(id, None, Some(truncated(cause, 200)));
        }
    }

    fn record_failure(&mut self, id: &str, status: Option<u16>, error: Option<String>) {
        if let Some(InFlight { route, method, url, .. }) = self.requests.in_flight.remove(id) {
            self.recorder.fail(&route, FailedRequest { method, url, status, error, count: 1 });
        }
    }
}

//! Follows requests: which are in flight, which failed, and which must not go out.
//!
//! The browser's flags are the boundary. Requests are stopped here as well for two reasons: a port
//! may be reserved after the browser started, and a navigation that is stopped before it starts
//! leaves the page as it was.

use url::Url;

use super::json::{MAX_URL_BYTES, truncated};
use super::mocks::Paused;
use super::outbox::Route;
use super::protocol::commands::{
    AuthResponse, ContinueRequest, ContinueWithAuth, EnableFetch, EnableNetwork, FailRequest, GetPostData,
    RequestPattern, SetCacheDisabled,
};
use super::protocol::events::{NetworkEvent, Request, Requested};
use super::request_log::{CANCELLED, Extra, MAX_BODY_BYTES, MAX_KEPT_BODY_BYTES, Sent};
use super::requests::InFlight;
use super::state::BrowserState;
use super::tabs::Navigation;
use crate::browser::diagnostics::FailedRequest;
use crate::browser::network::Headers;

const MAX_REQUESTS: usize = 2000;
/// How many bytes of the latest responses the browser keeps for a tab.
const KEPT_BYTES: usize = 64 << 20;

impl BrowserState {
    pub(super) fn watch_network(&mut self, route: &Route) {
        // Bodies stay in the browser until one is asked for, so recording adds no command to a request.
        let records = !self.request_log.is_off;
        // To the browser, 0 would mean no limit.
        let limit = |bytes| if records { bytes } else { 1 };
        let enable = EnableNetwork {
            max_total_buffer_size: limit(KEPT_BYTES),
            max_resource_buffer_size: limit(MAX_BODY_BYTES as usize),
            max_post_data_size: limit(MAX_KEPT_BODY_BYTES),
            // They then outlast their page.
            enable_durable_messages: records,
        };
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

    pub(super) fn intercept(&mut self, route: &Route) {
        let urls = self.requests.ports.iter().map(|port| format!("*:{port}/*")).chain(self.mocks.patterns());
        let patterns =
            urls.map(RequestPattern::UrlPattern).chain([RequestPattern::ResourceType("Document")]).collect();
        self.outbox.post(route, EnableFetch { patterns, handle_auth_requests: true });
    }

    pub(super) fn on_network_event(&mut self, route: &Route, event: NetworkEvent) {
        match event {
            NetworkEvent::Paused { request_id, request, resource_type, frame_id, network_id } => {
                let navigates =
                    resource_type == "Document" && self.tabs.by_main_frame(frame_id.as_deref()).is_some();
                let paused =
                    Paused { route: route.clone(), id: request_id, url: request.url.clone(), navigates };
                if let Some(paused) = self.mock(paused, &request, &resource_type, network_id.as_deref()) {
                    self.allow_or_block(paused);
                }
            }
            NetworkEvent::AuthRequired { request_id } => {
                let auth_challenge_response = AuthResponse { response: "CancelAuth" };
                self.outbox.post(route, ContinueWithAuth { request_id, auth_challenge_response });
            }
            NetworkEvent::Requested(requested) => self.requested(route, &requested),
            NetworkEvent::SocketCreated { request_id, url } => {
                let request = Request { method: "GET".into(), url, ..Request::default() };
                self.track(
                    route,
                    &Requested { request_id, request, r#type: "WebSocket".into(), ..Requested::default() },
                );
            }
            NetworkEvent::SentHeaders { request_id, headers } => {
                let headers = self.credentials.headers(&headers);
                self.keep_body(&request_id, &headers);
                self.request_log.add(&request_id, Extra::RequestHeaders(headers));
            }
            NetworkEvent::ReceivedHeaders { request_id, headers } => {
                self.request_log.add(&request_id, Extra::ResponseHeaders(self.credentials.headers(&headers)));
            }
            NetworkEvent::Responded { request_id, r#type, response, timestamp } => {
                self.request_log.respond(route, &request_id, &response, timestamp, &self.credentials);
                self.responded(&request_id, &r#type.unwrap_or_default(), response.status);
            }
            NetworkEvent::Received { request_id, data_length, timestamp } => {
                self.request_log.receive(&request_id, data_length, timestamp);
            }
            NetworkEvent::Failed { request_id, error_text, canceled, timestamp } => {
                let cancelled = canceled == Some(true);
                self.request_log.finish(
                    &request_id,
                    Some(if cancelled { CANCELLED } else { &error_text }),
                    timestamp,
                );
                self.failed(&request_id, &error_text, cancelled);
            }
            NetworkEvent::SocketFailed { request_id, error_message } => {
                self.request_log.finish(&request_id, Some(&error_message), None);
                self.failed(&request_id, &error_message, false);
            }
            NetworkEvent::Finished { request_id, timestamp } => {
                self.request_log.finish(&request_id, None, timestamp);
                self.requests.in_flight.remove(&request_id);
            }
        }
    }

    /// Asks for a short body that did not come with its request, as a blob does not, before its page goes.
    fn keep_body(&mut self, id: &str, headers: &Headers) {
        let size = headers.get("content-length").and_then(|length| length.parse().ok());
        if let Some(size @ ..=MAX_KEPT_BODY_BYTES) = size
            && let Some(record) =
                self.request_log.latest(id).filter(|record| matches!(record.sent, Sent::InBrowser))
        {
            record.sent =
                Sent::Asked(self.outbox.request(&record.route, GetPostData { request_id: id.to_owned() }));
            self.request_log.charge(id, size);
        }
    }

    fn is_forbidden(&self, url: &str) -> bool {
        // Looking at the scheme first spares parsing a `data:` URL of megabytes.
        (url.starts_with("http") || url.starts_with("ws"))
            && !Url::parse(url).is_ok_and(|url| self.reserved.lets_page_reach(&url))
    }

    pub(super) fn allow_or_block(&mut self, Paused { route, id: request_id, url, navigates }: Paused) {
        let (route, url) = (&route, &url);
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

    fn requested(&mut self, route: &Route, requested: &Requested) {
        let Requested { request_id: id, request, r#type: kind, frame_id, redirect_response, timestamp } =
            requested;
        if let Some(response) = redirect_response {
            self.request_log.respond(route, id, response, *timestamp, &self.credentials);
            self.request_log.latest(id).into_iter().for_each(|record| record.redirected = true);
        }
        if let Some(tab) = self.tabs.by_main_frame(frame_id.as_deref()).filter(|_| kind == "Document") {
            let url = truncated(&request.url, MAX_URL_BYTES);
            tab.navigation = Some(Navigation { request: id.clone(), url, ..Navigation::default() });
            self.tabs.expected = None;
        }
        // The full browser asks for an icon whether or not the page has one.
        if (kind != "Other" || !request.url.ends_with("/favicon.ico")) && !request.url.starts_with("data:") {
            self.track(route, requested);
        }
    }

    fn track(&mut self, route: &Route, requested: &Requested) {
        let Requested { request_id: id, request, r#type: kind, timestamp, .. } = requested;
        let Request { method, url, .. } = request;
        // A redirect comes under the id of the request before it.
        self.requests.in_flight.remove(id);
        self.credentials.request_began();
        self.request_log.begin(route, id, kind, request, *timestamp, &self.credentials);
        if let Some(headers) = self
            .request_log
            .latest(id)
            .filter(|_| request.has_post_data)
            .map(|record| record.request_headers.clone())
        {
            self.keep_body(id, &headers);
        }
        let is_data = matches!(kind.as_str(), "Fetch" | "XHR") && !self.is_service_worker(route);
        if self.is_forbidden(url) && self.mock_for(request, is_data).is_none() {
            self.request_log.finish(id, Some("blocked: not on loopback, or Arc's own"), *timestamp);
            self.recorder.block(route, url);
        } else if self.requests.in_flight.len() < MAX_REQUESTS {
            let awaited = matches!(kind.as_str(), "Document" | "Script" | "Stylesheet" | "Image" | "Font");
            self.recorder.ports.extend(Url::parse(url).ok().and_then(|url| url.port()));
            let (method, url) = (truncated(method, 20), truncated(url, MAX_URL_BYTES));
            let logged = (!self.request_log.is_off).then(|| self.request_log.last_id());
            let in_flight = InFlight { route: route.clone(), id: logged, method, url, awaited };
            self.requests.in_flight.insert(id.clone(), in_flight);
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
        if let Some(InFlight { route, id, method, url, .. }) = self.requests.in_flight.remove(id) {
            let mocked =
                id.and_then(|id| self.request_log.get(id)).is_some_and(|record| record.request().mocked);
            self.recorder
                .fail(&route, FailedRequest { method, url, status, error, count: 1, id, body: None, mocked });
        }
    }
}

//! Answers and delays the requests that mocks match.

use std::time::Instant;

use base64::Engine;
use serde::de::IgnoredAny;
use url::Url;

use super::mocks::{Held, Paused};
use super::protocol::commands::{FulfillRequest, Header};
use super::protocol::events::Request;
use super::request_log::Extra;
use super::state::BrowserState;
use crate::browser::url_pattern::UrlPattern;
use crate::conditions::Mock;

/// Beyond this many, the request that has been held longest is let go.
const MAX_HELD: usize = 1000;

impl BrowserState {
    /// Lets go of what the old mocks hold, so that a page that was kept loading goes on.
    pub(super) fn set_mocks(&mut self, mocks: &[Mock]) {
        std::mem::take(&mut self.mocks.held).into_iter().for_each(|held| self.release(held));
        let rule = |mock: &Mock| Some((UrlPattern::parse(&mock.url).ok()?, mock.clone()));
        self.mocks.rules = mocks.iter().filter_map(rule).collect();
    }

    /// The index of the mock for a request. `is_data` says that it is a page's own `fetch` or XHR.
    pub(super) fn mock_for(&self, request: &Request, is_data: bool) -> Option<usize> {
        let url = (!self.mocks.is_empty()).then(|| Url::parse(&request.url).ok())??;
        let (is_reachable, preflight) = (self.reserved.lets_page_reach(&url), request.preflight());
        let method = preflight.unwrap_or(&request.method);
        let is_data = is_data || preflight.is_some();
        let index = self.mocks.rules.iter().position(|(pattern, mock)| {
            mock.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
                && (is_data || mock.body.is_none())
                // Nothing leaves loopback for a request that is answered here.
                && (is_reachable || (is_data && pattern.names_origin && mock.status.is_some()))
                && pattern.matches(&url)
        })?;
        // A server that gives the answer also says who may ask.
        (preflight.is_none() || self.mocks.rules[index].1.status.is_some()).then_some(index)
    }

    /// Takes over a request that a mock matches, or gives it back.
    pub(super) fn mock(
        &mut self,
        paused: Paused,
        request: &Request,
        kind: &str,
        key: Option<&str>,
    ) -> Option<Paused> {
        let is_stream = (key.and_then(|key| self.request_log.latest(key)))
            .is_some_and(|record| record.request().kind == "eventsource");
        // What a service worker fetches, it may hand to the page as a script.
        let is_data = matches!(kind, "XHR" | "Fetch") && !is_stream && !self.is_service_worker(&paused.route);
        let Some(mock) = self.mock_for(request, is_data) else { return Some(paused) };
        let Mock { status, delay, .. } = self.mocks.rules[mock].1;
        let mocked = Extra::Mocked { answered: status.is_some(), delayed: !delay.is_zero() };
        if let Some(key) = key {
            self.request_log.add(key, mocked);
        }
        let origin = request.header("origin").map(str::to_owned);
        if let Some(method) = request.preflight() {
            let headers = request.header("access-control-request-headers").unwrap_or("*");
            let allowed = [("methods", method), ("headers", headers)];
            let allowed = allowed.map(|(what, value)| header(&format!("access-control-allow-{what}"), value));
            // Otherwise the browser would remember the permission when the mock has gone.
            let headers = [&allowed[..], &[header("access-control-max-age", "0")]].concat();
            self.fulfil(&paused, 204, headers, origin, "");
            return None;
        }
        self.count_mocked(&paused);
        let until = Instant::now() + delay;
        self.mocks.held.push(Held { paused, until, mock, origin });
        self.release_due();
        None
    }

    pub(super) fn release_due(&mut self) {
        if self.mocks.held.len() > MAX_HELD {
            self.mocks.held[0].until = Instant::now();
        }
        let now = Instant::now();
        let due: Vec<_> = self.mocks.held.extract_if(.., |held| held.until <= now).collect();
        due.into_iter().for_each(|held| self.release(held));
    }

    fn release(&mut self, Held { paused, mock, origin, .. }: Held) {
        let Mock { status, body, content_type, .. } = self.mocks.rules[mock].1.clone();
        let Some(status) = status else { return self.allow_or_block(paused) };
        let guessed = match &body {
            Some(body) if serde_json::from_str::<IgnoredAny>(body).is_ok() => "application/json",
            _ => "text/plain; charset=utf-8",
        };
        // An answer has no other headers, so a redirect's status leads nowhere.
        let headers = vec![header("content-type", content_type.as_deref().unwrap_or(guessed))];
        self.fulfil(&paused, status, headers, origin, body.as_deref().unwrap_or_default());
    }

    fn fulfil(
        &mut self,
        paused: &Paused,
        status: u16,
        mut headers: Vec<Header>,
        origin: Option<String>,
        body: &str,
    ) {
        headers.extend(origin.into_iter().flat_map(|origin| {
            [
                header("access-control-allow-origin", &origin),
                header("access-control-allow-credentials", "true"),
            ]
        }));
        let phrase = hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let answer = FulfillRequest {
            request_id: paused.id.clone(),
            response_code: status,
            response_phrase: phrase.unwrap_or("Mocked"),
            response_headers: headers,
            body: base64::engine::general_purpose::STANDARD.encode(body),
        };
        self.outbox.post(&paused.route, answer);
    }
}

fn header(name: &str, value: &str) -> Header {
    Header { name: name.to_owned(), value: value.to_owned() }
}

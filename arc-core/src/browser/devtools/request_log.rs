//! The latest requests with their headers, within bounds. The bodies of responses stay in the browser.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use base64::Engine;

use super::credentials::Credentials;
use super::json::{MAX_URL_BYTES, truncated};
use super::outbox::{Pending, Route};
use super::protocol::commands::Content;
use super::protocol::events::{self, Response};
use crate::browser::network::{Headers, Request};

const MAX_REQUESTS: usize = 2000;
const MAX_BYTES: usize = 16 << 20;
const MAX_EARLY: usize = 200;
/// No larger body is brought out of the browser.
pub(in crate::browser) const MAX_BODY_BYTES: u64 = 8 << 20;
/// A request's body up to this size is kept here. The browser forgets the others when their page goes.
pub(super) const MAX_KEPT_BODY_BYTES: usize = 256 << 10;

/// What a request sent.
#[derive(Debug, Default)]
pub(in crate::browser) enum Sent {
    #[default]
    Nothing,
    Kept(Vec<u8>),
    Asked(Pending<Content>),
    InBrowser,
}

/// What is reported beside a request, and sometimes before it.
#[derive(Debug)]
pub(super) enum Extra {
    /// Only these have the cookies.
    RequestHeaders(Headers),
    ResponseHeaders(Headers),
    Mocked {
        answered: bool,
        delayed: bool,
    },
}

#[derive(Debug)]
pub(in crate::browser) struct RequestRecord {
    request: Request,
    /// DevTools' name for it, which the steps of a redirect share.
    pub key: String,
    pub route: Route,
    pub request_headers: Headers,
    pub response_headers: Headers,
    pub sent: Sent,
    pub finished: bool,
    pub redirected: bool,
    has_wire_headers: [bool; 2],
    began: Instant,
    /// By the browser's clock, in seconds.
    began_at: Option<f64>,
    size: usize,
}

impl RequestRecord {
    pub(in crate::browser) fn request(&self) -> Request {
        let ms = if self.is_pending() { self.began.elapsed().as_millis() as u64 } else { self.request.ms };
        Request { ms, ..self.request.clone() }
    }

    fn is_pending(&self) -> bool {
        self.request.status.is_none() && self.request.error.is_none()
    }

    fn advance(&mut self, time: Option<f64>) {
        let seconds = time.zip(self.began_at).map(|(time, began)| time - began);
        let seconds = seconds.unwrap_or_else(|| self.began.elapsed().as_secs_f64());
        self.request.ms = self.request.ms.max((seconds * 1e3).round() as u64);
    }

    /// Takes what this step of a request has not had yet, or gives it back.
    fn take(&mut self, extra: Extra) -> Option<Extra> {
        match extra {
            Extra::RequestHeaders(headers) if !self.has_wire_headers[0] => {
                (self.request_headers, self.has_wire_headers[0]) = (headers, true);
            }
            Extra::ResponseHeaders(headers) if !self.has_wire_headers[1] => {
                (self.response_headers, self.has_wire_headers[1]) = (headers, true);
            }
            Extra::Mocked { answered, delayed } if !self.redirected => {
                (self.request.mocked, self.request.delayed) = (answered, delayed);
            }
            extra => return Some(extra),
        }
        None
    }
}

#[derive(Debug, Default)]
pub(in crate::browser) struct RequestLog {
    /// Nothing is recorded.
    pub is_off: bool,
    records: VecDeque<RequestRecord>,
    early: HashMap<String, Vec<Extra>>,
    dropped: u64,
    size: usize,
}

impl RequestLog {
    pub(in crate::browser) fn records(&self) -> impl DoubleEndedIterator<Item = &RequestRecord> {
        self.records.iter()
    }

    pub(in crate::browser) fn dropped(&self) -> u64 {
        self.dropped
    }

    pub(in crate::browser) fn last_id(&self) -> u64 {
        self.dropped + self.records.len() as u64
    }

    pub(in crate::browser) fn get(&mut self, id: u64) -> Option<&mut RequestRecord> {
        self.records.get_mut(usize::try_from(id.checked_sub(self.dropped + 1)?).ok()?)
    }

    /// The id and the address of each script that had been loaded by the request `until`, newest first.
    pub(in crate::browser) fn scripts(&self, until: u64) -> impl Iterator<Item = (u64, &str)> {
        // A worker's own script is of the kind `other`.
        let is_script =
            |request: &Request| request.status == Some(200) && matches!(&*request.kind, "script" | "other");
        let requests = self.records.iter().rev().map(|record| &record.request);
        requests
            .filter(move |request| request.id <= until && is_script(request))
            .map(|request| (request.id, &*request.url))
    }

    pub(super) fn latest(&mut self, key: &str) -> Option<&mut RequestRecord> {
        self.records.iter_mut().rev().find(|record| record.key == key)
    }

    pub(super) fn begin(
        &mut self,
        route: &Route,
        key: &str,
        kind: &str,
        request: &events::Request,
        time: Option<f64>,
        credentials: &Credentials,
    ) {
        if self.is_off {
            return;
        }
        let (method, url) = (truncated(&request.method, 20), truncated(&request.url, MAX_URL_BYTES));
        let (sent, request_headers) = (sent(request), credentials.headers(&request.headers));
        let size = url.len()
            + size_of_headers(&request_headers)
            + if let Sent::Kept(bytes) = &sent { bytes.len() } else { 0 };
        let mut record = RequestRecord {
            request: Request {
                id: self.last_id() + 1,
                method,
                url,
                kind: kind.to_lowercase(),
                ..Request::default()
            },
            key: key.to_owned(),
            route: route.clone(),
            request_headers,
            response_headers: Headers::new(),
            sent,
            finished: false,
            redirected: false,
            has_wire_headers: [false; 2],
            began: Instant::now(),
            began_at: time,
            size: 0,
        };
        let early = self.early.remove(key).unwrap_or_default();
        let size = size + early.iter().map(Extra::size).sum::<usize>();
        let later: Vec<_> = early.into_iter().filter_map(|extra| record.take(extra)).collect();
        self.early.extend((!later.is_empty()).then(|| (key.to_owned(), later)));
        self.records.push_back(record);
        self.charge(key, size);
    }

    pub(super) fn add(&mut self, key: &str, extra: Extra) {
        let size = extra.size();
        let mut steps = self.records.iter_mut().filter(|record| record.key == key);
        match steps.try_fold(extra, |extra, record| record.take(extra)) {
            None => self.charge(key, size),
            Some(extra) => {
                if self.early.len() >= MAX_EARLY {
                    self.early.clear();
                }
                self.early.entry(key.to_owned()).or_default().push(extra);
            }
        }
    }

    pub(super) fn respond(
        &mut self,
        route: &Route,
        key: &str,
        response: &Response,
        time: Option<f64>,
        credentials: &Credentials,
    ) {
        let Some(record) = self.latest(key) else { return };
        (record.request.status, record.route) = (Some(response.status), route.clone());
        record.advance(time);
        if !record.has_wire_headers[1] {
            record.response_headers = credentials.headers(&response.headers);
            let size = size_of_headers(&record.response_headers);
            self.charge(key, size);
        }
    }

    pub(super) fn receive(&mut self, key: &str, bytes: u64, time: Option<f64>) {
        if let Some(record) = self.latest(key) {
            record.request.bytes += bytes;
            record.advance(time);
        }
    }

    pub(super) fn finish(&mut self, key: &str, error: Option<&str>, time: Option<f64>) {
        let Some(record) = self.latest(key).filter(|record| !record.finished) else { return };
        if record.request.kind != "websocket" || record.is_pending() {
            record.advance(time);
        }
        record.finished = true;
        // A page that has no use for a body cancels it, which is no failure of an answer that has come.
        let error = error.filter(|error| record.is_pending() || *error != CANCELLED);
        record.request.error =
            error.or(record.is_pending().then_some(CANCELLED)).map(|error| truncated(error, 200));
    }

    /// Nothing more is heard of the requests of a page that has gone.
    pub(super) fn abandon(&mut self, gone: impl Fn(&Route) -> bool) {
        for record in self.records.iter_mut().filter(|record| record.is_pending() && gone(&record.route)) {
            record.advance(None);
            record.request.error = Some(CANCELLED.into());
        }
    }

    /// Counts bytes towards a request, and drops the oldest requests if there are too many.
    pub(super) fn charge(&mut self, key: &str, bytes: usize) {
        if let Some(record) = self.latest(key) {
            record.size += bytes;
            self.size += bytes;
        }
        while (self.records.len() > MAX_REQUESTS || self.size > MAX_BYTES)
            && let Some(oldest) = self.records.pop_front()
        {
            self.size -= oldest.size;
            self.dropped += 1;
        }
    }
}

pub(super) const CANCELLED: &str = "cancelled";

impl Extra {
    fn size(&self) -> usize {
        match self {
            Self::RequestHeaders(headers) | Self::ResponseHeaders(headers) => size_of_headers(headers),
            Self::Mocked { .. } => 0,
        }
    }
}

fn size_of_headers(headers: &Headers) -> usize {
    headers.iter().map(|(name, value)| name.len() + value.len() + 2 * size_of::<String>()).sum()
}

fn sent(request: &events::Request) -> Sent {
    let decode = |entry: &events::PostData| {
        base64::engine::general_purpose::STANDARD.decode(entry.bytes.as_ref()?).ok()
    };
    let parts: Option<Vec<_>> = request.post_data_entries.iter().map(decode).collect();
    match parts.map(|parts| parts.concat()) {
        _ if !request.has_post_data => Sent::Nothing,
        Some(bytes) if (1..=MAX_KEPT_BODY_BYTES).contains(&bytes.len()) => Sent::Kept(bytes),
        _ => Sent::InBrowser,
    }
}

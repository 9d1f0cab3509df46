//! Reading what went over the wire, without its secrets.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::state::Page;
use crate::browser::body;
use crate::browser::devtools::commands::{Content, GetPostData, GetResponseBody};
use crate::browser::devtools::{MAX_BODY_BYTES, Pending, RESPONSE_TIMEOUT, Route, Sent};
use crate::browser::diagnostics::FailedRequest;
use crate::browser::error::{Error, Result};
use crate::browser::network::{Body, Exchange, Headers, Request, RequestLog};
use crate::mask::Masker;

/// How many failed requests get the start of their body at a time.
const MAX_EXCERPTS: usize = 3;
const MAX_EXCERPTED_BYTES: u64 = 1 << 20;
/// An excerpt lies within this much of a body, even after the styles of an error page.
const SCANNED_BYTES: usize = 64 << 10;
const EXCERPT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the rest of a body is waited for when its head has come.
const BODY_LAG: Duration = Duration::from_millis(300);

/// A copy of what is known of a request, with its secrets.
pub(super) struct Recorded {
    pub request: Request,
    pub route: Route,
    pub response_headers: Headers,
    key: String,
    request_headers: Headers,
    redirected: bool,
}

impl Recorded {
    /// A page that does not read a body is not given all of it, so the header may know better.
    fn size(&self) -> u64 {
        self.request.bytes.max(declared_size(&self.response_headers))
    }
}

impl Page {
    /// The latest 2,000 requests of all the browser's tabs, frames and workers, across navigations.
    ///
    /// Typed passwords, cookies and the tokens of headers are masked in them, as is all that the page's
    /// [mask](Self::set_mask) hides.
    pub async fn requests(&self) -> Result<RequestLog> {
        self.connection.sync().await?;
        let (mut requests, dropped) = {
            let log = &self.connection.state().request_log;
            (log.records().map(|record| record.request()).collect::<Vec<_>>(), log.dropped())
        };
        self.mask_all(requests.iter_mut().map(|request| &mut request.url));
        Ok(RequestLog { requests, dropped })
    }

    /// What one of the [`requests`](Self::requests) sent and what came back, masked in the same way.
    pub async fn request(&self, id: u64) -> Result<Exchange> {
        self.connection.sync().await?;
        let recorded = self.recorded(id)?;
        let request_body = self.request_body(&recorded).await?;
        let response_body = self.response_body(&recorded, MAX_BODY_BYTES, RESPONSE_TIMEOUT).await?;
        let Recorded { request, request_headers, response_headers, .. } = recorded;
        let mut exchange =
            Exchange { request, request_headers, request_body, response_headers, response_body };
        let bodies = [&mut exchange.request_body, &mut exchange.response_body].into_iter();
        let texts =
            bodies.filter_map(|body| if let Some(Body::Text(text)) = body { Some(text) } else { None });
        let headers = exchange.request_headers.values_mut().chain(exchange.response_headers.values_mut());
        self.mask_all(texts.chain(headers).chain([&mut exchange.request.url]));
        Ok(exchange)
    }

    /// Gives the first of these the start of their bodies, the page's own calls before its images and scripts.
    pub(super) async fn add_excerpts(&self, failed: impl Iterator<Item = &mut FailedRequest>) {
        let answered = failed.filter(|failure| failure.status.is_some());
        let mut failed: Vec<_> =
            answered.filter_map(|failure| Some((self.recorded(failure.id?).ok()?, failure))).collect();
        failed.sort_by_key(|(recorded, _)| !matches!(&*recorded.request.kind, "fetch" | "xhr"));
        let add = async |(recorded, failure): (Recorded, &mut FailedRequest)| {
            let read = self.response_body(&recorded, MAX_EXCERPTED_BYTES, EXCERPT_TIMEOUT).await;
            if let Ok(Some(Body::Text(text))) = read {
                let mut start = crate::text::shorten(&text, SCANNED_BYTES);
                self.mask_all([&mut start]);
                failure.body = Some(body::excerpt(content_type(&recorded.response_headers), &start))
                    .filter(|text| !text.is_empty());
            }
        };
        let mut reads = Vec::new();
        for pair in failed.into_iter().take(MAX_EXCERPTS) {
            reads.push(add(pair));
        }
        join_all(reads).await;
    }

    /// Has `masker` learn each typed password that may have been sent, so that a server's log does not show it.
    pub(crate) fn tell_sent_passwords(&mut self, masker: &Masker) {
        self.connection.state().credentials.for_servers = masker.clone();
    }

    /// Hides what the browser knows to be secret, and what the page's mask hides.
    pub(super) fn mask_all<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        let maskers = self.connection.state().credentials.maskers();
        for text in texts {
            let masked = self.memory.mask.apply(std::mem::take(text));
            *text = maskers.iter().fold(masked, |text, masker| masker.mask(&text).into_owned());
        }
    }

    pub(super) fn recorded(&self, id: u64) -> Result<Recorded> {
        let log = &mut self.connection.state().request_log;
        let was_dropped = (1..=log.dropped()).contains(&id);
        let record = log.get(id).ok_or(Error::NoRequest { id, was_dropped })?;
        Ok(Recorded {
            request: record.request(),
            route: record.route.clone(),
            response_headers: record.response_headers.clone(),
            key: record.key.clone(),
            request_headers: record.request_headers.clone(),
            redirected: record.redirected,
        })
    }

    async fn request_body(&self, recorded: &Recorded) -> Result<Option<Body>> {
        let Recorded { request, route, key, request_headers: headers, .. } = recorded;
        let kept = self.connection.wait_until(Instant::now() + RESPONSE_TIMEOUT, |state| {
            let sent = &mut state.request_log.get(request.id)?.sent;
            if let Sent::Asked(asked) = sent {
                *sent = asked.poll()?.ok().and_then(Content::into_bytes).map_or(Sent::InBrowser, Sent::Kept);
            }
            Some(match sent {
                Sent::Nothing => Some(None),
                Sent::Kept(bytes) => Some(Some(body::decode(content_type(headers), bytes))),
                Sent::Asked(_) | Sent::InBrowser => None,
            })
        });
        if let Some(body) = kept.await?.flatten() {
            return Ok(body);
        }
        if let Some(described) = without_reading(headers, declared_size(headers), MAX_BODY_BYTES) {
            return Ok(Some(described));
        }
        let asked = self.connection.send(route, GetPostData { request_id: key.clone() });
        let bytes = self.answer(asked, RESPONSE_TIMEOUT).await?.and_then(Content::into_bytes);
        Ok(Some(bytes.map_or(Body::Dropped, |bytes| body::decode(content_type(headers), &bytes))))
    }

    pub(super) async fn response_body(
        &self,
        recorded: &Recorded,
        max_bytes: u64,
        timeout: Duration,
    ) -> Result<Option<Body>> {
        let Recorded { request, route, key, response_headers: headers, redirected, .. } = recorded;
        if *redirected
            || request.method == "HEAD"
            || matches!(request.status, None | Some(101 | 204 | 205 | 304))
        {
            return Ok(None);
        }
        if let Some(described) = without_reading(headers, recorded.size(), max_bytes) {
            return Ok(Some(described));
        }
        let ask =
            || self.answer(self.connection.send(route, GetResponseBody { request_id: key.clone() }), timeout);
        let size = || self.recorded(request.id).map_or(recorded.size(), |now| now.size());
        let mut content = ask().await?;
        if content.is_none() {
            let ended = self.connection.wait_until(Instant::now() + BODY_LAG, |state| {
                state.request_log.get(request.id)?.finished.then_some(())
            });
            ended.await?;
            if let Some(described) = without_reading(headers, size(), max_bytes) {
                return Ok(Some(described));
            }
            content = ask().await?;
        }
        Ok(match content {
            Some(content) if content.body.is_empty() => (size() > 0).then_some(Body::Dropped),
            // The browser has decoded it already.
            Some(Content { body, base64_encoded: false }) if !body.contains('\0') => Some(Body::Text(body)),
            Some(content) => content.into_bytes().map(|bytes| body::decode(content_type(headers), &bytes)),
            None => (size() > 0).then_some(Body::Dropped),
        })
    }

    /// The response to a command, or `None` if the browser refuses it or does not answer.
    pub(super) async fn answer<T: serde::de::DeserializeOwned>(
        &self,
        mut asked: Pending<T>,
        timeout: Duration,
    ) -> Result<Option<T>> {
        Ok(self.connection.wait_until(Instant::now() + timeout, |_| asked.poll()).await?.and_then(Result::ok))
    }
}

fn content_type(headers: &Headers) -> &str {
    headers.get("content-type").map_or("", String::as_str)
}

fn declared_size(headers: &Headers) -> u64 {
    headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)
}

/// A description of a body that is not worth bringing out of the browser.
fn without_reading(headers: &Headers, bytes: u64, max_bytes: u64) -> Option<Body> {
    let named = content_type(headers);
    if body::is_binary(named) && bytes > 0 {
        return Some(Body::Binary { media_type: body::media_type(named), bytes });
    }
    (bytes > max_bytes).then_some(Body::TooLarge { bytes })
}

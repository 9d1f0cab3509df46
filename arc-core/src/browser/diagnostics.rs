//! What a page reports beside its content: console messages, and requests that went wrong.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::quote::{address, quoted};

/// Chromium's reason for a request that fails because the browser has been set offline.
pub(crate) const OFFLINE: &str = "net::ERR_INTERNET_DISCONNECTED";

/// A console message or an uncaught exception. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// `error`, `warning`, `info`, `log` or `debug`. An exception is an `error`.
    pub level: String,
    /// The page's own text.
    pub text: String,
    /// How many times it came.
    pub count: usize,
}

/// A request that got a status of 400 or more, or no answer. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailedRequest {
    /// Such as `GET`.
    pub method: String,
    /// What was asked for.
    pub url: String,
    /// The status, if there was an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Chromium's reason, if there was none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// How many times it failed so.
    pub count: usize,
    /// The [id](super::Request::id) of the last of those requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// The start of the answer's body, on one line. See [`Page::explain`](super::Page::explain).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Whether its answer is a mock's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
}

/// A console message or an uncaught exception, whole.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConsoleEntry {
    /// Counts the browser's messages from 1.
    pub id: u64,
    /// `error`, `warning`, `info`, `log` or `debug`. An exception is an `error`.
    pub level: String,
    /// The page's own text, with all of its stack.
    pub text: String,
    /// How many times it came in a row.
    pub count: usize,
    /// For an error or a warning that was logged, the line of the page's own code that did so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Whether its page has since been left or loaded again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub earlier: bool,
}

/// The browser's latest console messages. See [`Page::console`](super::Page::console).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConsoleLog {
    /// Oldest first.
    pub entries: Vec<ConsoleEntry>,
    /// How many messages are no longer kept, or were thinned out of a flood.
    pub dropped: usize,
}

/// What the page has reported, oldest first. See [`Page::take_diagnostics`](super::Page::take_diagnostics).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Console messages and uncaught exceptions.
    pub console: Vec<ConsoleMessage>,
    /// Requests that failed.
    pub failed_requests: Vec<FailedRequest>,
    /// Addresses off loopback that the page was kept from.
    pub blocked: Vec<String>,
    /// The same for pages that the browser has left meanwhile.
    pub earlier: Vec<EarlierPage>,
    /// How many more entries there were than the 200 that each list holds.
    pub omitted: usize,
}

/// What a page reported before the browser left it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EarlierPage {
    /// Its address.
    pub url: String,
    /// Its console messages and uncaught exceptions.
    pub console: Vec<ConsoleMessage>,
    /// Its requests that failed.
    pub failed_requests: Vec<FailedRequest>,
    /// The addresses that it was kept from.
    pub blocked: Vec<String>,
}

/// What has gone wrong since the current page loaded, whether or not its diagnostics have been taken.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problems {
    /// How many console errors and uncaught exceptions there were.
    pub console_errors: usize,
    /// How many requests failed.
    pub failed_requests: usize,
    /// How many requests were kept from leaving loopback.
    pub blocked_requests: usize,
    /// The first three different errors.
    pub first_errors: Vec<ConsoleMessage>,
    /// The first three different requests that failed.
    pub first_failures: Vec<FailedRequest>,
}

impl ConsoleMessage {
    /// What to keep when not everything can be.
    pub(crate) fn importance(&self) -> u8 {
        match self.level.as_str() {
            "error" => 2,
            "warning" => 1,
            _ => 0,
        }
    }
}

impl FailedRequest {
    /// Whether conditions made it fail, so that its server has nothing to say of it.
    pub(crate) fn is_staged(&self) -> bool {
        self.mocked || self.error.as_deref() == Some(OFFLINE)
    }

    pub(super) fn is_repeat_of(&self, other: &Self) -> bool {
        (&self.method, &self.url, self.status, &self.error, self.mocked)
            == (&other.method, &other.url, other.status, &other.error, other.mocked)
    }
}

impl Diagnostics {
    /// All that the page has chosen the words of.
    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let earlier = (self.earlier.iter_mut()).map(|page| {
            (&mut page.console, &mut page.failed_requests, &mut page.blocked, Some(&mut page.url))
        });
        let current = (&mut self.console, &mut self.failed_requests, &mut self.blocked, None);
        earlier.chain([current]).flat_map(|(console, failed, blocked, url)| {
            let messages = console.iter_mut().map(|message| &mut message.text);
            messages.chain(failed.iter_mut().map(|request| &mut request.url)).chain(blocked).chain(url)
        })
    }
}

impl EarlierPage {
    pub(crate) fn len(&self) -> usize {
        let messages = self.console.iter().map(|message| message.count);
        messages.chain(self.failed_requests.iter().map(|request| request.count)).sum::<usize>()
            + self.blocked.len()
    }
}

impl fmt::Display for ConsoleMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "console {} {}{}", self.level, quoted(&self.text, 1000), times(self.count))
    }
}

impl fmt::Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.status {
            Some(status) => status.to_string(),
            None => quoted(self.error.as_deref().unwrap_or_default(), 200),
        };
        write!(
            f,
            "failed {} {} {cause}{}",
            address(&self.method, 20),
            address(&self.url, 200),
            times(self.count)
        )?;
        f.write_str(if self.mocked { " mocked" } else { "" })?;
        self.id.iter().try_for_each(|id| write!(f, " (request {id})"))?;
        self.body.iter().try_for_each(|body| write!(f, " {}", quoted(body, 300)))
    }
}

fn times(count: usize) -> String {
    if count > 1 { format!(" ×{count}") } else { String::new() }
}

//! What went over the wire.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Headers by their names in lower case. A repeated header has one line for each value.
pub type Headers = BTreeMap<String, String>;

/// One request of a page, a frame or a worker. Each step of a redirect is one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// Counts the browser's requests from 1.
    pub id: u64,
    /// Such as `GET`.
    pub method: String,
    /// What was asked for.
    pub url: String,
    /// Such as `document`, `script`, `fetch`, `xhr` or `websocket`.
    pub kind: String,
    /// The status, if there was an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Why it failed or broke off. With neither this nor a status, it is pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// How many milliseconds it took, or has taken so far.
    pub ms: u64,
    /// The size of the answer's body, uncompressed.
    pub bytes: u64,
    /// Whether its answer is a mock's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    /// Whether a mock has held it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub delayed: bool,
}

/// The browser's latest requests. See [`Page::requests`](super::Page::requests).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestLog {
    /// Oldest first.
    pub requests: Vec<Request>,
    /// How many older ones are no longer kept.
    pub dropped: u64,
}

/// A request with what it sent and what came back. See [`Page::request`](super::Page::request).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// Its method, address and outcome.
    pub request: Request,
    /// As they were sent.
    pub request_headers: Headers,
    /// `None` if it had none.
    pub request_body: Option<Body>,
    /// Empty if there was no answer.
    pub response_headers: Headers,
    /// `None` if it had none.
    pub response_body: Option<Body>,
}

/// The body of a request or a response. It displays as its text, or as a description in square brackets.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body {
    /// Decoded from its charset. In a multipart body, each binary part is described.
    Text(String),
    /// It is no text.
    #[non_exhaustive]
    Binary {
        /// Such as `image/png`.
        media_type: String,
        /// Its size.
        bytes: u64,
    },
    /// It has more than 8 MiB.
    #[non_exhaustive]
    TooLarge {
        /// Its size.
        bytes: u64,
    },
    /// The browser no longer has it, or has not had all of it.
    Dropped,
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Binary { media_type, bytes } => {
                write!(f, "[binary: {}, {bytes} bytes]", super::address(media_type, 80))
            }
            Self::TooLarge { bytes } => {
                write!(f, "[dropped: {bytes} bytes is more than is kept of one body]")
            }
            Self::Dropped => {
                f.write_str("[dropped: the browser no longer has this body, or never got all of it]")
            }
        }
    }
}

//! What can go wrong in a browser, and what the agent should do about it.

use std::time::Duration;

use serde::Deserialize;

use super::{Dialog, Ref, address, quoted};
use crate::error::{Code, Error};
use crate::event::SessionEnd;
use crate::process::ProcessError;

const LOOK_AGAIN: &str = "look again with `arc_browser_snapshot`";
const OPEN_AGAIN: &str = "`arc_browser_open` starts a new session";

#[derive(Debug, thiserror::Error)]
pub(crate) enum BrowserError {
    #[error(transparent)]
    Other(#[from] Error),
    #[error("{problem}")]
    Missing { problem: String, hint: String },
    #[error("the browser ended as it was starting: {0}")]
    Unstarted(String),
    /// The driver picks a port that is free on `::1`, and exits if that one is taken on 127.0.0.1.
    #[error("chromedriver found no free port on loopback")]
    PortTaken,
    #[error("this agent has no browser session")]
    NoSession,
    #[error("{0}")]
    Ended(End),
    /// A call that came after the end, rather than met it.
    #[error("this agent has no browser session: {0}")]
    EndedEarlier(End),
    #[error("the host's browser sessions are all in use ({max}): {}", holders_in_words(holders))]
    Limit { max: usize, holders: Vec<String> },
    #[error("{0} is not in the current snapshot")]
    Stale(Ref),
    #[error("the snapshot that this cursor belongs to has ended")]
    StaleCursor,
    #[error("{target} {refusal}")]
    Refused { target: Ref, refusal: Refusal },
    #[error("{source}; the {} before it {} filled", crate::text::counted(*filled, "field"), if *filled == 1 { "was" } else { "were" })]
    PartlyFilled { filled: usize, source: Box<Self> },
    #[error("the page is waiting on its {} dialog: {}", .0.kind, quoted(&.0.message, 300))]
    DialogOpen(Dialog),
    #[error("no dialog is open")]
    NoDialog,
    #[error("there is no earlier page to go back to")]
    NoHistory,
    #[error("the page tried to go to {}, which is not on loopback or is Arc's own", address(.0, 200))]
    UrlRefused(String),
    #[error("{} did not load: {}", address(url, 200), explained(cause))]
    Unreachable { url: String, cause: String },
    #[error("{} has not answered yet", address(.0, 200))]
    StillLoading(String),
    #[error("the text did not show within {:.1} s", .0.as_secs_f64())]
    TextAbsent(Duration),
    #[error("the page asked for a file, and Arc uploads none")]
    Upload,
    #[error("the page started a download, and Arc saves none")]
    Download,
    /// A dialog, a navigation or another tab came between a command and its answer.
    #[error("the page navigated under the call")]
    Interrupted,
    #[error("the browser rejected a command: {0}")]
    Rejected(String),
    #[error("Arc's script failed in this page: {}", quoted(.0, 300))]
    Script(String),
}

/// Why a session is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum End {
    #[error("the browser session was closed")]
    Closed,
    #[error("the browser session was closed after going unused")]
    Idle,
    #[error("the browser session was closed when the room went back to Safe")]
    Revoked,
    #[error("the browser has crashed or was killed")]
    Crashed,
    #[error("the page is frozen, as in an endless loop, so its browser was closed")]
    Frozen,
}

/// Why the script in the page would not act on an element.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Refusal {
    #[error("is no longer in the page")]
    Gone,
    #[error("has changed its role, its name or its row")]
    Changed,
    #[error("belongs to a listing that has been forgotten")]
    Forgotten,
    #[error("is hidden, or lies where it cannot be scrolled into view")]
    Hidden,
    #[error("is disabled")]
    Disabled,
    #[error("ignores the pointer (pointer-events: none)")]
    Inert,
    #[error("is covered by {} {}", address(selector, 80), quoted(text, 80))]
    Covered { selector: String, text: String },
    #[error("is read-only")]
    ReadOnly,
    #[error("did not take the focus")]
    Unfocused,
    #[error("is a file input, and Arc uploads no files")]
    Upload,
    #[error("takes no text")]
    NotAField,
    #[error("is not a <select>")]
    NotASelect,
    #[error("takes {form}")]
    Malformed { form: String },
    #[error("has no such option; it has {}", options.iter().map(|label| quoted(label, 60)).collect::<Vec<_>>().join(" "))]
    NoOption { options: Vec<String> },
    #[error("has that option disabled")]
    DisabledOption,
}

impl End {
    pub(super) fn reason(self) -> SessionEnd {
        match self {
            Self::Closed => SessionEnd::Closed,
            Self::Idle => SessionEnd::Idle,
            Self::Revoked => SessionEnd::Revoked,
            Self::Crashed | Self::Frozen => SessionEnd::Crashed,
        }
    }
}

impl Refusal {
    fn advice(&self) -> (Code, &'static str) {
        match self {
            Self::Gone | Self::Changed => (Code::StaleRef, LOOK_AGAIN),
            Self::Forgotten => (Code::StaleCursor, LOOK_AGAIN),
            Self::Covered { .. } => (Code::NotActionable, "close what covers it, or wait for that to go"),
            Self::Hidden | Self::Unfocused => {
                (Code::NotActionable, "open or hover over what reveals it first")
            }
            Self::Disabled | Self::Inert | Self::ReadOnly | Self::DisabledOption => {
                (Code::NotActionable, "do first what the page requires to enable it")
            }
            Self::Upload => (Code::Unsupported, "ask the operator to try this step"),
            Self::NotAField => (
                Code::NotActionable,
                r#"use action "click" on a button or a checkbox, and "select" on a list"#,
            ),
            Self::NotASelect => (Code::NotActionable, "click it, and then click the option"),
            Self::Malformed { .. } => (Code::InvalidArgument, "give `text` in that form"),
            Self::NoOption { .. } => (Code::InvalidArgument, "give an option's label or value as `text`"),
        }
    }
}

impl BrowserError {
    /// The address whose server may know more.
    pub(crate) fn failed_url(&self) -> Option<&str> {
        match self {
            Self::Unreachable { url, .. } | Self::StillLoading(url) => Some(url),
            _ => None,
        }
    }

    fn advice(&self) -> (Code, &str) {
        match self {
            Self::Other(error) => (error.code(), error.hint().unwrap_or_default()),
            Self::Missing { hint, .. } => (Code::BrowserMissing, hint),
            Self::Unstarted(_) | Self::PortTaken => {
                (Code::BrowserCrashed, "try again; if it recurs, the operator can run `arc doctor`")
            }
            Self::NoSession => (Code::NoSession, "open a page with `arc_browser_open`"),
            Self::Ended(End::Frozen) => (Code::Timeout, OPEN_AGAIN),
            Self::Ended(End::Crashed) | Self::EndedEarlier(End::Crashed | End::Frozen) => {
                (Code::BrowserCrashed, OPEN_AGAIN)
            }
            Self::Ended(_) | Self::EndedEarlier(_) => (Code::NoSession, OPEN_AGAIN),
            Self::Limit { .. } => (
                Code::SessionLimit,
                "try again when one is closed; the operator can close one (arc session close)",
            ),
            Self::Stale(_) => (
                Code::StaleRef,
                "every action and navigation ends a snapshot; look again with `arc_browser_snapshot`",
            ),
            Self::StaleCursor => (Code::StaleCursor, "start over with `arc_browser_snapshot`"),
            Self::Refused { refusal, .. } => refusal.advice(),
            Self::PartlyFilled { source, .. } => (source.advice().0, LOOK_AGAIN),
            Self::DialogOpen(_) => (Code::DialogOpen, r#"answer it with action "dialog""#),
            Self::NoDialog => {
                (Code::InvalidArgument, "a dialog that the page draws itself is in the snapshot")
            }
            Self::NoHistory => (Code::NavigationFailed, "open a page with `arc_browser_open`"),
            Self::UrlRefused(_) => (
                Code::UrlRefused,
                "only http and https on 127.0.0.1, localhost or [::1] can be opened; \
                 `arc_browser_snapshot` shows where the browser stayed",
            ),
            Self::Unreachable { .. } => {
                (Code::NavigationFailed, "check the address, and its server with `arc_preview_target`")
            }
            Self::StillLoading(_) => (Code::Timeout, r#"it is still loading: go on with action "wait""#),
            Self::TextAbsent(_) => (Code::Timeout, "see what does show with `arc_browser_snapshot`"),
            Self::Upload | Self::Download => (Code::Unsupported, "ask the operator to try this step"),
            Self::Interrupted => (Code::Timeout, LOOK_AGAIN),
            Self::Rejected(_) | Self::Script(_) => (Code::Internal, "try again, or open the page again"),
        }
    }
}

impl From<BrowserError> for Error {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Other(error) => error,
            BrowserError::Ended(End::Revoked) => crate::policy::FullAccess::required(),
            error => {
                let (code, hint) = error.advice();
                Self::new(code, error.to_string()).with_hint(hint)
            }
        }
    }
}

impl From<ProcessError> for BrowserError {
    fn from(error: ProcessError) -> Self {
        Self::Other(error.into())
    }
}

/// Other rooms' agents are none of this one's business.
fn holders_in_words(holders: &[String]) -> String {
    match holders {
        [] => "none of them in this room".into(),
        _ => format!("in this room by {}", holders.join(", ")),
    }
}

fn explained(cause: &str) -> String {
    let words = match cause.trim_start_matches("net::") {
        "ERR_CONNECTION_REFUSED" => "nothing is listening on that port",
        "ERR_SSL_PROTOCOL_ERROR" => "the server does not speak https, so try http",
        "ERR_EMPTY_RESPONSE" | "ERR_CONNECTION_RESET" => "the server closed the connection without an answer",
        "ERR_TOO_MANY_REDIRECTS" => "it redirects in a loop",
        "ERR_UNSAFE_PORT" => "Chromium connects to no server on that port, so use another",
        "ERR_ABORTED" => "the answer was not a page",
        _ => return cause.to_owned(),
    };
    format!("{words} ({cause})")
}

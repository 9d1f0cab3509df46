//! What can go wrong in a browser.

use std::io;
use std::time::Duration;

use super::location::Dialog;
use super::quote::{address, quoted};
use super::refusal::Refusal;
use super::tree::{Description, Ref};
use crate::error::Code;
use crate::text;

/// A result whose error is the browser's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the browser did not do what it was asked. It converts into [`crate::Error`], which adds what to do next.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is wrong, or the policy refuses it.
    #[error(transparent)]
    Invalid(#[from] crate::Error),
    /// Chromium or its driver is absent, or they do not belong together.
    #[error("{0}")]
    NotInstalled(String),
    /// The system would not give the browser a process, a file or a socket.
    #[error("the browser could not be started: {0}")]
    Launch(#[source] io::Error),
    /// The system forbids what Chromium's sandbox needs. Arc does not run without it unless it is told to.
    #[error("Chromium found no usable sandbox: this system forbids what that needs, such as user namespaces")]
    NoSandbox,
    /// The browser or the driver exited before it was ready.
    #[error("the browser ended as it was starting: {}{}", text::inline(&source.to_string(), 600), printed(output))]
    #[non_exhaustive]
    ExitedAtStart {
        /// What the driver said.
        source: Box<dyn std::error::Error + Send + Sync>,
        /// The line of their output that best explains it.
        output: String,
    },
    /// The browser has ended.
    #[error("{0}")]
    Closed(CloseReason),
    /// The page has answered nothing for 7 seconds. It stays open, and may come back.
    #[error(
        "the page is busy or frozen, as in an endless loop, and has not answered; input that was sent still counts"
    )]
    Busy,
    /// An action or a navigation has ended this ref.
    #[error("{0} is not in the current snapshot")]
    StaleRef(Ref),
    /// The listing that was being read has ended.
    #[error("the snapshot that this cursor belongs to has ended")]
    StaleCursor,
    /// No node matches the description.
    #[error("nothing matches {}{}", shortened(description), listed("; the nearest lines are:", nearest))]
    #[non_exhaustive]
    NoMatch {
        /// What was looked for.
        description: Description,
        /// The lines that come closest.
        nearest: Vec<String>,
    },
    /// Several nodes match the description.
    #[error("{count} nodes match {}{}", shortened(description), listed(":", lines))]
    #[non_exhaustive]
    Ambiguous {
        /// What was looked for.
        description: Description,
        /// How many match.
        count: usize,
        /// The lines of the first of them, with refs that work.
        lines: Vec<String>,
    },
    /// The page could not be read to its end in time, so nothing can be said of all of it.
    #[error("the page is too large to read to its end in time")]
    PageTooLarge,
    /// The element does not take the action.
    #[error("{target} {refusal}")]
    #[non_exhaustive]
    Refused {
        /// The element's ref or description.
        target: String,
        /// Why.
        refusal: Refusal,
    },
    /// A field of a form was refused after others had been filled.
    #[error("{source}; the {} before it {} filled", text::counted(*filled, "field"), if *filled == 1 { "was" } else { "were" })]
    #[non_exhaustive]
    PartlyFilled {
        /// How many were filled.
        filled: usize,
        /// What happened to the next.
        source: Box<Self>,
    },
    /// A dialog must be answered first.
    #[error("the page is waiting on its {} dialog: {}", .0.kind, quoted(&.0.message, 300))]
    DialogOpen(Dialog),
    /// There is no dialog to answer.
    #[error("no dialog is open")]
    NoDialog,
    /// The tab's history has no earlier page.
    #[error("there is no earlier page to go back to")]
    NoEarlierPage,
    /// The tab's history has no later page.
    #[error("there is no later page to go forward to")]
    NoLaterPage,
    /// The page tried to go to this address, and stayed where it was.
    #[error("the page tried to go to {}, which is not on loopback or is Arc's own", address(.0, 200))]
    UrlRefused(String),
    /// The server gave no page.
    #[error("{} did not load: {}", address(url, 200), explained(cause))]
    #[non_exhaustive]
    Unreachable {
        /// What was asked for.
        url: String,
        /// Chromium's reason, such as `net::ERR_CONNECTION_REFUSED`.
        cause: String,
    },
    /// The server of this address has not begun its answer. Loading goes on.
    #[error("{} has not answered yet", address(.0, 200))]
    StillLoading(String),
    /// What was waited for did not come.
    #[error("waited {:.1} s in vain for {expected}", timeout.as_secs_f64())]
    #[non_exhaustive]
    WaitTimedOut {
        /// What was waited for.
        expected: String,
        /// For how long.
        timeout: Duration,
    },
    /// The page is not as it was expected to be.
    #[error("expected {expected}, but {found}")]
    #[non_exhaustive]
    ExpectationFailed {
        /// The first part of the expectation that does not hold.
        expected: String,
        /// What is there instead. Lines of the page or its console may follow.
        found: String,
    },
    /// The page asked for a file.
    #[error("the page asked for a file, and Arc uploads none")]
    Upload,
    /// The page offered a file.
    #[error("the page started a download, and Arc saves none")]
    Download,
    /// A dialog, a navigation or another tab came between a command and its response.
    #[error("the page navigated under the call")]
    Interrupted,
    /// The browser refused a DevTools command.
    #[error("the browser rejected a command: {0}")]
    Rejected(String),
    /// The browser's response is not what the protocol says.
    #[error("the browser's response cannot be read: {0}")]
    Decode(#[source] serde_json::Error),
    /// The script that reads the page threw this exception.
    #[error("Arc's script failed in this page: {}", quoted(.0, 300))]
    Script(String),
    /// The browser has no request with this id.
    #[error("request {id} {}", if *was_dropped { "was dropped, since only the latest are kept" } else { "is not one of this browser's" })]
    #[non_exhaustive]
    NoRequest {
        /// What was asked for.
        id: u64,
        /// Whether there was one.
        was_dropped: bool,
    },
}

/// Why a browser has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CloseReason {
    /// Its owner closed it.
    #[error("the browser session was closed")]
    Closed,
    /// It went unused for too long.
    #[error("the browser session was closed after going unused")]
    Idle,
    /// Its [`FullAccess`](crate::FullAccess) was revoked.
    #[error("the browser session was closed when its access was revoked")]
    Revoked,
    /// It died.
    #[error("the browser has crashed or was killed")]
    Crashed,
    /// It was told to leave a page that stayed frozen.
    #[error("the page is frozen, as in an endless loop, so its browser was closed")]
    Frozen,
}

impl Error {
    /// The kind of error, as a tool would report it.
    pub fn code(&self) -> Code {
        match self {
            Self::Invalid(error) => error.code(),
            Self::NotInstalled(_) | Self::Launch(_) => Code::BrowserMissing,
            Self::NoSandbox | Self::ExitedAtStart { .. } | Self::Closed(CloseReason::Crashed) => {
                Code::BrowserCrashed
            }
            Self::Closed(CloseReason::Revoked) => Code::FullAccessRequired,
            Self::Closed(CloseReason::Closed | CloseReason::Idle) => Code::NoSession,
            Self::Closed(CloseReason::Frozen)
            | Self::Busy
            | Self::StillLoading(_)
            | Self::WaitTimedOut { .. }
            | Self::Interrupted => Code::Timeout,
            Self::ExpectationFailed { .. } => Code::ExpectationFailed,
            Self::StaleRef(_) => Code::StaleRef,
            Self::StaleCursor => Code::StaleCursor,
            Self::NoMatch { .. } => Code::NoMatch,
            Self::Ambiguous { .. } => Code::Ambiguous,
            Self::PageTooLarge => Code::TooLarge,
            Self::Refused { refusal, .. } => match refusal {
                Refusal::Gone | Refusal::Changed => Code::StaleRef,
                Refusal::Forgotten => Code::StaleCursor,
                Refusal::Upload => Code::Unsupported,
                Refusal::Malformed { .. } | Refusal::NoOption { .. } => Code::InvalidArgument,
                _ => Code::NotActionable,
            },
            Self::PartlyFilled { source, .. } => source.code(),
            Self::DialogOpen(_) => Code::DialogOpen,
            Self::NoRequest { .. } => Code::NotFound,
            Self::NoDialog => Code::InvalidArgument,
            Self::NoEarlierPage | Self::NoLaterPage | Self::Unreachable { .. } => Code::NavigationFailed,
            Self::UrlRefused(_) => Code::UrlRefused,
            Self::Upload | Self::Download => Code::Unsupported,
            Self::Rejected(_) | Self::Decode(_) | Self::Script(_) => Code::Internal,
        }
    }

    /// Whether a dialog or a navigation halts the page, which can be read once that is over.
    pub fn is_halt(&self) -> bool {
        matches!(self, Self::DialogOpen(_) | Self::StillLoading(_))
    }

    /// An `invalid_argument` that reads "`name` problem".
    pub(super) fn argument(name: &str, problem: impl std::fmt::Display) -> Self {
        crate::Error::argument(name, problem).into()
    }
}

fn shortened(description: &Description) -> String {
    text::inline(&description.to_string(), 300)
}

fn listed(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("{heading}\n{}", lines.join("\n")) }
}

fn printed(output: &str) -> String {
    if output.is_empty() { String::new() } else { format!("; its output has: {output}") }
}

fn explained(cause: &str) -> String {
    let words = match cause.trim_start_matches("net::") {
        "ERR_CONNECTION_REFUSED" => "nothing is listening on that port",
        "ERR_SSL_PROTOCOL_ERROR" => "the server does not speak https, so try http",
        "ERR_EMPTY_RESPONSE" | "ERR_CONNECTION_RESET" => "the server closed the connection without an answer",
        "ERR_TOO_MANY_REDIRECTS" => "it redirects in a loop",
        "ERR_UNSAFE_PORT" => "Chromium connects to no server on that port, so use another",
        "ERR_INTERNET_DISCONNECTED" => "the browser has been set offline",
        "ERR_ABORTED" => "the answer was not a page",
        _ => return cause.to_owned(),
    };
    format!("{words} ({cause})")
}

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Why a call was refused or failed.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// The code as it is spelled in JSON, such as `out_of_scope`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// An argument is unknown, missing, ill-typed or out of range.
    InvalidArgument = "invalid_argument",
    /// No tool has that name.
    UnknownTool = "unknown_tool",
    /// The room does not offer the tool: its folder is switched off, or is in no repository.
    ToolUnavailable = "tool_unavailable",
    /// The room is Safe.
    FullAccessRequired = "full_access_required",
    /// `room_id` names another room than the agent's.
    RoomForbidden = "room_forbidden",
    /// The path is not that of a document in scope, whether or not it exists.
    OutOfScope = "out_of_scope",
    /// There is no such file, room, target, artifact or message.
    NotFound = "not_found",
    /// Something is over its limit of size.
    TooLarge = "too_large",
    /// The file is not text, or cannot be opened.
    Unreadable = "unreadable",
    /// The agent has spent its tokens for this turn.
    BudgetExhausted = "budget_exhausted",
    /// Not a hash, `HEAD` or `HEAD~n` of a commit that `HEAD` descends from.
    InvalidRevision = "invalid_revision",
    /// What was being paged has changed.
    StaleCursor = "stale_cursor",
    /// Arc cannot read this repository.
    UnsupportedRepository = "unsupported_repository",
    /// The room's `commands` setting does not allow the command.
    CommandRefused = "command_refused",
    /// A target has that name and other arguments.
    NameTaken = "name_taken",
    /// Something already listens on the port.
    PortInUse = "port_in_use",
    /// The target did not become healthy.
    StartFailed = "start_failed",
    /// The URL is not on loopback, or is Arc's own.
    UrlRefused = "url_refused",
    /// The page did not load.
    NavigationFailed = "navigation_failed",
    /// Chromium or its driver is not installed.
    BrowserMissing = "browser_missing",
    /// The agent has no browser session.
    NoSession = "no_session",
    /// All of the host's browser sessions are in use.
    SessionLimit = "session_limit",
    /// The ref is not in the current snapshot.
    StaleRef = "stale_ref",
    /// The element is covered, disabled or hidden.
    NotActionable = "not_actionable",
    /// A dialog must be answered first.
    DialogOpen = "dialog_open",
    /// The browser has died.
    BrowserCrashed = "browser_crashed",
    /// Arc does not do that, such as an upload.
    Unsupported = "unsupported",
    /// The bytes are not PNG, JPEG, GIF or WebP.
    UnsupportedMedia = "unsupported_media",
    /// The `request_id` was used with other arguments.
    RequestConflict = "request_conflict",
    /// The call reached its deadline.
    Timeout = "timeout",
    /// The caller gave up, or the room or the host has ended.
    Cancelled = "cancelled",
    /// The state directory is full, damaged or of a newer format.
    Storage = "storage",
    /// Another process owns the state directory.
    StateLocked = "state_locked",
    /// A bug in Arc.
    Internal = "internal",
    /// No node of the page matches the description.
    NoMatch = "no_match",
    /// Several nodes of the page match the description.
    Ambiguous = "ambiguous",
    /// The page is not as it was expected to be.
    ExpectationFailed = "expectation_failed",
    /// The operator has given no secret that name.
    SecretMissing = "secret_missing",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

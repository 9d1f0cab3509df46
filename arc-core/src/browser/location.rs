//! Where a page is, how large its window is, and what halts it.

use serde::{Deserialize, Serialize};
use url::Url;

pub use crate::conditions::Viewport;

/// What the current tab shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The page's address.
    pub url: String,
    /// Its title when it was last read, which is the page's own text.
    pub title: String,
    /// The HTTP status with which it came.
    pub status: Option<u16>,
    /// Chromium's reason, if the tab shows an error page in place of the document.
    pub failure: Option<String>,
}

impl Location {
    /// The address up to its path.
    pub(crate) fn origin(&self) -> String {
        Url::parse(&self.url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }
}

/// An alert, confirm, prompt or beforeunload dialog, which halts its page until it is answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The page's own text.
    pub message: String,
}

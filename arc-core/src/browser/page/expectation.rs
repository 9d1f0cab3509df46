//! What a page may be waited for, or expected to show.

use std::time::Duration;

use crate::browser::tree::Locator;

/// What must be true of a page, all at once. See [`Page::expect`](crate::browser::Page::expect).
///
/// ```
/// use arc_core::browser::Expectation;
///
/// let saved = Expectation::new().on("listitem".parse()?).count(3).url("/orders").clean();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Expectation {
    pub(super) on: Option<Locator>,
    pub(super) count: Option<usize>,
    pub(super) text: Option<String>,
    pub(super) absent: bool,
    pub(super) url: Option<String>,
    pub(super) clean: bool,
    pub(super) timeout: Duration,
}

impl Default for Expectation {
    fn default() -> Self {
        Self {
            on: None,
            count: None,
            text: None,
            absent: false,
            url: None,
            clean: false,
            timeout: Duration::from_secs(5),
        }
    }
}

impl Expectation {
    /// Expects nothing yet, and waits for up to 5 seconds.
    pub fn new() -> Self {
        Self::default()
    }

    /// At least one node matches.
    pub fn on(self, on: Locator) -> Self {
        Self { on: Some(on), ..self }
    }

    /// Exactly this many nodes match [`on`](Self::on).
    pub fn count(self, count: usize) -> Self {
        Self { count: Some(count), ..self }
    }

    /// The page shows this text, in any letter case. What fields hold does not count.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    /// Turns [`on`](Self::on) and [`text`](Self::text) round: no node matches, and the text does not show.
    pub fn absent(self) -> Self {
        Self { absent: true, ..self }
    }

    /// The page's address has this part.
    pub fn url(self, part: impl Into<String>) -> Self {
        Self { url: Some(part.into()), ..self }
    }

    /// There has been no console error and no failed request since the page loaded.
    pub fn clean(self) -> Self {
        Self { clean: true, ..self }
    }

    /// How long to wait for it.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Refuses an expectation that could not fail, or could not hold. [`Page::expect`](crate::browser::Page::expect) does this too.
    pub fn check(&self) -> crate::Result<()> {
        let (name, problem) = match self {
            Self { on: None, count: Some(_), .. } => ("count", "needs `on`, which says what to count"),
            Self { absent: true, count: Some(1..), .. } => ("absent", "cannot go with `count`"),
            Self { absent: true, on: None, text: None, .. } => ("absent", "needs `on` or `text`"),
            Self { on: None, text: None, url: None, clean: false, .. } => {
                ("on", "or `text`, `url` or `clean` is required")
            }
            Self { text: Some(text), .. } if text.trim().is_empty() => ("text", "is empty"),
            Self { url: Some(url), .. } if url.is_empty() => ("url", "is empty"),
            _ => return Ok(()),
        };
        Err(crate::Error::argument(name, problem))
    }
}

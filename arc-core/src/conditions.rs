//! The conditions under which a page runs. The browser applies them, and receipts record them.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

const SHOWN_MOCKS: usize = 3;

/// The size of the window's content, in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    /// 1280 by default.
    pub width: u32,
    /// 720 by default.
    pub height: u32,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

/// What `prefers-color-scheme` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColorScheme {
    /// The default.
    Light,
    /// Dark mode.
    Dark,
}

impl ColorScheme {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }
}

/// How a page's surroundings differ from the usual ones. It displays as one line.
///
/// As a change, what is `None` stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Conditions {
    /// The viewport's width in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// The viewport's height in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// Light or dark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    /// A touch screen in place of the mouse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch: Option<bool>,
    /// Whether `prefers-reduced-motion` matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduced_motion: Option<bool>,
    /// A language tag such as `de-DE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// An IANA name such as `Asia/Tokyo`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// The time from which the page's clock runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<String>,
    /// Whether every request that no mock answers fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline: Option<bool>,
    /// The first that matches a request applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mocks: Option<Vec<Mock>>,
}

impl Conditions {
    /// The usual conditions, or no change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing is set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Sets the viewport's size, from 1 to 8,000 pixels a side.
    #[must_use]
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { width: Some(width), height: Some(height), ..self }
    }

    /// Sets what `prefers-color-scheme` says.
    #[must_use]
    pub fn color_scheme(self, scheme: ColorScheme) -> Self {
        Self { color_scheme: Some(scheme), ..self }
    }

    /// Gives the page a touch screen and no hover. A plain click is then a tap.
    #[must_use]
    pub fn touch(self, touch: bool) -> Self {
        Self { touch: Some(touch), ..self }
    }

    /// Sets whether `prefers-reduced-motion` matches.
    #[must_use]
    pub fn reduced_motion(self, reduced: bool) -> Self {
        Self { reduced_motion: Some(reduced), ..self }
    }

    /// Sets the locale of `Intl`, `navigator.language` and `Accept-Language`.
    #[must_use]
    pub fn locale(self, tag: impl Into<String>) -> Self {
        Self { locale: Some(tag.into()), ..self }
    }

    /// Sets the time zone, by its IANA name.
    #[must_use]
    pub fn timezone(self, name: impl Into<String>) -> Self {
        Self { timezone: Some(name.into()), ..self }
    }

    /// Starts the page's clock at an ISO 8601 date or time. Without an offset that is in the
    /// [`timezone`](Self::timezone) that is set, or else in UTC.
    #[must_use]
    pub fn now(self, time: impl Into<String>) -> Self {
        Self { now: Some(time.into()), ..self }
    }

    /// Cuts the page off from the network, or connects it again.
    #[must_use]
    pub fn offline(self, offline: bool) -> Self {
        Self { offline: Some(offline), ..self }
    }

    /// Adds a mock. As a change, these mocks replace all that are in force.
    #[must_use]
    pub fn mock(mut self, mock: Mock) -> Self {
        self.mocks.get_or_insert_default().push(mock);
        self
    }

    /// Each condition but the size and the mocks that is set, by its name and with its value.
    pub(crate) fn emulated(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let on = |switch: Option<bool>| (switch == Some(true)).then_some("");
        let all = [
            ("color_scheme", self.color_scheme.map(ColorScheme::name)),
            ("touch", on(self.touch)),
            ("reduced_motion", on(self.reduced_motion)),
            ("locale", self.locale.as_deref()),
            ("timezone", self.timezone.as_deref()),
            ("now", self.now.as_deref()),
            ("offline", on(self.offline)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = [("width", self.width), ("height", self.height)];
        let mocks = self.mocks.as_deref().unwrap_or_default();
        let more = mocks.len().saturating_sub(SHOWN_MOCKS);
        let parts: Vec<_> = (sides.iter().filter_map(|&(name, side)| Some(format!("{name} {}", side?))))
            .chain(self.emulated().map(|(name, value)| format!("{name} {value}").trim_end().to_owned()))
            .chain(mocks.iter().take(SHOWN_MOCKS).map(Mock::to_string))
            .chain((more > 0).then(|| text::counted(more, "more mock")))
            .collect();
        f.write_str(&parts.join(", "))
    }
}

/// Answers the requests that match in place of their server, or delays them. It displays as one line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Mock {
    /// A path or a URL, in which `*` stands for anything.
    pub url: String,
    /// Only requests with this method match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The answer's status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The answer's body. Replies and receipts leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The body's media type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// How long a request is held. In JSON it is in seconds.
    #[serde(with = "seconds", skip_serializing_if = "Duration::is_zero")]
    pub delay: Duration,
}

impl Mock {
    /// Matches a path such as `/api/items/*` on loopback, or a whole URL. Without a `?` it matches any query.
    ///
    /// It needs a status, a body or a delay.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// Matches only this method.
    #[must_use]
    pub fn method(self, method: impl Into<String>) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Answers with this status, from 200 to 599. The default for a body is 200.
    #[must_use]
    pub fn status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Answers with this text. The mock then matches only `fetch` and XHR, so that it cannot become the page's code.
    #[must_use]
    pub fn body(self, body: impl Into<String>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// The default is `application/json` for a body that is JSON, and otherwise `text/plain`.
    #[must_use]
    pub fn content_type(self, content_type: impl Into<String>) -> Self {
        Self { content_type: Some(content_type.into()), ..self }
    }

    /// Holds each request for this long. With no status and no body, its server then answers it.
    #[must_use]
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

impl fmt::Display for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("mock ")?;
        self.method.iter().try_for_each(|method| write!(f, "{} ", text::inline(method, 20)))?;
        f.write_str(&text::inline(&self.url, 60))?;
        self.status.iter().try_for_each(|status| write!(f, " {status}"))?;
        if self.delay.is_zero() { Ok(()) } else { write!(f, " after {} s", self.delay.as_secs_f64()) }
    }
}

mod seconds {
    use std::time::Duration;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(time.as_secs_f64())
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Duration, D::Error> {
        Duration::try_from_secs_f64(f64::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// In a few words, how a page was staged. `None` if it was not.
pub(crate) fn staged(conditions: &Conditions, lifted: &[String], mocked_requests: usize) -> Option<String> {
    let parts = [
        (!conditions.is_empty()).then(|| format!("conditions: {conditions}")),
        (!lifted.is_empty()).then(|| format!("set earlier on this page: {}", lifted.join(", "))),
        (mocked_requests > 0)
            .then(|| format!("{} on this page", text::counted(mocked_requests, "mocked request"))),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
}

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::content::Content;
use super::reply::{self, WebPage};
use super::step::step_from;
use super::view::View;
use super::{failure, journal};
use crate::browser::{ColorScheme, Conditions, Mock, Outcome};
use crate::error::{Error, Result};
use crate::room::sessions::PageGuard;
use crate::tools::{Call, Effect, Reply, Spec, Tool, setters};

/// `arc_browser_set`: changes the conditions under which the agent's pages run, and reloads nothing.
///
/// They last for the session, which this starts if there is none. See [`Conditions`] for each of them.
///
/// ```
/// # use arc_core::tools::{ColorScheme, Mock, SetConditions};
/// let phone = SetConditions::new().width(375).touch(true).color_scheme(ColorScheme::Dark);
/// let empty = SetConditions::new().mock(Mock::new("/api/items").body("[]"));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SetConditions {
    #[schemars(range(min = 1))]
    width: Option<u32>,
    #[schemars(range(min = 1))]
    height: Option<u32>,
    color_scheme: Option<ColorScheme>,
    touch: Option<bool>,
    reduced_motion: Option<bool>,
    locale: Option<String>,
    timezone: Option<String>,
    /// ISO time.
    now: Option<String>,
    offline: Option<bool>,
    /// Replace the earlier ones.
    mocks: Option<Vec<GivenMock>>,
    /// Lift all first.
    reset: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    view: Option<View>,
}

step_from!(SetConditions, Some("set"));

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct GivenMock {
    /// Path or URL, with *.
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[schemars(range(min = 200, max = 599))]
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content_type: Option<String>,
    /// Seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    delay: Option<f64>,
}

impl SetConditions {
    /// Changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The viewport's width in pixels.
        width: u32,
        /// The viewport's height in pixels.
        height: u32,
        /// What `prefers-color-scheme` says.
        color_scheme: ColorScheme,
        /// A touch screen in place of the mouse.
        touch: bool,
        /// Whether `prefers-reduced-motion` matches.
        reduced_motion: bool,
        /// A language tag such as `de-DE`.
        locale: impl Into<String>,
        /// An IANA name such as `Asia/Tokyo`.
        timezone: impl Into<String>,
        /// The ISO 8601 date or time from which the page's clock runs.
        now: impl Into<String>,
        /// Fails every request that no mock answers.
        offline: bool,
        /// Lifts every condition and mock that this request does not set.
        reset: bool,
        /// What the reply shows of the page. The default is its tree.
        view: View,
    }

    /// Adds a mock. These mocks replace all that are in force.
    #[must_use]
    pub fn mock(mut self, mock: Mock) -> Self {
        let Mock { url, method, status, body, content_type, delay } = mock;
        let delay = (!delay.is_zero()).then_some(delay.as_secs_f64());
        self.mocks.get_or_insert_default().push(GivenMock { url, method, status, body, content_type, delay });
        self
    }

    pub(super) fn plan(self) -> Result<Setting> {
        let Self {
            width,
            height,
            color_scheme,
            touch,
            reduced_motion,
            locale,
            timezone,
            now,
            offline,
            mocks,
            reset,
            ..
        } = self;
        let mock = |(index, GivenMock { url, method, status, body, content_type, delay })| {
            let delay = Duration::try_from_secs_f64(delay.unwrap_or(0.0)).map_err(|_| {
                Error::argument(&format!("mocks[{index}].delay"), "must be from 0 to 600 seconds")
            })?;
            Ok(Mock { url, method, status, body, content_type, delay })
        };
        let mocks =
            mocks.map(|mocks| mocks.into_iter().enumerate().map(mock).collect::<Result<_>>()).transpose()?;
        let change = Conditions {
            width,
            height,
            color_scheme,
            touch,
            reduced_motion,
            locale,
            timezone,
            now,
            offline,
            mocks,
        };
        // So that a wrong value starts no browser, and lets no other step run.
        Conditions::new().changed(&change)?;
        Ok(Setting { change, reset: reset == Some(true) })
    }
}

impl Tool for SetConditions {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_set",
        "Set conditions for the session, with no reload. Mocks answer or delay requests, to show empty, error and \
         loading states.",
    )
    .starts_processes()
    .effect(Effect::Unbounded);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let view = self.view.unwrap_or(View::Tree);
        let noted = journal::on_any_page(self.clone().into());
        let (mut tab, outcome) = self.plan()?.run(&call, None).await?;
        noted.done(&call, Some(&mut tab));
        let content = Content::read(&call, &mut tab, view).await?;
        reply::compose_with(&call, &mut tab, outcome, content).await
    }
}

/// Conditions that have been checked.
pub(super) struct Setting {
    change: Conditions,
    reset: bool,
}

impl Setting {
    /// `held` is the agent's page, if the caller has it already.
    pub(super) async fn run(self, call: &Call, held: Option<PageGuard>) -> Result<(PageGuard, Outcome)> {
        let mut tab = match held {
            Some(tab) => tab,
            None => {
                let (agent, access) = (&call.caller.name, call.room.grant()?);
                call.room.sessions.page_or_start(agent, &call.caller.environment, &access).await?
            }
        };
        let outcome = match self.reset {
            true => tab.replace_conditions(self.change).await,
            false => tab.set_conditions(self.change).await,
        };
        Ok((tab, outcome.map_err(|error| failure::explained(call, error))?))
    }
}

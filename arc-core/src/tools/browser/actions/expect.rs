use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, action, seconds};
use crate::browser::Expectation;
use crate::error::Result;
use crate::tools::arguments::length_within;
use crate::tools::browser::reply::sought;
use crate::tools::setters;

const MAX_URL_CHARS: usize = 10_000;

/// `arc_browser_act` `expect`: waits until the page is so, or fails with `expectation_failed` and what is there.
///
/// ```
/// # use arc_core::tools::Expect;
/// let saved = Expect::new().on(r#"checkbox checked (in "Milk")"#).clean(true);
/// let gone = Expect::new().text("Unsaved changes").absent(true);
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Expect {
    #[serde(flatten)]
    target: Target,
    count: Option<usize>,
    text: Option<String>,
    absent: Option<bool>,
    url: Option<String>,
    /// No console error or failed request since loading.
    clean: Option<bool>,
    #[schemars(range(min = 0.2))]
    seconds: Option<f64>,
    #[serde(flatten)]
    shown: Shown,
}

action!(Expect, "expect");

impl Expect {
    /// Expects nothing yet. All that is added must hold at once.
    pub fn new() -> Self {
        Self::default()
    }

    /// At least one node matches this description or ref.
    #[must_use]
    pub fn on(self, target: impl Into<String>) -> Self {
        Self { target: Target::new(target), ..self }
    }

    setters! {
        /// Exactly this many nodes match.
        count: usize,
        /// The page shows this text. What fields hold does not count.
        text: impl Into<String>,
        /// Turns it round: no node matches, and the text does not show.
        absent: bool,
        /// The page's address has this part.
        url: impl Into<String>,
        /// There has been no console error and no failed request since the page loaded.
        clean: bool,
    }

    /// Gives up after this long, from 0.2 to 60 seconds, and not after 5.
    #[must_use]
    pub fn at_most(self, time: Duration) -> Self {
        Self { seconds: Some(time.as_secs_f64()), ..self }
    }
}

impl Action for Expect {
    fn plan(self) -> Result<Plan> {
        let on = self.target.parse()?;
        let view = self.shown.or_nothing(&on);
        // Nobody asks for none and not for its absence: that is a model that sends every argument.
        let count = self.count.filter(|&count| count > 0 || (on.is_some() && self.absent != Some(false)));
        let mut expected = Expectation::new().timeout(seconds(self.seconds.unwrap_or(5.0), 60.0)?);
        expected = on.into_iter().fold(expected, Expectation::on);
        expected = count.into_iter().fold(expected, Expectation::count);
        expected = self
            .text
            .map(|text| sought("text", text))
            .transpose()?
            .into_iter()
            .fold(expected, Expectation::text);
        self.url.iter().try_for_each(|url| length_within("url", url, 0..=MAX_URL_CHARS))?;
        expected = self.url.into_iter().fold(expected, Expectation::url);
        if self.absent == Some(true) {
            expected = expected.absent();
        }
        if self.clean == Some(true) {
            expected = expected.clean();
        }
        expected.check()?;
        let plan = Plan::new(view, |page| Box::pin(async move { page.expect(&expected).await }))?;
        Ok(Plan { success: Some("as expected"), ..plan })
    }
}

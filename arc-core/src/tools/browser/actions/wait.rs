use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, action, seconds};
use crate::browser::Expectation;
use crate::error::{Remedy, Result};
use crate::tools::browser::reply::sought;

/// `arc_browser_act` `wait`: lets time pass, or waits for a node or a text to show.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    #[serde(flatten)]
    target: Target,
    text: Option<String>,
    /// Up to 5, or 60 with on or text.
    #[schemars(range(min = 0.2))]
    seconds: Option<f64>,
    #[serde(flatten)]
    shown: Shown,
}

action!(Wait, "wait");

impl Wait {
    /// Waits for this long, from 0.2 to 5 seconds.
    pub fn new(time: Duration) -> Self {
        Self::of(Target::default(), None).at_most(time)
    }

    /// Waits until the text shows. After 5 seconds it fails with `timeout`, and shows the page.
    pub fn for_text(text: impl Into<String>) -> Self {
        Self::of(Target::default(), Some(text.into()))
    }

    /// The same, until a node matches this description.
    pub fn for_node(description: impl Into<String>) -> Self {
        Self::of(Target::new(description), None)
    }

    /// Gives up on the node or the text after this long, from 0.2 to 60 seconds.
    #[must_use]
    pub fn at_most(self, time: Duration) -> Self {
        Self { seconds: Some(time.as_secs_f64()), ..self }
    }

    fn of(target: Target, text: Option<String>) -> Self {
        Self { target, text, seconds: None, shown: Shown::default() }
    }
}

impl Action for Wait {
    fn plan(self) -> Result<Plan> {
        let (on, text) = (self.target.parse()?, self.text.map(|text| sought("text", text)).transpose()?);
        let view = self.shown.or_tree(&on);
        if on.is_none() && text.is_none() {
            let longer = Remedy::repeat("wait for up to 60 s, for something,", "text", ());
            let time =
                seconds(self.seconds.unwrap_or(1.0), 5.0).map_err(|error| error.with_remedy(longer))?;
            return Plan::new(view, move |page| Box::pin(page.wait(time)));
        }
        let awaited = Expectation::new().timeout(seconds(self.seconds.unwrap_or(5.0), 60.0)?);
        let awaited = on.into_iter().fold(awaited, |awaited, on| awaited.on(on));
        let awaited = text.into_iter().fold(awaited, |awaited, text| awaited.text(text));
        Plan::new(view, |page| Box::pin(async move { page.wait_for(&awaited).await }))
    }
}

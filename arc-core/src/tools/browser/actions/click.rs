use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Spot, action};
use crate::browser::{Button, ClickOptions, Modifiers};
use crate::error::Result;
use crate::tools::arguments::within;
use crate::tools::setters;

/// `arc_browser_act` `click`: scrolls to an element and clicks it, unless a person could not.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Click {
    #[serde(flatten)]
    spot: Spot,
    button: Option<Button>,
    #[schemars(range(min = 1, max = 3))]
    count: Option<u8>,
    /// Held in a click: Shift, Control+Alt…
    keys: Option<String>,
    #[serde(flatten)]
    shown: Shown,
}

action!(Click, "click");

impl Click {
    /// Clicks the element with this ref or description, such as `@e3` or `button "Save"`.
    pub fn new(target: impl Into<String>) -> Self {
        Self::of(Spot::on(target))
    }

    /// Clicks whatever is at this point of the viewport.
    pub fn point(x: f64, y: f64) -> Self {
        Self::of(Spot::default().at(x, y))
    }

    /// Clicks this far from the element's top left, and not in its middle.
    #[must_use]
    pub fn at(self, x: f64, y: f64) -> Self {
        Self { spot: self.spot.at(x, y), ..self }
    }

    setters! {
        /// Which button. The left one by default.
        button: Button,
        /// From 1 to 3: 2 is a double click.
        count: u8,
        /// The keys to hold meanwhile, such as `Shift` or `Control+Alt`.
        keys: impl Into<String>,
    }

    fn of(spot: Spot) -> Self {
        Self { spot, button: None, count: None, keys: None, shown: Shown::default() }
    }
}

impl Action for Click {
    fn plan(self) -> Result<Plan> {
        let (position, on) = self.spot.parse()?;
        let options = ClickOptions::default()
            .button(self.button.unwrap_or_default())
            .count(within("count", self.count.unwrap_or(1), 1..=3)?)
            .keys(self.keys.as_deref().map_or(Ok(Modifiers::default()), str::parse)?);
        Plan::new(self.shown.or_tree(&on), move |page| Box::pin(page.click_at(position, options)))
    }
}

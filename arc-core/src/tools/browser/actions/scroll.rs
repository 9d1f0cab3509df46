use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, action};
use crate::browser::Point;
use crate::error::Result;
use crate::tools::arguments::within;

const MAX_PIXELS: f64 = 1e9;

/// `arc_browser_act` `scroll`: scrolls the page, or a scroller inside it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Scroll {
    #[serde(flatten)]
    target: Target,
    dx: Option<f64>,
    dy: Option<f64>,
    #[serde(flatten)]
    shown: Shown,
}

action!(Scroll, "scroll");

impl Scroll {
    /// Scrolls by this many pixels to the right and down.
    pub fn by(dx: i32, dy: i32) -> Self {
        Self { dx: Some(dx.into()), dy: Some(dy.into()), ..Self::down() }
    }

    /// Scrolls down by most of a screen.
    pub fn down() -> Self {
        Self { target: Target::default(), dx: None, dy: None, shown: Shown::default() }
    }

    /// Scrolls the scroller with this ref or description, or the one around that element, in place of the page.
    #[must_use]
    pub fn within(self, target: impl Into<String>) -> Self {
        Self { target: Target::new(target), ..self }
    }
}

impl Action for Scroll {
    fn plan(self) -> Result<Plan> {
        let on = self.target.parse()?;
        let distance = |name, by: Option<f64>| within(name, by.unwrap_or_default(), -MAX_PIXELS..=MAX_PIXELS);
        let by = Point::new(distance("dx", self.dx)?, distance("dy", self.dy)?);
        let by = self.dx.or(self.dy).map(|_| by);
        Plan::new(self.shown.or_nothing(&on), move |page| match on {
            Some(on) => Box::pin(page.scroll_element(on, by)),
            None => Box::pin(page.scroll(by)),
        })
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Spot, action};
use crate::error::Result;

/// `arc_browser_act` `hover`: moves the pointer over an element.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Hover {
    #[serde(flatten)]
    spot: Spot,
    #[serde(flatten)]
    shown: Shown,
}

action!(Hover, "hover");

impl Hover {
    /// Hovers over the element with this ref or description.
    pub fn new(target: impl Into<String>) -> Self {
        Self { spot: Spot::on(target), shown: Shown::default() }
    }

    /// Hovers at this point of the viewport.
    pub fn point(x: f64, y: f64) -> Self {
        Self { spot: Spot::default().at(x, y), shown: Shown::default() }
    }

    /// Hovers this far from the element's top left, and not in its middle.
    #[must_use]
    pub fn at(self, x: f64, y: f64) -> Self {
        Self { spot: self.spot.at(x, y), ..self }
    }
}

impl Action for Hover {
    fn plan(self) -> Result<Plan> {
        let (position, on) = self.spot.parse()?;
        Plan::new(self.shown.or_tree(&on), |page| Box::pin(page.hover_at(position)))
    }
}

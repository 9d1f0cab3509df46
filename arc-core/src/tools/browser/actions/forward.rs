use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, action};
use crate::error::Result;

/// `arc_browser_act` `forward`: goes to the next page of the tab's history.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GoForward {
    #[serde(flatten)]
    shown: Shown,
}

action!(GoForward, "forward");

impl GoForward {
    /// Goes forward one step.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Action for GoForward {
    fn plan(self) -> Result<Plan> {
        Plan::new(self.shown.or_tree([]), |page| Box::pin(page.forward()))
    }
}

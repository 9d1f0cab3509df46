use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, action};
use crate::error::Result;

/// `arc_browser_act` `back`: goes to the previous page, or from a popup to its opener.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GoBack {
    #[serde(flatten)]
    shown: Shown,
}

action!(GoBack, "back");

impl GoBack {
    /// Goes back one step.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Action for GoBack {
    fn plan(self) -> Result<Plan> {
        Plan::new(self.shown.or_tree([]), |page| Box::pin(page.back()))
    }
}

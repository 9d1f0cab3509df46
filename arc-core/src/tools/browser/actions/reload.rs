use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, action};
use crate::error::Result;

/// `arc_browser_act` `reload`: loads the page again.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reload {
    #[serde(flatten)]
    shown: Shown,
}

action!(Reload, "reload");

impl Reload {
    /// Reloads it, with nothing from a cache.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Action for Reload {
    fn plan(self) -> Result<Plan> {
        Plan::new(self.shown.or_tree([]), |page| Box::pin(page.reload()))
    }
}

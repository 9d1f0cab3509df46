use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, Typed, action};
use crate::error::Result;

/// `arc_browser_act` `type`: replaces a field's content, or types at the focus.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TypeText {
    #[serde(flatten)]
    target: Target,
    text: Typed,
    #[serde(flatten)]
    shown: Shown,
}

action!(TypeText, "type");

impl TypeText {
    /// Puts `text` in the field with this ref or description. An empty text clears it.
    pub fn new(target: impl Into<String>, text: impl Into<String>) -> Self {
        Self { target: Target::new(target), ..Self::at_focus(text) }
    }

    /// Types at the focus, and replaces nothing.
    pub fn at_focus(text: impl Into<String>) -> Self {
        Self { target: Target::default(), text: Typed(text.into()), shown: Shown::default() }
    }
}

impl Action for TypeText {
    fn plan(self) -> Result<Plan> {
        let (on, text) = (self.target.parse()?, self.text.checked("text")?);
        Plan::new(self.shown.or_nothing(&on), |page| match on {
            Some(on) => Box::pin(page.type_text(on, text)),
            None => Box::pin(async move { page.type_at_focus(&text).await }),
        })
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, FieldContent, Plan, Shown, Target, action};
use crate::error::Result;

/// `arc_browser_act` `type`: replaces a field's content, or types at the focus.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TypeText {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    content: FieldContent,
    #[serde(flatten)]
    shown: Shown,
}

action!(TypeText, "type");

impl TypeText {
    /// Puts `text` in the field with this ref or description. An empty text clears it.
    pub fn new(target: impl Into<String>, text: impl Into<String>) -> Self {
        Self { target: Target::new(target), ..Self::at_focus(text) }
    }

    /// Puts the [secret](crate::Room::set_secret) of that name in a password field.
    pub fn secret(target: impl Into<String>, name: impl Into<String>) -> Self {
        Self { content: FieldContent::secret(name), ..Self::new(target, "") }
    }

    /// Types at the focus, and replaces nothing.
    pub fn at_focus(text: impl Into<String>) -> Self {
        Self { target: Target::default(), content: FieldContent::text(text), shown: Shown::default() }
    }
}

impl Action for TypeText {
    fn plan(self) -> Result<Plan> {
        let (on, text) = (self.target.parse()?, self.content.checked("")?);
        Plan::new(self.shown.or_nothing(&on), |page| match on {
            Some(on) => Box::pin(page.type_text(on, text)),
            None => Box::pin(page.type_at_focus(text)),
        })
    }
}

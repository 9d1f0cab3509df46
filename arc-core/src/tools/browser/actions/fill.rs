use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, FieldContent, Plan, Shown, Target, action, missing_target};
use crate::error::{Error, Result};

const MAX_FIELDS: usize = 100;

/// `arc_browser_act` `fill`: sets many inputs, selects and checkboxes as one action.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Fill {
    /// A checkbox takes "true" or "false".
    fields: Vec<Field>,
    #[serde(flatten)]
    shown: Shown,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Field {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    content: FieldContent,
}

action!(Fill, "fill");

impl Fill {
    /// Pairs of a ref or a description and its text, in the order in which to fill them. A checkbox takes `"true"`
    /// or `"false"`.
    pub fn new(fields: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let fields = fields
            .into_iter()
            .map(|(on, text)| Field { target: Target::new(on), content: FieldContent::text(text) });
        Self { fields: fields.collect(), shown: Shown::default() }
    }

    /// Adds a password field, which gets the [secret](crate::Room::set_secret) of that name.
    #[must_use]
    pub fn secret(mut self, target: impl Into<String>, name: impl Into<String>) -> Self {
        self.fields.push(Field { target: Target::new(target), content: FieldContent::secret(name) });
        self
    }
}

impl Action for Fill {
    fn plan(self) -> Result<Plan> {
        if !(1..=MAX_FIELDS).contains(&self.fields.len()) {
            let problem = format!("must have 1 to {MAX_FIELDS} entries, not {}", self.fields.len());
            return Err(Error::argument("fields", problem));
        }
        let checked = |(index, Field { target, content })| {
            let prefix = format!("fields[{index}].");
            let on = target.parse_in(&prefix)?.ok_or_else(|| missing_target(&format!("{prefix}on")))?;
            Ok((on, content.checked(&prefix)?))
        };
        let fields: Vec<_> = self.fields.into_iter().enumerate().map(checked).collect::<Result<_>>()?;
        Plan::new(self.shown.or_nothing(fields.iter().map(|(on, _)| on)), |page| Box::pin(page.fill(fields)))
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, Typed, action};
use crate::error::{Error, Result};

const MAX_OPTIONS: usize = 1000;

/// `arc_browser_act` `select`: chooses options of a `<select>`, a list box or a combobox.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SelectOption {
    #[serde(flatten)]
    target: Target,
    text: Option<Typed>,
    options: Option<Vec<Typed>>,
    #[serde(flatten)]
    shown: Shown,
}

action!(SelectOption, "select");

impl SelectOption {
    /// Chooses the option that has this label or this value.
    pub fn new(target: impl Into<String>, option: impl Into<String>) -> Self {
        Self {
            target: Target::new(target),
            text: Some(Typed(option.into())),
            options: None,
            shown: Shown::default(),
        }
    }

    /// Chooses several options, in a list that takes several.
    pub fn several(target: impl Into<String>, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let options = options.into_iter().map(|option| Typed(option.into())).collect();
        Self { options: Some(options), ..Self::new(target, "") }
    }
}

impl Action for SelectOption {
    fn plan(self) -> Result<Plan> {
        let on = self.target.required()?;
        let options = match (self.text, self.options) {
            (Some(Typed(text)), Some(_)) if !text.is_empty() => {
                return Err(Error::argument("options", "cannot go with `text`"));
            }
            (_, Some(options)) if options.len() > MAX_OPTIONS => {
                return Err(Error::argument("options", format!("must have at most {MAX_OPTIONS} entries")));
            }
            (_, Some(options)) => {
                options.into_iter().map(|option| option.checked("options")).collect::<Result<_>>()?
            }
            (Some(text), None) => vec![text.checked("text")?],
            (None, None) => return Err(Error::argument("text", "or `options` is required")),
        };
        Plan::new(self.shown.or_nothing([&on]), |page| Box::pin(page.select(on, options)))
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Typed, action};
use crate::error::Result;

/// `arc_browser_act` `dialog`: answers an alert, a confirm or a prompt.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AnswerDialog {
    accept: bool,
    text: Option<Typed>,
    #[serde(flatten)]
    shown: Shown,
}

action!(AnswerDialog, "dialog");

impl AnswerDialog {
    /// Presses OK.
    pub fn accept() -> Self {
        Self { accept: true, text: None, shown: Shown::default() }
    }

    /// Presses Cancel.
    pub fn dismiss() -> Self {
        Self { accept: false, ..Self::accept() }
    }

    /// What to answer a prompt with, in place of its default.
    #[must_use]
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: Some(Typed(text.into())), ..self }
    }
}

impl Action for AnswerDialog {
    fn plan(self) -> Result<Plan> {
        let (accept, text) = (self.accept, self.text.map(|text| text.checked("text")).transpose()?);
        Plan::new(self.shown.or_tree([]), move |page| match accept {
            true => Box::pin(async move { page.accept_dialog(text.as_deref()).await }),
            false => Box::pin(page.dismiss_dialog()),
        })
    }
}

//! `arc_browser_act` as a model calls it: one flat request for all ten actions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::View;
use super::{WebPage, diagnostics, reply};
use crate::browser::{Action, Chord, Locator, Verb};
use crate::error::{Error, Result};
use crate::tools::arguments::{length_within, within};
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool};

const MAX_TEXT_CHARS: usize = 100_000;
const MAX_FIELDS: usize = 100;
const MAX_SCROLL: f64 = 1e9;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Act {
    pub action: Kind,
    #[serde(rename = "ref")]
    pub target: Option<String>,
    pub text: Option<String>,
    /// Enter, Escape, ArrowDown, Shift+Tab…
    pub key: Option<String>,
    pub dx: Option<f64>,
    pub dy: Option<f64>,
    /// 0.2 to 5.
    pub seconds: Option<f64>,
    pub accept: Option<bool>,
    /// A checkbox takes "true" or "false".
    pub fields: Option<Vec<Field>>,
    /// Also return the tree after type, press, scroll, select, fill.
    pub snapshot: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Click,
    Hover,
    Type,
    Select,
    Fill,
    Press,
    Scroll,
    Back,
    Wait,
    Dialog,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Field {
    #[serde(rename = "ref")]
    pub target: String,
    pub text: String,
}

impl Tool for Act {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_act",
        "Act on the page and wait for the result: click(ref), hover(ref), type(ref, text) \
                      replaces a field's content, select(ref, text), fill(fields) sets many at once, \
                      press(key), scroll(dx?, dy?, ref?), back, wait(seconds?, text? to await), \
                      dialog(accept, text?). Every action ends all refs: use only those of the newest tree.",
    )
    .needs(Needs::FullAccess)
    .effect(Effect::Unbounded);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let always =
            matches!(self.action, Kind::Click | Kind::Hover | Kind::Back | Kind::Wait | Kind::Dialog);
        let wants_tree = always || self.snapshot == Some(true);
        let action = self.checked()?;
        let mut tab = call.room.sessions.page(&call.caller.name).await?;
        call.progress("waiting for the page");
        let outcome = tab.act(action).await.map_err(|error| diagnostics::with_server_log(&call, error))?;
        let view = if wants_tree || outcome.navigated { View::Tree } else { View::None };
        reply::compose(&call, &mut tab, outcome, view).await
    }
}

impl Act {
    pub(super) fn of(action: Kind) -> Self {
        Self {
            action,
            target: None,
            text: None,
            key: None,
            dx: None,
            dy: None,
            seconds: None,
            accept: None,
            fields: None,
            snapshot: None,
        }
    }

    fn checked(self) -> Result<Action> {
        self.refuse_strays()?;
        let Self { action, target, text, key, dx, dy, seconds, accept, fields, .. } = self;
        let target = target
            .filter(|given| !given.is_empty())
            .map(|given| Locator::parse("ref", &given))
            .transpose()?;
        length_within("text", text.as_deref().unwrap_or_default(), 0..=MAX_TEXT_CHARS)?;
        let distance =
            |name, by: Option<f64>| by.map(|by| within(name, by, -MAX_SCROLL..=MAX_SCROLL)).transpose();
        Ok(match action {
            Kind::Click => Action::Click(action.needs("ref", target)?),
            Kind::Hover => Action::Hover(action.needs("ref", target)?),
            Kind::Type | Kind::Select => Action::Enter {
                verb: if action == Kind::Type { Verb::Type } else { Verb::Select },
                fields: vec![(action.needs("ref", target)?, action.needs("text", text)?)],
            },
            Kind::Fill => {
                Action::Enter { verb: Verb::Fill, fields: checked_fields(action.needs("fields", fields)?)? }
            }
            Kind::Press => Action::Press(Chord::parse(&action.needs("key", key)?)?),
            Kind::Scroll => Action::Scroll { target, dx: distance("dx", dx)?, dy: distance("dy", dy)? },
            Kind::Back => Action::Back,
            Kind::Wait => {
                let seconds = seconds.unwrap_or(if text.is_some() { 5.0 } else { 1.0 });
                Action::Wait {
                    limit: Duration::from_secs_f64(within("seconds", seconds, 0.2..=5.0)?),
                    text: text.map(|text| reply::sought("text", text)).transpose()?,
                }
            }
            Kind::Dialog => Action::Dialog { accept: action.needs("accept", accept)?, text },
        })
    }

    /// To ignore a target would be to act on something else than was meant: a key goes to the focus.
    fn refuse_strays(&self) -> Result<()> {
        let given = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        match self.action {
            Kind::Press if given(&self.target) => Err(Error::argument("ref", "does not go with press")
                .with_hint("a key goes to the focused element: click it or type into it first")),
            Kind::Click if given(&self.text) && !given(&self.target) => {
                Err(Error::argument("ref", "is required")
                    .with_hint("get the ref for a text with `arc_browser_snapshot` and `find`"))
            }
            _ => Ok(()),
        }
    }
}

fn checked_fields(fields: Vec<Field>) -> Result<Vec<(Locator, String)>> {
    if !(1..=MAX_FIELDS).contains(&fields.len()) {
        return Err(Error::argument(
            "fields",
            format!("must have 1 to {MAX_FIELDS} entries, not {}", fields.len()),
        ));
    }
    let checked = |(index, Field { target, text })| {
        length_within(&format!("fields[{index}].text"), &text, 0..=MAX_TEXT_CHARS)?;
        Ok((Locator::parse(&format!("fields[{index}].ref"), &target)?, text))
    };
    fields.into_iter().enumerate().map(checked).collect()
}

impl Kind {
    fn needs<T>(self, argument: &str, value: Option<T>) -> Result<T> {
        let hint = match self {
            Self::Type | Self::Select => "type and select take ref and text",
            Self::Fill => r#"fill takes fields such as [{"ref": "@e3", "text": "Ada"}]"#,
            Self::Press => "press takes a key such as Enter or Shift+Tab",
            Self::Dialog => "dialog takes accept, true or false, and a prompt's text",
            _ => "take a ref such as @e3 from the newest snapshot",
        };
        value.ok_or_else(|| Error::argument(argument, "is required").with_hint(hint))
    }
}

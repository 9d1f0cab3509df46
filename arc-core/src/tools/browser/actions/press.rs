use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Action, Plan, Shown, Target, action};
use crate::browser::Chord;
use crate::error::{Error, Remedy, Result};
use crate::tools::arguments::within;
use crate::tools::setters;

/// `arc_browser_act` `press`: sends a key or a chord to the focused element.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PressKey {
    /// Enter, ArrowDown, Shift+Tab…
    key: String,
    #[schemars(range(min = 1, max = 100))]
    count: Option<u8>,
    /// It is read only to be refused: to ignore it would be to act on something else than was meant.
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    shown: Shown,
}

action!(PressKey, "press");

impl PressKey {
    /// Presses a key such as `Enter` or `a`, or a chord such as `Shift+Tab`.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into(), count: None, target: Target::default(), shown: Shown::default() }
    }

    setters! {
        /// How many times, from 1 to 100.
        count: u8,
    }
}

impl Action for PressKey {
    fn plan(self) -> Result<Plan> {
        if self.target.parse()?.is_some() {
            return Err(Error::argument("on", "and `ref` do not go with press").with_remedy(Remedy::advice(
                "a key goes to the focused element: click it or type into it first",
            )));
        }
        let (chord, count) = (self.key.parse::<Chord>()?, within("count", self.count.unwrap_or(1), 1..=100)?);
        Plan::new(self.shown.or_nothing([]), move |page| Box::pin(page.press_times(chord, count.into())))
    }
}

//! `arc_browser_act`. Each action is a request in a file of its own, and one entry in the list below.

mod back;
mod click;
mod common;
mod dialog;
mod drag;
mod expect;
mod fill;
mod forward;
mod hover;
mod press;
mod reload;
mod scroll;
mod select;
mod type_text;
mod wait;

pub(super) use common::{Action, Plan, Target};
use serde_json::Value;

use crate::error::Result;
use crate::tools::entry::{Entry, read};

/// An action's entry in the registry, and how to plan it from its checked arguments.
pub(super) type Planner = (Entry, fn(Value) -> Result<Plan>);

macro_rules! actions {
    ($($module:ident::$name:ident),* $(,)?) => {
        $(pub use $module::$name;)*

        pub(in crate::tools) const ACTIONS: &[Entry] = &[$(Entry::of::<$name>()),*];
        pub(super) const PLANNERS: &[Planner] = &[$((Entry::of::<$name>(), |given| read::<$name>(given)?.plan())),*];
        $(super::step::step_from!($name);)*
    };
}

actions![
    click::Click,
    hover::Hover,
    drag::Drag,
    type_text::TypeText,
    select::SelectOption,
    fill::Fill,
    press::PressKey,
    scroll::Scroll,
    back::GoBack,
    forward::GoForward,
    reload::Reload,
    wait::Wait,
    dialog::AnswerDialog,
    expect::Expect,
];

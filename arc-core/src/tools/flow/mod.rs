//! `arc_flow`: one tool for a model, and a typed request for each of its actions.

mod attempt;
mod passwords;
mod read;
mod run;
mod runner;
mod save;
mod spec;
mod steps;
mod targets;
mod wording;

pub use read::{FlowList, GetFlow, ListFlows};
pub use run::{RunFlow, Runs};
pub use save::SaveFlow;

use super::entry::Entry;

pub(super) const ENTRIES: &[Entry] =
    &[Entry::of::<SaveFlow>(), Entry::of::<RunFlow>(), Entry::of::<GetFlow>(), Entry::of::<ListFlows>()];

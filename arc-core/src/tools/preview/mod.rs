//! `arc_preview_target`: one tool for a model, and a typed request for each of its actions.

mod checks;
mod errors;
mod excerpt;
mod logs;
mod register;
mod restart;
mod spec;
mod status;
mod stop;
mod wording;

pub use logs::{LogLines, ReadTargetLogs};
pub use register::RegisterTarget;
pub use restart::RestartTarget;
pub use status::{ListTargets, TargetList};
pub use stop::{StopTarget, StoppedTarget};

use super::entry::Entry;
pub use crate::room::previews::{Target, TargetState};

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<RegisterTarget>(),
    Entry::of::<ListTargets>(),
    Entry::of::<ReadTargetLogs>(),
    Entry::of::<StopTarget>(),
    Entry::of::<RestartTarget>(),
];

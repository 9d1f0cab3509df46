//! The browser tools.

mod actions;
mod changes;
mod close;
mod content;
mod diagnostics;
mod failure;
mod fold;
mod head;
mod inspect;
pub(super) mod journal;
mod open;
pub(super) mod replay;
mod reply;
mod screenshot;
mod set;
mod snapshot;
mod step;
mod steps;
mod tree;
mod view;

pub use actions::*;
pub use close::{CloseBrowser, ClosedBrowser};
pub use inspect::*;
pub use open::OpenPage;
pub use reply::WebPage;
pub use screenshot::Screenshot;
pub use set::SetConditions;
pub use snapshot::Snapshot;
pub use step::Step;
pub use steps::Steps;
pub use view::View;

use super::entry::Entry;
pub use crate::browser::{Button, ConsoleEntry, ConsoleMessage, Dialog, EarlierPage, FailedRequest, Request};
pub use crate::flow::ServerLog;

/// The tools that are listed after `arc_browser_act`.
pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<Steps>(),
    Entry::of::<Snapshot>(),
    Entry::of::<Screenshot>(),
    Entry::of::<SetConditions>(),
    Entry::of::<CloseBrowser>(),
];

//! The browser tools.

mod act;
mod actions;
mod changes;
mod close;
mod content;
mod diagnostics;
mod fold;
mod open;
mod reply;
mod screenshot;
mod snapshot;
mod tree;
mod view;

pub use actions::{AnswerDialog, Click, Fill, GoBack, Hover, PressKey, Scroll, SelectOption, TypeText, Wait};
pub use close::{CloseBrowser, ClosedBrowser};
pub use diagnostics::ServerLog;
pub use open::OpenPage;
pub use reply::WebPage;
pub use screenshot::Screenshot;
pub use snapshot::Snapshot;
pub use view::View;

use super::registry::Entry;
pub use crate::browser::{ConsoleMessage, Dialog, FailedRequest};

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<OpenPage>(),
    Entry::of::<act::Act>(),
    Entry::of::<Snapshot>(),
    Entry::of::<Screenshot>(),
    Entry::of::<CloseBrowser>(),
];

//! The evidence tools.

mod artifact;
mod compare;
mod encoding;
mod saving;
mod text_file;
mod ui_command;
mod wording;

pub use artifact::{Artifacts, GetArtifact, ListArtifacts, PutArtifact};
pub use compare::CompareArtifacts;
#[cfg(feature = "browser")]
pub(crate) use saving::{Evidence, replay, save};
pub(crate) use text_file::read_text_file;
pub use ui_command::{Delivery, UiCommand};
#[cfg(feature = "browser")]
pub(crate) use wording::saved_line;

use super::entry::Entry;
pub use crate::store::{CapturedPage, Receipt};

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<artifact::PutEncoded>(),
    Entry::of::<GetArtifact>(),
    Entry::of::<ListArtifacts>(),
    Entry::of::<CompareArtifacts>(),
    Entry::of::<UiCommand>(),
];
pub use crate::conditions::{ColorScheme, Conditions, Mock, Viewport};

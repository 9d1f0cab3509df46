//! The evidence tools.

mod artifact;
mod encoding;
mod given;
mod saving;
mod wording;

pub use artifact::{Artifacts, GetArtifact, ListArtifacts, PutArtifact};
#[cfg(feature = "browser")]
pub(crate) use saving::{Evidence, replay, save};

use super::catalog::Entry;
pub use crate::store::{CapturedPage, Problem, ProblemKind, Receipt, Verification};

pub(super) const ENTRIES: &[Entry] = &[Entry::of::<artifact::ArtifactCall>()];

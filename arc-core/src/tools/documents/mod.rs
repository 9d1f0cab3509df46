//! The tools that read and search the work folder.

mod read_file;

pub use read_file::{FileLines, ReadFile};

use super::catalog::Entry;

pub(super) const ENTRIES: &[Entry] = &[Entry::of::<ReadFile>()];

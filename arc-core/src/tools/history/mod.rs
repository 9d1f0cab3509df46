//! The history tools.

use super::catalog::Entry;

pub(super) const ENTRIES: &[Entry] = &[];

//! Overlay file systems, of which macOS has none.

use std::path::Path;

/// Whether the path is in one.
pub(crate) fn holds(_: &Path) -> bool {
    false
}

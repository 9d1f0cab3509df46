//! Opening a folder many levels down in one call.

use cap_std::fs::Dir;

/// Always `None`, so the caller goes a level at a time.
pub(crate) fn open(_: &Dir, _: &str) -> Option<Dir> {
    None
}

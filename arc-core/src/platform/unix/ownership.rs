//! Whose a file is.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Whether the path exists and belongs to a user other than this process's.
pub(crate) fn is_foreign(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.uid() != rustix::process::geteuid().as_raw())
}

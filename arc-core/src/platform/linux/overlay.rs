//! Overlay file systems, as containers use. A folder in one is born anew at the first write inside it.

use std::path::Path;

const OVERLAYFS_SUPER_MAGIC: rustix::fs::FsWord = 0x794c_7630;

/// Whether the path is in one.
pub(crate) fn holds(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|found| found.f_type == OVERLAYFS_SUPER_MAGIC)
}

//! What this process's user may do.

use std::path::Path;

use rustix::fs::Access;

pub(crate) fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Whether this is a file that the user can run.
pub(crate) fn may_execute(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

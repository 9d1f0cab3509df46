//! Opening a folder many levels down in one call.

use cap_std::fs::Dir;
use rustix::fs::{Mode, OFlags, ResolveFlags};

/// The folder at a relative path with no link in it. On any failure, such as a kernel without
/// `openat2`, the caller goes a level at a time, which also finds the reason.
pub(crate) fn open(from: &Dir, path: &str) -> Option<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let resolve = ResolveFlags::NO_SYMLINKS | ResolveFlags::BENEATH;
    let handle = rustix::fs::openat2(from, path, flags, Mode::empty(), resolve).ok()?;
    Some(Dir::from_std_file(handle.into()))
}

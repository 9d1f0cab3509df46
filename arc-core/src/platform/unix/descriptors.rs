//! Waiting on descriptors, and the parts of files that `std` keeps behind Unix's traits.

use std::ffi::OsStr;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};

/// Waits until one of them can be read or is closed, or the time is up. Says which are.
pub(crate) fn wait(descriptors: &[BorrowedFd<'_>], limit: Option<Duration>) -> Vec<bool> {
    let mut polled: Vec<_> = descriptors.iter().map(|each| PollFd::new(each, PollFlags::IN)).collect();
    // After a signal none is ready, and the caller comes again.
    _ = rustix::event::poll(&mut polled, limit.and_then(|limit| Timespec::try_from(limit).ok()).as_ref());
    polled.iter().map(|each| !each.revents().is_empty()).collect()
}

/// How many this process may have open.
pub(crate) fn limit() -> u64 {
    rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Gives a copy its original's permissions, and lets its owner read and write it.
pub(crate) fn copy_permissions(original: &std::fs::Metadata, copy: &std::fs::File) -> io::Result<()> {
    copy.set_permissions(PermissionsExt::from_mode((original.permissions().mode() & 0o777) | 0o600))
}

pub(crate) fn path_of(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}

//! Learning from the kernel what has changed.

use crate::platform::folder_event::{FolderEvent, WatchId};

/// macOS reports changes some time after they happen, which is too late.
#[derive(Debug)]
pub(crate) enum Watcher {}

impl Watcher {
    pub(crate) fn new() -> Option<Self> {
        None
    }

    pub(crate) fn add(&self, _: &cap_std::fs::Dir) -> Option<WatchId> {
        match *self {}
    }

    pub(crate) fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        match *self {}
    }

    pub(crate) fn remove(&self, _: WatchId) {
        match *self {}
    }

    pub(crate) fn drain(&self, _: impl FnMut(FolderEvent)) {
        match *self {}
    }
}

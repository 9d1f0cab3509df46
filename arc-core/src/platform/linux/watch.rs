//! Learning from the kernel what has changed.
//!
//! inotify queues an event before the writer's own call returns. So the queue is drained at the
//! start of each call, on the caller's thread: a thread that watched it would race with the call.

use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};

use cap_std::fs::Dir;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::platform::folder_event::{FolderEvent, WatchId};

/// A writer that never pauses must not keep a call draining for ever.
const MAX_EVENTS: usize = 100_000;

/// File systems that change only through this kernel. A network or FUSE mount accepts a watch,
/// and then says nothing of what others write.
const LOCAL: [u32; 12] = [
    0xef53,      // ext2, ext3, ext4
    0x5846_5342, // XFS
    0x9123_683e, // Btrfs
    0x0102_1994, // tmpfs
    0x8584_58f6, // ramfs
    0x794c_7630, // overlayfs
    0xf2f5_2010, // F2FS
    0x2fc1_2fc1, // ZFS
    0xca45_1a4e, // bcachefs
    0x4d44,      // FAT
    0x2011_bab0, // exFAT
    0x7366_746e, // NTFS3
];

#[derive(Debug)]
pub(crate) struct Watcher(OwnedFd);

impl Watcher {
    pub(crate) fn new() -> Option<Self> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok().map(Self)
    }

    /// Watches exactly the folder that is open, whatever its path leads to by now.
    pub(crate) fn add(&self, dir: &Dir) -> Option<WatchId> {
        rustix::fs::fstatfs(dir).ok().filter(|mount| LOCAL.contains(&(mount.f_type as u32)))?;
        let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::EXCL_UNLINK;
        let writes = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
        let itself = WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
        let path = format!("/proc/thread-self/fd/{}", dir.as_raw_fd());
        inotify::add_watch(&self.0, path, entries | writes | itself).ok()
    }

    /// Can be read when an event is queued.
    pub(crate) fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        std::os::fd::AsFd::as_fd(&self.0)
    }

    pub(crate) fn remove(&self, watch: WatchId) {
        // The kernel has removed it already if the folder was deleted.
        let _ = inotify::remove_watch(&self.0, watch);
    }

    /// Reports what is queued, without waiting.
    pub(crate) fn drain(&self, mut report: impl FnMut(FolderEvent)) {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.0, &mut buffer);
        for _ in 0..MAX_EVENTS {
            match reader.next() {
                Ok(event) => report(change(&event)),
                Err(Errno::AGAIN) => return,
                Err(Errno::INTR) => {}
                Err(_) => break,
            }
        }
        report(FolderEvent::Overflow);
    }
}

fn change<'a>(event: &'a inotify::Event) -> FolderEvent<'a> {
    let replacements = ReadFlags::CREATE | ReadFlags::DELETE | ReadFlags::MOVED_FROM | ReadFlags::MOVED_TO;
    let (folder, flags) = (event.wd(), event.events());
    match event.file_name().and_then(|name| name.to_str().ok()) {
        _ if flags.contains(ReadFlags::QUEUE_OVERFLOW) => FolderEvent::Overflow,
        Some(name) => FolderEvent::Entry {
            folder,
            name,
            is_folder: flags.contains(ReadFlags::ISDIR),
            is_replaced: flags.intersects(replacements),
        },
        None => FolderEvent::Folder(folder),
    }
}

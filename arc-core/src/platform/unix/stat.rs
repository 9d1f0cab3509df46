//! Opening a folder through no link, and reading what `stat` and `errno` say.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, Metadata, MetadataExt};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

/// A file's device and inode.
pub(crate) type FileId = (u64, u64);

/// What `stat` says of a file. The time of its last change cannot be set back, as its `mtime` can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stat {
    pub id: FileId,
    pub bytes: u64,
    pub has_hard_links: bool,
    /// Seconds and nanoseconds since 1970.
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}

impl Stat {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        Self {
            id: (metadata.dev(), metadata.ino()),
            bytes: metadata.len(),
            has_hard_links: metadata.nlink() > 1,
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// Fails if the last component is a link.
pub(crate) fn open_folder(folder: &Path) -> io::Result<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(Dir::from_std_file(rustix::fs::open(folder, flags, Mode::empty())?.into()))
}

/// Whether the error says that nothing is at the path.
pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG))
}

/// Whether it is what opening gives for a link that may not be followed, or for a socket.
pub(crate) fn is_link_or_socket(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::LOOP | Errno::NXIO))
}

/// The error's number, which unlike the error can be copied and compared.
pub(crate) fn error_number(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(Errno::IO.raw_os_error())
}

//! Writes into a command's copy of the work folder.
//!
//! The command may have put anything there, and may change it at any moment. So no link is followed, nothing but
//! a regular file is written to, and no folder of the command's is walked.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

use crate::platform::descriptors::copy_permissions;
use crate::platform::namespaces::open_beneath;
use crate::seal::protocol::COPY;

/// Where an entry is made before it is moved into the copy. The command cannot see it.
const INCOMING: &str = "incoming";

#[derive(Debug)]
pub(super) struct Destination {
    store: Dir,
    root: Dir,
    /// How many obstacles have been moved out of the way.
    discarded: u64,
}

impl Destination {
    pub(super) fn new(store: Dir) -> io::Result<Self> {
        Ok(Self { root: store.open_dir_nofollow(COPY)?, store, discarded: 0 })
    }

    /// The folder at this path of the copy, if it is still one.
    pub(super) fn find(&self, path: &Path) -> Option<Dir> {
        open_beneath(&self.root, path).ok()
    }

    /// The same, made in place of whatever else is on the way.
    pub(super) fn folder(&self, path: &Path) -> io::Result<Dir> {
        if let Some(folder) = self.find(path) {
            return Ok(folder);
        }
        path.iter().try_fold(self.root.try_clone()?, |parent, name| {
            parent.open_dir_nofollow(name).or_else(|_| {
                _ = parent.remove_file(name);
                parent.create_dir(name)?;
                parent.open_dir_nofollow(name)
            })
        })
    }

    /// Copies a regular file. `in_place` keeps the inode, as the operator's own write did, for watchers that rely on it.
    pub(super) fn put_file(
        &mut self,
        mut source: File,
        folder: &Dir,
        name: &OsStr,
        in_place: bool,
    ) -> io::Result<()> {
        let original = source.metadata()?;
        let mut options = OpenOptions::new();
        options.write(true).follow(FollowSymlinks::No).nonblock(true);
        let existing = in_place.then(|| folder.open_with(name, &options).ok()).flatten();
        if let Some(existing) = existing.filter(|file| file.metadata().is_ok_and(|found| found.is_file())) {
            // Cutting it first would show a watcher an empty file.
            let mut copy = existing.into_std();
            let length = io::copy(&mut source, &mut copy)?;
            copy.set_len(length)?;
            return copy_permissions(&original, &copy);
        }
        let mut copy = self.store.open_with(INCOMING, options.create_new(true))?.into_std();
        let written = io::copy(&mut source, &mut copy)
            .and_then(|_| copy_permissions(&original, &copy))
            .and_then(|()| copy.set_modified(original.modified()?));
        // A file that is open for writing cannot be run.
        drop(copy);
        self.move_in(written, folder, name)
    }

    pub(super) fn put_link(&mut self, target: &Path, folder: &Dir, name: &OsStr) -> io::Result<()> {
        let made = self.store.symlink_contents(target, INCOMING);
        self.move_in(made, folder, name)
    }

    fn move_in(&mut self, made: io::Result<()>, folder: &Dir, name: &OsStr) -> io::Result<()> {
        let moved = made.and_then(|()| match self.store.rename(INCOMING, folder, name) {
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => {
                self.discarded += 1;
                folder.rename(name, &self.store, format!("discarded-{}", self.discarded))?;
                self.store.rename(INCOMING, folder, name)
            }
            outcome => outcome,
        });
        moved.inspect_err(|_| _ = self.store.remove_file(INCOMING))
    }
}

/// Opens a file of the real folder, unless it has just become a link or anything else.
pub(super) fn open_source(folder: &Dir, name: &OsStr) -> Option<File> {
    let file = folder
        .open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))
        .ok()?;
    file.metadata().ok()?.is_file().then(|| file.into_std())
}

//! Reaching files one component at a time, through no link.
//!
//! Each step is relative to the handle of the step before, so a link that is swapped in during a
//! call is met as a link, and is never followed.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, FileType, OpenOptions};

use super::error::Fault;
use super::paths::{join, split};
use crate::platform::descend;
use crate::platform::stat::{self, FileId, Stat};
use crate::text::{self, Decoded, MAX_DOCUMENT_BYTES};

/// The coarsest file times, FAT's, move in steps of two seconds.
const CLOCK_STEP_SECONDS: i64 = 3;

/// The work folder, held for one call only, since another folder may take its place.
#[derive(Debug)]
pub(super) struct Root {
    dir: Dir,
    pub id: FileId,
}

impl Root {
    pub(super) fn open(folder: &Path) -> Result<Self, Fault> {
        let dir = stat::open_folder(folder).map_err(|error| match error.into() {
            Fault::Missing | Fault::NotRegular => Fault::FolderGone,
            other => other,
        })?;
        Ok(Self { id: Stat::of(&dir.dir_metadata()?).id, dir })
    }
}

/// What a name in a folder is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryType {
    File,
    Folder,
    Link,
    /// A FIFO, a socket or a device.
    Special,
    Missing,
}

impl EntryType {
    pub(super) fn of(file_type: FileType) -> Self {
        match file_type {
            found if found.is_file() => Self::File,
            found if found.is_dir() => Self::Folder,
            found if found.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }

    pub(super) fn at(dir: &Dir, name: impl AsRef<Path>) -> Result<Self, Fault> {
        match dir.symlink_metadata(name).map_err(Fault::from) {
            Ok(metadata) => Ok(Self::of(metadata.file_type())),
            Err(Fault::Missing) => Ok(Self::Missing),
            Err(fault) => Err(fault),
        }
    }
}

/// Whether a write from now on is sure to change what `stat` says.
pub(super) fn is_settled(stat: &Stat) -> bool {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |now| now.as_secs() as i64);
    stat.changed.0 < now - CLOCK_STEP_SECONDS && stat.modified.0.abs_diff(now) > CLOCK_STEP_SECONDS as u64
}

/// A regular file, open for reading.
#[derive(Debug)]
pub(super) struct Opened {
    file: File,
    pub stat: Stat,
}

impl Opened {
    pub(super) fn at(dir: &Dir, name: &str) -> Result<Self, Fault> {
        // Without `nonblock`, opening a FIFO waits for a writer.
        let file =
            dir.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(Fault::NotRegular);
        }
        Ok(Self { file: file.into_std(), stat: Stat::of(&metadata) })
    }

    pub(super) fn decode(self) -> Result<Decoded, Fault> {
        text::decode(self.bytes(MAX_DOCUMENT_BYTES)?).ok_or(Fault::Binary)
    }

    pub(super) fn bytes(self, limit: u64) -> Result<Vec<u8>, Fault> {
        if self.stat.bytes > limit {
            return Err(Fault::TooLarge);
        }
        // Asking for a byte too many shows where the file ends, and spares a second read.
        let mut bytes = vec![0; self.stat.bytes as usize + 1];
        // An error is met again below.
        let length = (&self.file).read(&mut bytes).unwrap_or(0);
        bytes.truncate(length);
        if length == 0 || length as u64 != self.stat.bytes {
            self.file.take(limit + 1 - length as u64).read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > limit {
            return Err(Fault::TooLarge);
        }
        Ok(bytes)
    }
}

/// Opens relative paths. It keeps the last folder, since paths mostly come in order.
#[derive(Debug)]
pub(super) struct Opener<'a> {
    root: &'a Dir,
    last: Option<(String, Dir)>,
}

impl<'a> Opener<'a> {
    pub(super) fn new(root: &'a Root) -> Self {
        Self { root: &root.dir, last: None }
    }

    pub(super) fn folder(&mut self, path: &str) -> Result<&Dir, Fault> {
        if self.last.as_ref().is_none_or(|(last, _)| last != path) {
            let nearer = |(last, dir): (String, Dir)| Some((path.strip_prefix(&join(&last, ""))?, Some(dir)));
            let (rest, mut dir) = self.last.take().and_then(nearer).unwrap_or((path, None));
            let start = dir.as_ref().unwrap_or(self.root);
            if let Some(deep) = rest.contains('/').then(|| descend::open(start, rest)).flatten() {
                dir = Some(deep);
            } else {
                for name in rest.split_terminator('/') {
                    dir = Some(dir.as_ref().unwrap_or(self.root).open_dir_nofollow(name)?);
                }
            }
            self.last = dir.map(|dir| (path.to_owned(), dir));
        }
        Ok(self.last.as_ref().map_or(self.root, |(_, dir)| dir))
    }

    pub(super) fn open(&mut self, path: &str) -> Result<Opened, Fault> {
        let (folder, name) = split(path);
        Opened::at(self.folder(folder)?, name)
    }

    pub(super) fn stat(&mut self, path: &str) -> Result<Stat, Fault> {
        let (folder, name) = split(path);
        Ok(Stat::of(&self.folder(folder)?.symlink_metadata(name)?))
    }

    /// The path as the disk spells it, as far as it exists, and what it leads to. A link on the
    /// way makes the whole path a link, whatever lies behind it.
    pub(super) fn locate(&mut self, path: &str) -> Result<(String, EntryType), Fault> {
        let (mut spelled, mut kind) = (String::new(), EntryType::Folder);
        for name in path.split_terminator('/') {
            let (name, next) = match kind {
                EntryType::Folder => find(self.folder(&spelled)?, name)?,
                EntryType::Link => (name.to_owned(), EntryType::Link),
                EntryType::File | EntryType::Special | EntryType::Missing => {
                    (name.to_owned(), EntryType::Missing)
                }
            };
            (spelled, kind) = (join(&spelled, &name), next);
        }
        Ok((spelled, kind))
    }
}

/// The entry of that name, or else one whose name differs only in its normal form.
fn find(dir: &Dir, name: &str) -> Result<(String, EntryType), Fault> {
    let kind = EntryType::at(dir, name)?;
    if kind == EntryType::Missing && !name.is_ascii() {
        let wanted = text::nfc(name);
        let mut names = dir.entries()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        if let Some(other) = names.find(|other| text::nfc(other) == wanted) {
            return EntryType::at(dir, &other).map(|kind| (other, kind));
        }
    }
    Ok((name.to_owned(), kind))
}

//! Listing the files of a work folder that Git does not ignore, of every kind and whatever the room denies.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::cancel::Cancel;
use crate::error::Result;
use crate::platform::files;
use crate::platform::stat::Stat;
use crate::workspace::parallel;

const MAX_READ_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Plain,
    Executable,
    Link,
}

#[derive(Debug)]
pub(super) struct File {
    /// From the work folder.
    pub path: Vec<u8>,
    pub kind: FileKind,
    pub stat: Stat,
}

impl File {
    /// `None` for what Git cannot hold, such as a socket.
    fn new(path: Vec<u8>, metadata: Metadata) -> Option<Self> {
        let kind = match metadata.file_type() {
            kind if kind.is_symlink() => FileKind::Link,
            kind if !kind.is_file() => return None,
            _ if files::is_executable(&metadata) => FileKind::Executable,
            _ => FileKind::Plain,
        };
        Some(Self { path, kind, stat: Stat::of(&cap_std::fs::Metadata::from_just_metadata(metadata)) })
    }

    /// Its content as Git has it, which for a link is where that leads.
    pub(super) fn open(&self, folder: &Path) -> io::Result<Box<dyn Read>> {
        let path = folder.join(files::path_from_bytes(self.path.clone()));
        Ok(match (self.kind, self.stat.bytes) {
            (FileKind::Link, _) => {
                Box::new(io::Cursor::new(path.read_link()?.into_os_string().into_encoded_bytes()))
            }
            // It may be a host's lock, which opening and closing it would drop.
            (_, 0) => Box::new(io::empty()),
            (_, bytes) if bytes > MAX_READ_BYTES => return Err(io::ErrorKind::FileTooLarge.into()),
            (_, bytes) => Box::new(files::open_without_waiting(&path)?.take(bytes)),
        })
    }
}

/// The files in byte order, without Arc's own `state`. No pattern applies to a file in one of the
/// `tracked` lists, which are in byte order too.
pub(super) fn list(
    folder: &Path,
    state: &[PathBuf],
    tracked: &[&[Vec<u8>]],
    cancel: &Cancel,
) -> Result<Vec<File>> {
    let in_repository = folder.ancestors().any(|above| above.join(".git").exists());
    let mut found = walk(folder, state, in_repository, cancel)?;
    // A repository of dotfiles ignores all that is below it, and no edit would ever count.
    if found.is_empty() && in_repository && !folder.join(".git").exists() {
        found = walk(folder, state, false, cancel)?;
    }
    found.sort_unstable_by(|a, b| a.path.cmp(&b.path));

    let mut missed = BTreeSet::new();
    for paths in tracked {
        let mut walked = found.iter().map(|file| &file.path).peekable();
        missed.extend(paths.iter().filter(|path| {
            while walked.next_if(|other| other < path).is_some() {}
            walked.peek() != Some(path)
        }));
    }
    let look = |path: &Vec<u8>| {
        File::new(path.clone(), folder.join(files::path_from_bytes(path.clone())).symlink_metadata().ok()?)
    };
    let ignored: Vec<_> = missed.into_iter().filter_map(look).collect();
    if !ignored.is_empty() {
        found.extend(ignored);
        found.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(found)
}

/// As in Git, a folder that cannot be read has no files.
fn walk(folder: &Path, state: &[PathBuf], in_repository: bool, cancel: &Cancel) -> Result<Vec<File>> {
    let mut builder = WalkBuilder::new(folder);
    builder.hidden(false).ignore(false).parents(in_repository).require_git(in_repository).current_dir(folder);
    let state = state.to_vec();
    let is_state =
        move |entry: &DirEntry| state.iter().any(|own| own.as_os_str() == entry.path().as_os_str());
    builder.filter_entry(move |entry| entry.file_name() != ".git" && !is_state(entry));

    let start = folder.join("").as_os_str().len();
    let (sender, receiver) = mpsc::channel();
    builder.threads(parallel::threads()).build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            let Ok(entry) = entry else { return WalkState::Continue };
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                return if cancel.check().is_ok() { WalkState::Continue } else { WalkState::Quit };
            }
            let path = entry.path().as_os_str().as_encoded_bytes().get(start..).unwrap_or_default();
            _ = sender.send(entry.metadata().ok().and_then(|metadata| File::new(path.to_vec(), metadata)));
            WalkState::Continue
        })
    });
    cancel.check().map(|()| receiver.try_iter().flatten().collect())
}

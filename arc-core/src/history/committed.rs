//! All the files of a commit, in scope or not, to compare a work folder with. They are never shown.

use std::io::{self, Read};

use gix::ObjectId;

use super::entries::{Entries, EntryKind};
use super::error::Result;
use super::id::CommitId;
use super::repository::Repository;

/// A few small objects can describe a tree of any size.
const MAX_ENTRIES: usize = 2_000_000;
const MAX_PATH_BYTES: usize = 4096;

/// What a commit has in the work folder.
#[derive(Debug, Default)]
pub(crate) struct CommittedFiles {
    /// Of files and links, in byte order.
    pub paths: Vec<Vec<u8>>,
    /// Whether it also has a submodule, or more than was listed.
    pub is_partial: bool,
    blobs: Vec<ObjectId>,
}

impl Repository {
    pub(crate) fn committed_files(&self, commit: CommitId) -> Result<CommittedFiles> {
        let reader = &mut *self.reader.lock();
        let root = reader.node(commit)?.tree;
        let top = reader.locate(root, "")?.filter(|top| top.kind == EntryKind::Folder);
        let mut folders = Vec::from_iter(top.map(|top| (Vec::new(), top.id)));
        let (mut files, mut seen, mut is_partial) = (Vec::new(), 0, false);
        while let Some((prefix, id)) = folders.pop() {
            reader.cancel.check()?;
            let tree = reader.tree(id)?;
            let mut entries = Entries::of(&tree, id);
            while let Some(entry) = entries.next()? {
                seen += 1;
                // Git checks out none of these, and they could lead out of the folder.
                let is_odd = matches!(entry.name, b"" | b"." | b"..") || entry.name.contains(&b'/');
                match entry.kind {
                    _ if is_odd || seen > MAX_ENTRIES || prefix.len() > MAX_PATH_BYTES => is_partial = true,
                    EntryKind::Folder => folders.push(([&prefix, entry.name, b"/"].concat(), entry.id())),
                    EntryKind::File { .. } | EntryKind::Link => {
                        files.push(([&prefix, entry.name].concat(), entry.id()))
                    }
                    EntryKind::Submodule => is_partial = true,
                }
            }
            if seen > MAX_ENTRIES {
                break;
            }
        }
        files.sort_unstable();
        let (paths, blobs) = files.into_iter().unzip();
        Ok(CommittedFiles { paths, is_partial, blobs })
    }
}

impl CommittedFiles {
    /// Whether the file at this index of `paths` was committed with exactly this content.
    pub(crate) fn has_content(&self, index: usize, bytes: u64, mut content: impl Read) -> io::Result<bool> {
        let blob = self.blobs[index];
        let (mut hasher, mut buffer) = (gix::hash::hasher(blob.kind()), [0; 16 << 10]);
        hasher.update(format!("blob {bytes}\0").as_bytes());
        while let read @ 1.. = content.read(&mut buffer)? {
            hasher.update(&buffer[..read]);
        }
        Ok(hasher.try_finalize().is_ok_and(|id| id == blob))
    }
}

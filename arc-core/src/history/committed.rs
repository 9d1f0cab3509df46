//! The names of all committed files, which decide what `.gitignore` applies to. They are never shown.

use super::entries::{Entries, EntryKind};
use super::error::Result;
use super::id::CommitId;
use super::repository::Repository;

/// A few small objects can describe a tree of any size.
const MAX_ENTRIES: usize = 2_000_000;
const MAX_PATH_BYTES: usize = 4096;

impl Repository {
    /// The path of each file and link that a commit has in the work folder, in scope or not, in byte order.
    pub(crate) fn committed_files(&self, commit: CommitId) -> Result<Vec<Vec<u8>>> {
        let reader = &mut *self.reader.lock();
        let root = reader.node(commit)?.tree;
        let top = reader.locate(root, "")?.filter(|top| top.kind == EntryKind::Folder);
        let mut folders = Vec::from_iter(top.map(|top| (Vec::new(), top.id)));
        let (mut files, mut seen) = (Vec::new(), 0);
        while let Some((prefix, id)) = folders.pop().filter(|_| seen < MAX_ENTRIES) {
            reader.cancel.check()?;
            let tree = reader.tree(id)?;
            let mut entries = Entries::of(&tree, id);
            while let Some(entry) = entries.next()? {
                seen += 1;
                // Git checks out none of these, and they could lead out of the folder.
                if matches!(entry.name, b"" | b"." | b"..")
                    || entry.name.contains(&b'/')
                    || prefix.len() > MAX_PATH_BYTES
                {
                    continue;
                }
                match entry.kind {
                    EntryKind::Folder => folders.push(([&prefix, entry.name, b"/"].concat(), entry.id())),
                    EntryKind::File { .. } | EntryKind::Link => files.push([&prefix, entry.name].concat()),
                    EntryKind::Submodule => {}
                }
            }
        }
        files.sort_unstable();
        Ok(files)
    }
}

//! The commit that a work folder has checked out, and whether the folder is just that.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::files::File;
use crate::cancel::Cancel;
use crate::history::{CommittedFiles, Repository};
use crate::workspace::parallel;

#[derive(Debug)]
pub(super) struct Checkout {
    pub commit: String,
    /// `None` if they cannot be read. `.gitignore` then applies to every file.
    files: Option<CommittedFiles>,
    /// The digest of the folder's content, once that has been found to be the commit's.
    clean: Mutex<Option<String>>,
}

impl Checkout {
    /// `None` before the first commit. `known` keeps the answer for as long as HEAD stays.
    pub(super) fn of(repository: &Repository, known: &Mutex<Option<Arc<Self>>>) -> Option<Arc<Self>> {
        let (head, mut known) = (repository.head()?, known.lock());
        if known.as_ref().is_none_or(|known| known.commit != head.to_hex() || known.files.is_none()) {
            let files = repository.committed_files(head).ok();
            *known = Some(Arc::new(Self { commit: head.to_hex(), files, clean: Mutex::default() }));
        }
        known.clone()
    }

    pub(super) fn paths(&self) -> &[Vec<u8>] {
        self.files.as_ref().map_or(&[], |files| &files.paths)
    }

    /// Whether the folder's `files` have other paths or bytes than the commit's, if that can be told.
    /// `content` is their digest.
    pub(super) fn differs(
        &self,
        folder: &Path,
        files: &[File],
        content: &str,
        cancel: &Cancel,
    ) -> Option<bool> {
        let committed = self.files.as_ref().filter(|files| !files.is_partial)?;
        if self.clean.lock().as_deref() == Some(content) {
            return Some(false);
        }
        if !files.iter().map(|file| &file.path).eq(&committed.paths) {
            return Some(true);
        }
        let is_same = |&index: &usize| {
            let file = &files[index];
            file.open(folder).and_then(|content| committed.has_content(index, file.stat.bytes, content)).ok()
        };
        // An edit is most likely in what changed last, which spares reading the rest.
        let mut order = Vec::from_iter(0..files.len());
        order.sort_unstable_by_key(|&index| Reverse(files[index].stat.changed));
        for batch in order.chunks(256) {
            let verdicts: Vec<_> =
                parallel::map_batched(batch, 32, cancel, || (), |(), index| is_same(index)).collect();
            if verdicts.contains(&Some(false)) {
                return Some(true);
            } else if verdicts.len() < batch.len() || verdicts.contains(&None) {
                return None;
            }
        }
        *self.clean.lock() = Some(content.into());
        Some(false)
    }
}

//! Comparing a commit with texts that are not in the repository, such as a work folder's or an editor's.

use std::collections::BTreeMap;

use gix::objs::Kind;

use super::change::{Change, Version};
use super::error::{Error, Result};
use super::id::CommitId;
use super::reader::Reader;
use super::repository::Repository;
use crate::policy::DocPath;
use crate::text;

impl Repository {
    /// How documents of your own differ from a commit's, in path order. `from` is `None` before the first commit.
    ///
    /// Give each path with its text, or with `None` if it has been deleted. A document that is not given
    /// counts as unchanged, and so does one that differs only in its encoding or line endings.
    ///
    /// ```
    /// use arc_core::history::{Diff, Repository, Result};
    ///
    /// fn print_unsaved(repository: &Repository, buffer: &str) -> Result<()> {
    ///     for change in repository.changes_to_texts(repository.head(), [("plan.md", Some(buffer))])? {
    ///         if let Diff::Text(diff) = repository.diff(&change)? {
    ///             print!("{}", diff.unified());
    ///         }
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn changes_to_texts(
        &self,
        from: Option<CommitId>,
        texts: impl IntoIterator<Item = (impl AsRef<str>, Option<impl AsRef<str>>)>,
    ) -> Result<Vec<Change>> {
        let mut committed = BTreeMap::new();
        if let Some(from) = from {
            let reader = &mut *self.reader.lock();
            let root = reader.node(from)?.tree;
            for added in reader.changes(None, root, "")? {
                committed.insert(text::nfc(added.path()).into_owned(), added.latest().clone());
            }
        }
        let mut changes = BTreeMap::new();
        // The reader is not held between texts, since the caller's iterator may use the repository.
        for (path, text) in texts {
            let reader = &mut *self.reader.lock();
            reader.cancel.check()?;
            // A name that was found on disk may hold a backslash, which a caller's would not mean literally.
            let path =
                reader.scope.admit(path.as_ref()).map_or_else(|| reader.scope.document(path.as_ref()), Ok)?;
            let key = text::nfc(path.as_str()).into_owned();
            let old = committed.get(&key);
            let change = match text {
                Some(text) => reader.change_to(old, path, text.as_ref())?,
                None => old.cloned().map(Change::Deleted),
            };
            changes.insert(key, change);
        }
        self.reader.lock().pair(changes.into_values().flatten().collect(), None)
    }
}

impl Reader {
    fn change_to(&mut self, old: Option<&Version>, path: DocPath, text: &str) -> Result<Option<Change>> {
        let text = text::normalize(text.to_owned());
        let blob = gix::objs::compute_hash(self.database.store.object_hash(), Kind::Blob, text.as_bytes());
        let blob = blob.map_err(Error::damaged)?;
        if let Some(old) = old
            && (old.blob == blob
                || self.attempt(|reader| reader.text(old))?.flatten().as_ref() == Some(&text))
        {
            return Ok(None);
        }
        let (path, executable) = old.map_or((path, false), |old| (old.path.clone(), old.executable));
        Ok(Change::between(old.cloned(), Some(Version { path, blob, executable, text: Some(text.into()) })))
    }
}

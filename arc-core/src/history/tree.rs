//! Trees, filtered to the scope as they are read. Every path that leaves the engine comes from here.

use std::ops::ControlFlow;

use gix::ObjectId;

use super::change::{Change, Version};
use super::entries::{Entries, Entry, EntryKind, Located, Lookup, next_difference};
use super::error::{Error, Result};
use super::reader::Reader;
use crate::policy::{DocPath, Scope};

// A few small objects can describe a tree of any depth or size.
const MAX_DEPTH: usize = 256;
const MAX_CHANGES: usize = 1_000_000;

type Visit<'a> = dyn FnMut(Change) -> ControlFlow<()> + 'a;

impl Reader {
    /// What is at `path` in the work folder, in a commit's tree. A link on the way ends the search.
    pub(super) fn locate(&mut self, root: ObjectId, path: &str) -> Result<Option<Located>> {
        let database = std::sync::Arc::clone(&self.database);
        let Some(path) = database.within_mount(path) else { return Ok(None) };
        let prefix = database.prefix.iter().map(Vec::as_slice);
        let names = prefix.chain(path.split_terminator('/').map(str::as_bytes));
        let mut at = Located { kind: EntryKind::Folder, id: root, path: database.mount.clone() };
        for (depth, name) in names.enumerate() {
            let inside = depth.checked_sub(database.prefix.len());
            let child = match at.kind {
                EntryKind::Folder => self.child(depth, at.id, name)?,
                EntryKind::Link if inside > Some(0) => break,
                _ => None,
            };
            let Some(child) = child else { return Ok(None) };
            let path = if inside.is_some() { join(&at.path, &child.path) } else { String::new() };
            at = Located { path, ..child };
        }
        Ok(Some(at))
    }

    /// The document at `path` in a commit's tree.
    pub(super) fn version(&mut self, root: ObjectId, path: &DocPath) -> Result<Option<Version>> {
        Ok(self.locate(root, path.as_str())?.and_then(|found| {
            let EntryKind::File { executable } = found.kind else { return None };
            let path =
                if found.path == path.as_str() { path.clone() } else { self.scope.admit(&found.path)? };
            Some(Version { path, blob: found.id, executable, text: None })
        }))
    }

    fn child(&mut self, depth: usize, tree: ObjectId, name: &[u8]) -> Result<Option<Located>> {
        if self.lookups.0.len() <= depth {
            self.lookups.0.resize(depth + 1, None);
        }
        let lookup = match self.lookups.0[depth].take().filter(|last| last.name == name) {
            Some(last) if last.tree == tree => last,
            last => {
                let bytes = self.tree(tree)?;
                match last.filter(|last| last.holds_for(&bytes)) {
                    Some(last) => Lookup { tree, ..last },
                    None => Lookup::new(tree, bytes, name)?,
                }
            }
        };
        Ok(self.lookups.0[depth].insert(lookup).found.clone())
    }

    /// The documents under `folder` that differ between two commits' trees, in path order and with
    /// renames not yet paired.
    pub(super) fn changes(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
        folder: &str,
    ) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        let stopped = self.compare(old, new, folder, &mut |change| {
            changes.push(change);
            if changes.len() > MAX_CHANGES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if stopped { Err(Error::TooManyChanges) } else { Ok(changes) }
    }

    pub(super) fn differs(&mut self, old: Option<ObjectId>, new: ObjectId, folder: &str) -> Result<bool> {
        self.compare(old, new, folder, &mut |_| ControlFlow::Break(()))
    }

    /// Shows `visit` each difference in turn, and tells whether it called a stop.
    pub(super) fn compare(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
        folder: &str,
        visit: &mut Visit<'_>,
    ) -> Result<bool> {
        if old == Some(new) {
            return Ok(false);
        }
        let mut find =
            |root| Ok::<_, Error>(self.locate(root, folder)?.filter(|f| f.kind == EntryKind::Folder));
        let new = find(new)?;
        let old = old.map(find).transpose()?.flatten();
        let Some(spelled) = new.as_ref().or(old.as_ref()).map(|found| found.path.clone()) else {
            return Ok(false);
        };
        self.compare_folders([old, new].map(|side| side.map(|found| found.id)), &spelled, 0, visit)
    }

    fn compare_folders(
        &mut self,
        [old, new]: [Option<ObjectId>; 2],
        folder: &str,
        depth: usize,
        visit: &mut Visit<'_>,
    ) -> Result<bool> {
        let Some(either) = old.or(new).filter(|_| old != new && depth <= MAX_DEPTH) else { return Ok(false) };
        self.cancel.check()?;
        // The newer one first: in a pack, the older one is usually a change against it.
        let new = new.map(|id| self.tree(id)).transpose()?;
        let old = old.map(|id| self.tree(id)).transpose()?;
        let [mut old, mut new] = [&old, &new].map(|tree| Entries::of(tree.as_deref().unwrap_or(&[]), either));

        while let Some(sides) = next_difference(&mut old, &mut new)? {
            let Some(entry) = sides[0].or(sides[1]) else { continue };
            let Some(name) = str::from_utf8(entry.name).ok().filter(|name| !name.contains('/')) else {
                continue;
            };
            let stop = if entry.kind == EntryKind::Folder {
                let (path, ids) = (join(folder, name), sides.map(|side| side.map(Entry::id)));
                self.scope.enters(&path) && self.compare_folders(ids, &path, depth + 1, visit)?
            } else {
                let path = Scope::has_document_name(name).then(|| self.scope.admit(&join(folder, name)));
                path.flatten().and_then(|path| change(&path, sides)).is_some_and(|d| visit(d).is_break())
            };
            if stop {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A link or a submodule with a document's name counts as no file at all.
fn change(path: &DocPath, sides: [Option<Entry<'_>>; 2]) -> Option<Change> {
    let version = |side: Option<Entry<'_>>| match side?.kind {
        EntryKind::File { executable } => {
            Some(Version { path: path.clone(), blob: side?.id(), executable, text: None })
        }
        _ => None,
    };
    let [old, new] = sides.map(version);
    Change::between(old, new)
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

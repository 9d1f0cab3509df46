//! Trees, filtered to the scope as they are read. Every path that leaves the engine comes from here.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use gix::ObjectId;

use super::reader::Reader;
use super::{HistoryError, Result};
use crate::policy::{DocPath, Scope};
use crate::text;

// A few small objects can describe a tree of any depth or size.
const MAX_DEPTH: usize = 256;
const MAX_CHANGES: usize = 1_000_000;

/// A document as one commit has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Version {
    pub path: DocPath,
    pub(super) blob: ObjectId,
    pub(super) executable: bool,
}

/// A document before and after a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Delta {
    Added(Version),
    Deleted(Version),
    Modified(Version, Version),
    Renamed(Version, Version),
    Copied(Version, Version),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Folder,
    File { executable: bool },
    Link,
    Submodule,
}

/// Where a path led.
#[derive(Debug, Clone)]
pub(super) struct Located {
    pub kind: Kind,
    pub id: ObjectId,
    /// As the commit spells it, which may be in another normal form than was asked for.
    pub path: String,
}

/// The last look-up at each depth. From one commit to the next, most folders stay the same.
#[derive(Default)]
pub(super) struct Lookups(Vec<Option<Lookup>>);

/// A tree, a name, and what the tree has under that name.
type Lookup = (ObjectId, Vec<u8>, Option<Located>);

#[derive(Clone, Copy)]
struct Entry<'a> {
    kind: Kind,
    name: &'a [u8],
    hash: &'a [u8],
}

#[derive(Clone, Copy)]
struct Entries<'a> {
    rest: &'a [u8],
    hash_bytes: usize,
}

type Visit<'a> = dyn FnMut(Delta) -> ControlFlow<()> + 'a;

impl Reader {
    /// What is at `path` in the work folder, in a commit's tree. A link on the way ends the search.
    pub(super) fn locate(&mut self, root: ObjectId, path: &str) -> Result<Option<Located>> {
        let repository = std::sync::Arc::clone(&self.repository);
        let way_down = repository.way_down.iter().map(Vec::as_slice);
        let names = way_down.chain(path.split_terminator('/').map(str::as_bytes));
        let mut at = Located { kind: Kind::Folder, id: root, path: String::new() };
        for (depth, name) in names.enumerate() {
            let inside = depth.checked_sub(repository.way_down.len());
            let child = match at.kind {
                Kind::Folder => self.child(depth, at.id, name)?,
                Kind::Link if inside > Some(0) => break,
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
            let Kind::File { executable } = found.kind else { return None };
            let path =
                if found.path == path.as_str() { path.clone() } else { self.scope.admit(&found.path)? };
            Some(Version { path, blob: found.id, executable })
        }))
    }

    fn child(&mut self, depth: usize, tree: ObjectId, name: &[u8]) -> Result<Option<Located>> {
        if let Some(Some((last_tree, last_name, found))) = self.lookups.0.get(depth)
            && (*last_tree, last_name.as_slice()) == (tree, name)
        {
            return Ok(found.clone());
        }
        let bytes = self.tree(tree)?;
        let found = Entries::of(&bytes, tree).named(name)?.map(|entry| Located {
            kind: entry.kind,
            id: entry.id(),
            path: String::from_utf8_lossy(entry.name).into_owned(),
        });
        if self.lookups.0.len() <= depth {
            self.lookups.0.resize(depth + 1, None);
        }
        self.lookups.0[depth] = Some((tree, name.to_vec(), found.clone()));
        Ok(found)
    }

    /// The documents under `folder` that differ between two commits' trees, in path order and with
    /// renames not yet paired.
    pub(super) fn deltas(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
        folder: &str,
    ) -> Result<Vec<Delta>> {
        let mut deltas = Vec::new();
        let stopped = self.compare(old, new, folder, &mut |delta| {
            deltas.push(delta);
            if deltas.len() > MAX_CHANGES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if stopped { Err(HistoryError::TooManyChanges) } else { Ok(deltas) }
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
            |root| Ok::<_, HistoryError>(self.locate(root, folder)?.filter(|f| f.kind == Kind::Folder));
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
        // The newer one first: in a pack, the older one is usually a delta against it.
        let new = new.map(|id| self.tree(id)).transpose()?;
        let old = old.map(|id| self.tree(id)).transpose()?;
        let [mut old, mut new] = [&old, &new].map(|tree| Entries::of(tree.as_deref().unwrap_or(&[]), either));

        while let Some(sides) = next_difference(&mut old, &mut new)? {
            let Some(entry) = sides[0].or(sides[1]) else { continue };
            let Some(name) = str::from_utf8(entry.name).ok().filter(|name| !name.contains('/')) else {
                continue;
            };
            let stop = if entry.kind == Kind::Folder {
                let (path, ids) = (join(folder, name), sides.map(|side| side.map(Entry::id)));
                self.scope.enters(&path) && self.compare_folders(ids, &path, depth + 1, visit)?
            } else {
                let path = Scope::has_document_name(name).then(|| self.scope.admit(&join(folder, name)));
                path.flatten().and_then(|path| delta(&path, sides)).is_some_and(|d| visit(d).is_break())
            };
            if stop {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The next name at which two trees differ, as its entry in each.
fn next_difference<'a>(
    old: &mut Entries<'a>,
    new: &mut Entries<'a>,
) -> Result<Option<[Option<Entry<'a>>; 2]>> {
    let shared = shared_prefix(old.rest, new.rest);
    let mut same = 0;
    while let Some(end) = old.end_of_entry(same).filter(|&end| end <= shared) {
        same = end;
    }
    (old.rest, new.rest) = (&old.rest[same..], &new.rest[same..]);

    let (mut after_old, mut after_new) = (*old, *new);
    let sides = [after_old.next()?, after_new.next()?];
    let order = match sides {
        [None, None] => return Ok(None),
        [Some(_), None] => Ordering::Less,
        [None, Some(_)] => Ordering::Greater,
        [Some(old), Some(new)] => old.sort_key().cmp(new.sort_key()),
    };
    if order.is_le() {
        *old = after_old;
    }
    if order.is_ge() {
        *new = after_new;
    }
    Ok(Some([sides[0].filter(|_| order.is_le()), sides[1].filter(|_| order.is_ge())]))
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let start = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

/// A link or a submodule with a document's name counts as no file at all.
fn delta(path: &DocPath, sides: [Option<Entry<'_>>; 2]) -> Option<Delta> {
    let version = |side: Option<Entry<'_>>| match side?.kind {
        Kind::File { executable } => Some(Version { path: path.clone(), blob: side?.id(), executable }),
        _ => None,
    };
    let [old, new] = sides.map(version);
    Delta::between(old, new)
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

impl<'a> Entries<'a> {
    fn of(tree: &'a [u8], like: ObjectId) -> Self {
        Self { rest: tree, hash_bytes: like.as_slice().len() }
    }

    /// An entry is a mode, a space, a name, a NUL and a hash.
    fn end_of_entry(&self, start: usize) -> Option<usize> {
        Some(start + memchr::memchr(0, self.rest.get(start..)?)? + 1 + self.hash_bytes)
    }

    fn next(&mut self) -> Result<Option<Entry<'a>>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let split = || {
            let (entry, rest) = self.rest.split_at_checked(self.end_of_entry(0)?)?;
            let (label, hash) = entry.split_at(entry.len() - self.hash_bytes);
            let space = label.iter().position(|&byte| byte == b' ')?;
            let mode = label[..space].iter().fold(0, |mode: u32, digit| mode << 3 | u32::from(digit & 7));
            let kind = match mode >> 12 {
                0o04 => Kind::Folder,
                0o10 => Kind::File { executable: mode & 0o100 != 0 },
                0o12 => Kind::Link,
                _ => Kind::Submodule,
            };
            Some((Entry { kind, name: &label[space + 1..label.len() - 1], hash }, rest))
        };
        let (entry, rest) = split().ok_or(HistoryError::Damaged)?;
        self.rest = rest;
        Ok(Some(entry))
    }

    /// The entry with exactly this name, or else with the same name in another normal form.
    fn named(mut self, name: &[u8]) -> Result<Option<Entry<'a>>> {
        let normal = |name| str::from_utf8(name).ok().filter(|name| !name.is_ascii()).map(text::nfc);
        let (wanted, mut alike) = (normal(name), None);
        while let Some(entry) = self.next()? {
            if entry.name == name {
                return Ok(Some(entry));
            } else if wanted.is_some() && normal(entry.name) == wanted {
                alike = Some(entry);
            }
        }
        Ok(alike)
    }
}

impl Entry<'_> {
    fn id(self) -> ObjectId {
        // `Entries` cut the hash to the length of a real one.
        ObjectId::from_bytes_or_panic(self.hash)
    }

    /// Git sorts a folder as if its name ended in a slash.
    fn sort_key(&self) -> impl Iterator<Item = u8> {
        self.name.iter().copied().chain((self.kind == Kind::Folder).then_some(b'/'))
    }
}

impl Version {
    pub(super) fn file_name(&self) -> &str {
        self.path.as_str().rsplit('/').next().unwrap_or_default()
    }
}

impl Delta {
    /// `None` if nothing changed.
    pub(super) fn between(old: Option<Version>, new: Option<Version>) -> Option<Self> {
        match (old, new) {
            (Some(old), Some(new)) if old.path != new.path => Some(Self::Renamed(old, new)),
            (Some(old), Some(new)) => (old != new).then_some(Self::Modified(old, new)),
            (old, new) => old.map(Self::Deleted).or(new.map(Self::Added)),
        }
    }

    pub(crate) fn before(&self) -> Option<&Version> {
        match self {
            Self::Added(_) => None,
            Self::Deleted(old) | Self::Modified(old, _) | Self::Renamed(old, _) | Self::Copied(old, _) => {
                Some(old)
            }
        }
    }

    pub(crate) fn after(&self) -> Option<&Version> {
        (!matches!(self, Self::Deleted(_))).then(|| self.latest())
    }

    /// The path after the commit, or the last one that a deleted file had.
    pub(crate) fn path(&self) -> &DocPath {
        &self.latest().path
    }

    fn latest(&self) -> &Version {
        match self {
            Self::Added(only) | Self::Deleted(only) => only,
            Self::Modified(_, new) | Self::Renamed(_, new) | Self::Copied(_, new) => new,
        }
    }
}

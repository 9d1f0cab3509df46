//! The entries of a tree object, read in place.

use std::cmp::Ordering;
use std::sync::Arc;

use gix::ObjectId;

use super::error::{Error, Result};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryKind {
    Folder,
    File { executable: bool },
    Link,
    Submodule,
}

/// Where a path led.
#[derive(Debug, Clone)]
pub(super) struct Located {
    pub kind: EntryKind,
    pub id: ObjectId,
    /// As the commit spells it, which may be in another normal form than was asked for.
    pub path: String,
}

/// The last look-up at each depth. From one commit to the next, most folders stay the same.
#[derive(Default)]
pub(super) struct Lookups(pub Vec<Option<Lookup>>);

/// What a tree has under a name.
#[derive(Clone)]
pub(super) struct Lookup {
    pub tree: ObjectId,
    pub name: Vec<u8>,
    pub found: Option<Located>,
    /// The tree's bytes, and where the entry of exactly that name ends in them.
    pub read: Option<(Arc<[u8]>, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub kind: EntryKind,
    pub name: &'a [u8],
    hash: &'a [u8],
}

#[derive(Clone, Copy)]
pub(super) struct Entries<'a> {
    rest: &'a [u8],
    hash_bytes: usize,
}

/// The next name at which two trees differ, as its entry in each.
pub(super) fn next_difference<'a>(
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

impl<'a> Entries<'a> {
    pub(super) fn of(tree: &'a [u8], like: ObjectId) -> Self {
        Self { rest: tree, hash_bytes: like.as_slice().len() }
    }

    /// An entry is a mode, a space, a name, a NUL and a hash.
    fn end_of_entry(&self, start: usize) -> Option<usize> {
        Some(start + memchr::memchr(0, self.rest.get(start..)?)? + 1 + self.hash_bytes)
    }

    pub(super) fn next(&mut self) -> Result<Option<Entry<'a>>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let split = || {
            let (entry, rest) = self.rest.split_at_checked(self.end_of_entry(0)?)?;
            let (label, hash) = entry.split_at(entry.len() - self.hash_bytes);
            let space = label.iter().position(|&byte| byte == b' ')?;
            let mode = label[..space].iter().fold(0, |mode: u32, digit| mode << 3 | u32::from(digit & 7));
            let kind = match mode >> 12 {
                0o04 => EntryKind::Folder,
                0o10 => EntryKind::File { executable: mode & 0o100 != 0 },
                0o12 => EntryKind::Link,
                _ => EntryKind::Submodule,
            };
            Some((Entry { kind, name: &label[space + 1..label.len() - 1], hash }, rest))
        };
        let (entry, rest) = split().ok_or(Error::Damaged(None))?;
        self.rest = rest;
        Ok(Some(entry))
    }
}

impl Lookup {
    /// Finds the entry with exactly this name, or else with the same name in another normal form.
    pub(super) fn new(tree: ObjectId, bytes: Arc<[u8]>, name: &[u8]) -> Result<Self> {
        let normal = |name| str::from_utf8(name).ok().filter(|name| !name.is_ascii()).map(text::nfc);
        let (wanted, mut entries, mut found, mut end) = (normal(name), Entries::of(&bytes, tree), None, None);
        while let Some(entry) = entries.next()? {
            if entry.name == name {
                (found, end) = (Some(entry), Some(bytes.len() - entries.rest.len()));
                break;
            } else if wanted.is_some() && normal(entry.name) == wanted {
                found = Some(entry);
            }
        }
        let found = found.map(|entry| Located {
            kind: entry.kind,
            id: entry.id(),
            path: String::from_utf8_lossy(entry.name).into_owned(),
        });
        Ok(Self { tree, name: name.to_vec(), found, read: end.map(|end| (bytes, end)) })
    }

    /// Whether another tree is the same as far as the entry. Comparing is far quicker than going through the entries.
    pub(super) fn holds_for(&self, other: &[u8]) -> bool {
        self.read.as_ref().is_some_and(|(bytes, end)| other.starts_with(&bytes[..*end]))
    }
}

impl Entry<'_> {
    pub(super) fn id(self) -> ObjectId {
        // `Entries` cut the hash to the length of a real one.
        ObjectId::from_bytes_or_panic(self.hash)
    }

    /// Git sorts a folder as if its name ended in a slash.
    fn sort_key(&self) -> impl Iterator<Item = u8> {
        self.name.iter().copied().chain((self.kind == EntryKind::Folder).then_some(b'/'))
    }
}

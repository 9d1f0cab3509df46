use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Numbers distinct strings from 0, and holds them in one allocation. Strings are compared whole,
/// so two never share a number.
#[derive(Debug, Default)]
pub(super) struct Interner {
    text: String,
    ends: Vec<u32>,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    /// Uses the capacity of these, which are empty.
    pub(super) fn with_buffers(text: String, ends: Vec<u32>) -> Self {
        Self { text, ends, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn find(&self, string: &str) -> Option<u32> {
        let is_it = |&id: &u32| bytes(&self.text, &self.ends, id) == string.as_bytes();
        self.table.find(self.hasher.hash_one(string.as_bytes()), is_it).copied()
    }

    /// The string's number, which is the former [`len`](Self::len) if it is new.
    pub(super) fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let Self { text, ends, table, hasher } = self;
            let id = ends.len() as u32;
            text.push_str(string);
            ends.push(text.len() as u32);
            table.insert_unique(hasher.hash_one(string.as_bytes()), id, |&id| {
                hasher.hash_one(bytes(text, ends, id))
            });
            id
        })
    }

    pub(super) fn get(&self, id: u32) -> &str {
        &self.text[span(&self.ends, id)]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.get(id))
    }
}

fn bytes<'a>(text: &'a str, ends: &[u32], id: u32) -> &'a [u8] {
    &text.as_bytes()[span(ends, id)]
}

/// Where item `id` lies, when items lie end to end.
pub(super) fn span(ends: &[u32], id: u32) -> std::ops::Range<usize> {
    let start = id.checked_sub(1).map_or(0, |before| ends[before as usize]);
    start as usize..ends[id as usize] as usize
}

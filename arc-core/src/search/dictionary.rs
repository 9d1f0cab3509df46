//! A finished block's terms, each with the place of its postings.
//!
//! A large folder has about a million of them, so a term costs six bytes beside its letters, where
//! a hash table with offsets would take twenty. Terms and postings lie in the order of their hashes.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;

use super::interner::Interner;

const TERMS_PER_BUCKET: usize = 6;

#[derive(Debug)]
pub(super) struct Dictionary {
    text: String,
    entries: Vec<Entry>,
    /// Where each bucket starts, and where the last one ends.
    buckets: Vec<Offsets>,
    hasher: RandomState,
}

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    bytes: u16,
    postings: u16,
}

#[derive(Debug, Clone, Copy, Default)]
struct Offsets {
    entry: u32,
    text: u32,
    posting: u32,
}

impl Offsets {
    fn pass(&mut self, entry: Entry) {
        self.entry += 1;
        self.text += u32::from(entry.bytes);
        self.posting += u32::from(entry.postings);
    }
}

impl Dictionary {
    /// `postings` has each term's number of them, and is left with the place of its first.
    pub(super) fn new(terms: &Interner, postings: &mut [u32]) -> Self {
        let (hasher, count) = (RandomState::default(), terms.len() / TERMS_PER_BUCKET + 1);
        let mut order: Vec<_> =
            terms.iter().map(|term| bucket(&hasher, term, count) as u32).zip(0..).collect();
        order.sort_unstable();

        let mut text = String::with_capacity(terms.iter().map(str::len).sum());
        let (mut entries, mut buckets) = (Vec::with_capacity(terms.len()), Vec::with_capacity(count + 1));
        let mut at = Offsets::default();
        for (bucket, id) in order {
            buckets.resize(bucket as usize + 1, at);
            let (term, count) = (terms.get(id), std::mem::replace(&mut postings[id as usize], at.posting));
            // The analyzer bounds a term's length, and a block its number of sections.
            let entry = Entry { bytes: term.len() as u16, postings: count as u16 };
            text.push_str(term);
            entries.push(entry);
            at.pass(entry);
        }
        buckets.resize(count + 1, at);
        Self { text, entries, buckets, hasher }
    }

    /// Where the term's postings are. Empty if the block lacks it.
    pub(super) fn postings(&self, term: &str) -> Range<usize> {
        let index = bucket(&self.hasher, term, self.buckets.len() - 1);
        let (mut at, end) = (self.buckets[index], self.buckets[index + 1]);
        for &entry in &self.entries[at.entry as usize..end.entry as usize] {
            if self.text.as_bytes()[at.text as usize..][..entry.bytes.into()] == *term.as_bytes() {
                return at.posting as usize..at.posting as usize + usize::from(entry.postings);
            }
            at.pass(entry);
        }
        0..0
    }

    pub(super) fn all_postings(&self) -> impl Iterator<Item = Range<usize>> {
        self.entries.iter().scan(0, |end, entry| {
            let start = *end;
            *end += usize::from(entry.postings);
            Some(start..*end)
        })
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().scan(self.text.as_str(), |rest, entry| {
            let term;
            (term, *rest) = rest.split_at(entry.bytes.into());
            Some(term)
        })
    }
}

fn bucket(hasher: &RandomState, term: &str, buckets: usize) -> usize {
    (((hasher.hash_one(term) >> 32) * buckets as u64) >> 32) as usize
}

//! The terms of the chunks that a block has met, so that each distinct chunk is analysed once.

use std::ops::Range;

use super::interner::{Interner, span};

/// A longer chunk is unlikely to come again.
const MAX_CHUNK_BYTES: usize = 64;
const MAX_CHUNKS: usize = 500_000;
/// Nine in ten chunks are no longer.
const KEY_BYTES: usize = 16;
/// As many as stay in the processor's cache.
const RECENT_BITS: u32 = 14;

/// Each term is a number that its builder gave it.
#[derive(Default)]
pub(super) struct Memo {
    /// Chunk `n` has the terms in `span(&ends, n)` of `terms`.
    chunks: Interner,
    ends: Vec<u32>,
    terms: Vec<u32>,
    /// The short chunk that was last met, by its hash. It takes one read of memory to find one here, and
    /// four in the lists above. Empty for a small block.
    recent: Vec<Recent>,
}

#[derive(Clone, Copy, Default)]
struct Recent {
    key: u128,
    count: u32,
    terms: [u32; 3],
}

impl Memo {
    /// For megabytes of text. Uses the capacity of these, which are empty.
    pub(super) fn large(chunks: Interner, ends: Vec<u32>, terms: Vec<u32>) -> Self {
        Self { chunks, ends, terms, recent: vec![Recent::default(); 1 << RECENT_BITS] }
    }

    /// The terms of a chunk of `text`. If they are not known, `analyze` appends them to a list.
    #[inline(always)]
    pub(super) fn terms(&mut self, text: &str, chunk: &str, analyze: impl FnOnce(&mut Vec<u32>)) -> &[u32] {
        let slot = key(text, chunk).filter(|_| !self.recent.is_empty()).map(|key| (key, slot_of(key)));
        if let Some((key, slot)) = slot
            && self.recent[slot].key == key
        {
            let Recent { terms, count, .. } = &self.recent[slot];
            return &terms[..*count as usize];
        }
        let found = self.find_or_add(chunk, analyze);
        let terms = &self.terms[found];
        if let Some((key, slot)) = slot
            && let Some(room) = self.recent[slot].terms.get_mut(..terms.len())
        {
            room.copy_from_slice(terms);
            (self.recent[slot].key, self.recent[slot].count) = (key, terms.len() as u32);
        }
        terms
    }

    #[inline(never)]
    fn find_or_add(&mut self, chunk: &str, analyze: impl FnOnce(&mut Vec<u32>)) -> Range<usize> {
        if let Some(known) = self.chunks.find(chunk) {
            return span(&self.ends, known);
        }
        let start = self.ends.last().map_or(0, |&end| end as usize);
        self.terms.truncate(start);
        analyze(&mut self.terms);
        if chunk.len() <= MAX_CHUNK_BYTES && self.chunks.len() < MAX_CHUNKS {
            self.chunks.intern(chunk);
            self.ends.push(self.terms.len() as u32);
        }
        start..self.terms.len()
    }
}

/// A short chunk's bytes, of which none is 0. They are read from the text and masked, since that needs no
/// branch on their number. `None` for a chunk that is not in the text, or too near its end.
#[inline]
fn key(text: &str, chunk: &str) -> Option<u128> {
    let start = chunk.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    let bytes = text.as_bytes().get(start..)?.first_chunk()?;
    (1..=KEY_BYTES)
        .contains(&chunk.len())
        .then(|| u128::from_le_bytes(*bytes) << (8 * (KEY_BYTES - chunk.len())))
}

fn slot_of(key: u128) -> usize {
    let folded = (key as u64).rotate_left(7) ^ (key >> 64) as u64;
    ((folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize
}

//! Counts o200k tokens.
//!
//! The tokenizer crates parse their vocabulary when first used, which takes longer than most of
//! Arc's commands do. This reads a table made at build time, so it costs only the pages it touches.

mod layout;
mod pieces;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use layout::{OFFSET_SHIFT, RANK_SHIFT, Slot, TAG_SHIFT};

static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.slots"));
static TOKENS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.tokens"));

/// A multiple of the longest token, and of short periods.
const CHUNK_BYTES: usize = 128 * 120;

pub(super) fn count(text: &str) -> usize {
    let tokens =
        |piece: &[u8]| if piece.len() == 1 || rank(piece).is_some() { 1 } else { merge_in_chunks(piece) };
    pieces::split(text).map(str::as_bytes).map(tokens).sum()
}

/// Only a run of one character, or of a few, makes a piece this long and still fits in a reply. Its
/// chunks repeat, so each is merged once. A token is added for each cut, which may have saved one.
fn merge_in_chunks(piece: &[u8]) -> usize {
    let (mut last, mut tokens) = (&piece[..0], 0);
    let with_cut = |chunk| {
        if chunk != last {
            (last, tokens) = (chunk, merge(chunk));
        }
        tokens + 1
    };
    piece.chunks(CHUNK_BYTES).map(with_cut).sum::<usize>().saturating_sub(1)
}

fn rank(token: &[u8]) -> Option<u32> {
    let (places, tag) = layout::probe(token);
    let bits = |slot: Slot, from: u32, to: u32| ((slot & ((1 << to) - 1)) >> from) as usize;
    let holds =
        |slot| TOKENS[bits(slot, OFFSET_SHIFT, RANK_SHIFT)..][..bits(slot, 0, OFFSET_SHIFT)] == *token;
    let slots = SLOTS.as_chunks().0;
    places
        .map(|place| Slot::from_le_bytes(slots[place]))
        .take_while(|&slot| slot != 0)
        .find(|&slot| slot >> TAG_SHIFT == tag && holds(slot))
        .map(|slot| bits(slot, RANK_SHIFT, TAG_SHIFT) as u32)
}

/// Byte-pair encoding: joins the neighbours of lowest rank until none can be joined, and returns
/// how many parts are left. The heap keeps a long run of spaces from taking quadratic time.
fn merge(piece: &[u8]) -> usize {
    const JOINED: usize = usize::MAX;
    // For the part that starts at each byte: where it ends, and where the part before it starts.
    let mut ends: Vec<usize> = (1..=piece.len()).collect();
    let mut previous: Vec<_> = (0..piece.len()).map(|start| start.checked_sub(1)).collect();
    let pair = |ends: &[usize], start: usize| {
        let end = *ends.get(ends[start])?;
        Some(Reverse((rank(&piece[start..end])?, start, end)))
    };
    let mut pairs: BinaryHeap<_> = (0..piece.len()).filter_map(|start| pair(&ends, start)).collect();
    let mut parts = piece.len();
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let middle = ends[start];
        if ends.get(middle) != Some(&end) {
            continue;
        }
        (ends[start], ends[middle]) = (end, JOINED);
        if let Some(before_next) = previous.get_mut(end) {
            *before_next = Some(start);
        }
        parts -= 1;
        pairs.extend(
            [Some(start), previous[start]].into_iter().flatten().filter_map(|start| pair(&ends, start)),
        );
    }
    parts
}

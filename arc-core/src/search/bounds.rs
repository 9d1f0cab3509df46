//! The most that any section of a document can score, so that few documents are scored in full.
//!
//! It is the sum of what each term gives to the section where it does best. For a common term that would
//! take a pass over most of the block, so it is worked out beforehand and kept in a byte for each document.

use super::block::{Block, Postings};
use super::score::{self, Averages, K1, Term, Total};

/// A term is common if it is in one of this many sections, and in enough of them to take any time.
const COMMON_ONE_IN: usize = 6;
const MIN_COMMON_SECTIONS: usize = 256;
/// The unit of a kept bound. With a weight of 1, no term scores more than 255 of them.
const STEP: f32 = (K1 + 1.0) / 255.0;
/// How far the average lengths may move, either way, before the kept bounds are worked out again.
const DRIFT: f32 = 1.02;
/// Covers rounding, since a score adds up the same numbers in another order.
const MARGIN: f32 = 1.001;

/// The bounds of one block's common terms.
#[derive(Debug, Default)]
pub(super) struct KeptBounds {
    /// A score rises with the average lengths, so the bounds hold for any up to these.
    averages: Averages,
    /// For each term, where its postings start, and its bound in each part. In order.
    terms: Vec<(usize, Box<[u8]>)>,
}

/// Makes the block's scores, and their bounds, those of an index with these average lengths.
pub(super) fn set_averages(block: &mut Block, averages: Averages) {
    let highest = averages.map(|average| average * DRIFT);
    let is_near = |(now, kept): (f32, f32)| (now..=now * DRIFT * DRIFT).contains(&kept);
    if !averages.into_iter().zip(block.bounds.averages).all(is_near) {
        score::set_length_factors(block, highest);
        let least = MIN_COMMON_SECTIONS.max(block.rows.len() / COMMON_ONE_IN);
        let keep = |postings: Postings| {
            let mut steps = vec![0; block.parts.len()];
            each_part(block, postings, |part, most| steps[part] = ((most / STEP) as u8).saturating_add(1));
            (postings.start, steps.into_boxed_slice())
        };
        let terms = block.all_postings().filter(|postings| postings.sections.len() >= least).map(keep);
        block.bounds = KeptBounds { averages: highest, terms: terms.collect() };
    }
    score::set_length_factors(block, averages);
}

/// The bound of each part, which is 0 if it has none of the terms.
pub(super) fn of_parts(block: &Block, terms: &[Term], postings: &[Postings]) -> Vec<f32> {
    let (mut bounds, kept) = (vec![0.0; block.parts.len()], &block.bounds.terms);
    // Postings that are empty start nowhere.
    for (term, &postings) in terms.iter().zip(postings).filter(|(_, found)| !found.sections.is_empty()) {
        let (weight, floor) = (term.weight * MARGIN, term.floor * MARGIN);
        match kept.binary_search_by_key(&postings.start, |(start, _)| *start) {
            Ok(found) => {
                for (bound, &steps) in bounds.iter_mut().zip(&kept[found].1) {
                    *bound += weight * STEP * f32::from(steps) + if steps > 0 { floor } else { 0.0 };
                }
            }
            Err(_) => each_part(block, postings, |part, most| bounds[part] += weight * most + floor),
        }
    }
    bounds
}

/// Calls `each` with every part that has a term, and the most that one of its sections scores for a weight of 1.
fn each_part(block: &Block, postings: Postings, mut each: impl FnMut(usize, f32)) {
    let row = |section: &u16| &block.rows[usize::from(*section)];
    let (mut best, mut total) = (0.0, Total::default());
    for (at, (section, &count)) in postings.sections.iter().zip(postings.counts).enumerate() {
        let (frequency, part) = (score::frequency(count, row(section)), row(section).part);
        (best, total) = (if frequency > best { frequency } else { best }, total.with(count));
        if postings.sections.get(at + 1).is_none_or(|next| row(next).part != part) {
            let whole = total.frequency(&block.parts[usize::from(part)]);
            each(part.into(), score::half(1.0, best) + score::half(1.0, whole));
            (best, total) = Default::default();
        }
    }
}

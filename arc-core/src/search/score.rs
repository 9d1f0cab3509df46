//! The ranking function: the mean of a section's BM25 score and its whole document's.
//!
//! As in BM25F, a document's names are a field of their own, so a section's length does not weaken them.

use super::block::{Block, IN_NAME, ONCE, Part, Row};

/// The usual parameters, fitted to no collection.
pub(super) const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A section with fewer words in its body is a stub. The fewer, the less its heading, its names and
/// its shortness count.
pub(super) const STUB_WORDS: u8 = 12;
/// A short paragraph.
const ORDINARY_WORDS: f32 = 36.0;

#[derive(Debug)]
pub(super) struct Term {
    pub text: String,
    /// Its inverse document frequency, times its weight in the query.
    pub weight: f32,
    /// What a section gets for having it at all. For an identifier this is as much as its parts
    /// could ever score, so that no section that only shares them comes first.
    pub floor: f32,
}

/// From 0 for an empty section to 1 for one that is no stub.
fn substance(body_words: u8) -> f32 {
    f32::from(body_words.min(STUB_WORDS)) * (1.0 / STUB_WORDS as f32)
}

/// A word in a heading counts from a half to three times.
pub(super) fn heading_weight(body_words: u8) -> u8 {
    (f32::from(ONCE) * (0.5 + 2.5 * substance(body_words))).round() as u8
}

/// What a count is multiplied by, in a text of that length.
pub(super) fn length_factor(length: f32, average: f32, body_words: u8) -> f32 {
    // A stub is taken for an ordinary section, even in a folder where stubs set the average.
    let ordinary = average.max(f32::from(ONCE) * ORDINARY_WORDS);
    let length = length + (1.0 - substance(body_words)) * (ordinary - length).max(0.0);
    1.0 / (f32::from(ONCE) * (1.0 - B + B * length / average))
}

impl Term {
    /// Half of BM25's score for a normalised frequency.
    #[inline]
    fn half(&self, frequency: f32) -> f32 {
        self.weight * (0.5 * (K1 + 1.0)) * frequency / (frequency + K1)
    }

    /// A word in a name counts from a half to twice.
    #[inline]
    fn in_section(&self, count: u8, row: &Row) -> f32 {
        let in_name = f32::from(count / IN_NAME) * (0.5 + 1.5 * substance(row.body_words));
        self.floor + self.half(f32::from(count % IN_NAME) * row.length_factor + in_name)
    }
}

/// The scores of one block's documents.
#[derive(Debug, Default)]
pub(super) struct PartScores {
    /// What a document adds to each of its sections.
    pub own: Vec<f32>,
    /// The score of its best section, with that. 0 if it has none of the terms.
    pub best: Vec<f32>,
}

/// Memory that scoring one block leaves for the next.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    sections: Vec<f32>,
    /// For each part, the sum of a term's counts, and the bits that any of them has.
    totals: Vec<(u32, u8)>,
}

/// `None` if no section has any of the terms.
pub(super) fn parts(block: &Block, terms: &[Term], scratch: &mut Scratch) -> Option<PartScores> {
    let (Scratch { sections, totals }, mut scores) = (scratch, None);
    for term in terms {
        let postings = block.postings(&term.text);
        if postings.sections.is_empty() {
            continue;
        }
        let PartScores { own, best } = scores.get_or_insert_with(|| {
            sections.clear();
            sections.resize(block.rows.len(), 0.0);
            totals.resize(block.parts.len(), (0, 0));
            PartScores { own: vec![0.0; block.parts.len()], best: vec![0.0; block.parts.len()] }
        });
        for (&section, &count) in postings.sections.iter().zip(postings.counts) {
            let (row, score) = (&block.rows[usize::from(section)], &mut sections[usize::from(section)]);
            *score += term.in_section(count, row);
            let (best, total) = (&mut best[usize::from(row.part)], &mut totals[usize::from(row.part)]);
            *best = if *score > *best { *score } else { *best };
            *total = (total.0 + u32::from(count % IN_NAME), total.1 | count);
        }
        let mut settle = |index: usize| {
            let (count, bits) = std::mem::take(&mut totals[index]);
            own[index] +=
                term.half(count as f32 * block.parts[index].length_factor + 2.0 * f32::from(bits / IN_NAME));
        };
        // Whichever is shorter. A part that is settled twice gains nothing the second time.
        if postings.sections.len() < block.parts.len() {
            postings
                .sections
                .iter()
                .for_each(|&section| settle(block.rows[usize::from(section)].part.into()));
        } else {
            (0..block.parts.len()).for_each(settle);
        }
    }
    let PartScores { own, best } = scores.as_mut()?;
    best.iter_mut().zip(own).for_each(|(best, own)| *best += *own);
    scores
}

/// What each of a part's sections scores by itself. The steps are those of [`parts`], so the sums are too.
pub(super) fn sections(block: &Block, part: &Part, terms: &[Term]) -> Vec<f32> {
    let mut scores = vec![0.0; part.rows.len()];
    for term in terms {
        let postings = block.postings(&term.text);
        let first = postings.sections.partition_point(|&section| u32::from(section) < part.rows.start);
        let rows = postings.sections[first..].iter().map(|&section| u32::from(section));
        for (row, &count) in rows.take_while(|&row| row < part.rows.end).zip(&postings.counts[first..]) {
            scores[(row - part.rows.start) as usize] += term.in_section(count, &block.rows[row as usize]);
        }
    }
    scores
}

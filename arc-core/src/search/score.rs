//! The ranking function: the mean of a section's BM25 score and its whole document's.
//!
//! As in BM25F, a document's names are a field of their own, so a section's length does not weaken them.

use super::block::{Block, IN_NAME, ONCE, Part, Postings, Row};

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

/// The average length of a section and of a document, in a whole index.
pub(super) type Averages = [f32; 2];

pub(super) fn set_length_factors(block: &mut Block, [of_sections, of_parts]: Averages) {
    for row in &mut block.rows {
        row.length_factor = length_factor(row.length as f32, of_sections, row.body_words);
    }
    for part in &mut block.parts {
        part.length_factor = length_factor(part.length as f32, of_parts, part.body_words);
    }
}

/// What a count is multiplied by, in a text of that length.
fn length_factor(length: f32, average: f32, body_words: u8) -> f32 {
    // A stub is taken for an ordinary section, even in a folder where stubs set the average.
    let ordinary = average.max(f32::from(ONCE) * ORDINARY_WORDS);
    let length = length + (1.0 - substance(body_words)) * (ordinary - length).max(0.0);
    1.0 / (f32::from(ONCE) * (1.0 - B + B * length / average))
}

/// Half of BM25's score for a normalised frequency.
#[inline]
pub(super) fn half(weight: f32, frequency: f32) -> f32 {
    weight * (0.5 * (K1 + 1.0)) * frequency / (frequency + K1)
}

/// A term's normalised frequency in a section. A word in a name counts from a half to twice.
#[inline]
pub(super) fn frequency(count: u8, row: &Row) -> f32 {
    let in_name = f32::from(count / IN_NAME) * (0.5 + 1.5 * substance(row.body_words));
    f32::from(count % IN_NAME) * row.length_factor + in_name
}

/// A term's counts in all the sections of one document.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Total {
    count: u32,
    in_name: bool,
}

impl Total {
    #[inline]
    pub(super) fn with(self, count: u8) -> Self {
        Self { count: self.count + u32::from(count % IN_NAME), in_name: self.in_name | (count >= IN_NAME) }
    }

    /// The term's normalised frequency in the document.
    #[inline]
    pub(super) fn frequency(self, part: &Part) -> f32 {
        self.count as f32 * part.length_factor + 2.0 * f32::from(self.in_name)
    }
}

/// The number and the score of each of a part's sections that has any of the terms.
pub(super) fn sections(
    block: &Block,
    part: &Part,
    terms: &[Term],
    postings: &[Postings],
) -> impl Iterator<Item = (usize, f32)> {
    let (mut scores, mut of_document) = (vec![0.0; part.rows.len()], 0.0);
    for (term, postings) in terms.iter().zip(postings) {
        let first = postings.sections.partition_point(|&section| u32::from(section) < part.rows.start);
        let rows = postings.sections[first..].iter().map(|&section| u32::from(section));
        let mut total = Total::default();
        for (row, &count) in rows.take_while(|&row| row < part.rows.end).zip(&postings.counts[first..]) {
            scores[(row - part.rows.start) as usize] +=
                term.floor + half(term.weight, frequency(count, &block.rows[row as usize]));
            total = total.with(count);
        }
        of_document += half(term.weight, total.frequency(part));
    }
    let matching = (part.first_section as usize..).zip(scores).filter(|(_, score)| *score > 0.0);
    matching.map(move |(number, score)| (number, score + of_document))
}

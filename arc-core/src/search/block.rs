//! An inverted index of up to 65,535 sections, and how one is built.

use std::ops::Range;

use super::analyzer::{Analyzer, Role};
use super::bounds::KeptBounds;
use super::dictionary::Dictionary;
use super::interner::{Interner, span};
use super::memo::Memo;
use super::prose;

/// A section's number within its block takes 16 bits, as does a count of sections.
pub(super) const MAX_SECTIONS: usize = u16::MAX as usize;
/// What one occurrence adds to a count, so that a weight can be a half.
pub(super) const ONCE: u8 = 2;
/// Set in a count if the term is in a name of the section's document.
pub(super) const IN_NAME: u8 = 0x80;
/// glibc keeps a smaller allocation for itself once it is freed. One this large goes back to the system,
/// and until then only the pages that are written cost anything.
const MAPPED_BYTES: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Block {
    terms: Dictionary,
    sections: Vec<u16>,
    counts: Vec<u8>,
    pub rows: Vec<Row>,
    pub parts: Vec<Part>,
    pub bounds: KeptBounds,
    has_deletions: bool,
}

/// What is known of one section.
#[derive(Debug, Clone, Copy)]
pub(super) struct Row {
    /// Its weighted number of words, in the unit of a count.
    pub length: u32,
    /// Set for the whole index at once, since it depends on the average length.
    pub length_factor: f32,
    pub part: u16,
    /// Its words that are in no heading or front matter, up to a limit.
    pub body_words: u8,
}

/// The sections of one document in a block. Only a huge document has parts in several blocks.
#[derive(Debug, Clone)]
pub(super) struct Part {
    /// The document's place in its segment.
    pub slot: u32,
    /// The number of its first section in the document.
    pub first_section: u32,
    pub rows: Range<u32>,
    pub length: u64,
    pub length_factor: f32,
    pub body_words: u8,
    pub is_deleted: bool,
}

/// The sections of one block that have a term, and its weighted count in each.
#[derive(Debug, Clone, Copy)]
pub(super) struct Postings<'a> {
    /// Where they are among all of the block's.
    pub start: usize,
    pub sections: &'a [u16],
    pub counts: &'a [u8],
}

impl Block {
    pub(super) fn postings(&self, term: &str) -> Postings<'_> {
        self.postings_at(self.terms.postings(term))
    }

    /// Those of each term, in order of their start.
    pub(super) fn all_postings(&self) -> impl Iterator<Item = Postings<'_>> {
        self.terms.all_postings().map(|span| self.postings_at(span))
    }

    fn postings_at(&self, span: Range<usize>) -> Postings<'_> {
        Postings { start: span.start, sections: &self.sections[span.clone()], counts: &self.counts[span] }
    }

    pub(super) fn part_of(&self, section: u16) -> &Part {
        &self.parts[usize::from(self.rows[usize::from(section)].part)]
    }

    /// How many sections have the term, leaving out deleted ones.
    pub(super) fn frequency(&self, term: &str) -> usize {
        let sections = self.postings(term).sections;
        if self.has_deletions {
            sections.iter().filter(|&&section| !self.part_of(section).is_deleted).count()
        } else {
            sections.len()
        }
    }

    /// Those of deleted sections too.
    pub(super) fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.terms()
    }

    pub(super) fn delete(&mut self, slot: u32) {
        if let Ok(index) = self.parts.binary_search_by_key(&slot, |part| part.slot) {
            (self.parts[index].is_deleted, self.has_deletions) = (true, true);
        }
    }
}

#[derive(Default)]
pub(super) struct BlockBuilder {
    terms: Interner,
    rows: Vec<Row>,
    parts: Vec<Part>,
    /// Of a term it keeps the number, and in the lowest bit whether it adds to the length.
    memo: Memo,
    section: Counts,
    /// Terms and their counts, section after section, and where each section's end. As pairs they would be padded.
    row_terms: Vec<u32>,
    row_counts: Vec<u8>,
    row_ends: Vec<u32>,
}

/// The weighted count of each term in one section.
#[derive(Default)]
struct Counts {
    of_term: Vec<u8>,
    /// The first `distinct` are the terms whose count is not 0. There is room for all, and one more.
    terms: Vec<u32>,
    distinct: usize,
}

impl Counts {
    /// `change` does not give 0. Whether a term is new cannot be predicted, so there is no branch on that.
    #[inline]
    fn change(&mut self, term: u32, change: impl Fn(u8) -> u8) {
        if term as usize >= self.of_term.len() {
            self.grow(term);
        }
        let count = &mut self.of_term[term as usize];
        self.terms[self.distinct] = term;
        self.distinct += usize::from(*count == 0);
        *count = change(*count);
    }

    #[cold]
    fn grow(&mut self, term: u32) {
        self.of_term.resize(term as usize + 1024, 0);
        self.terms.resize(self.of_term.len() + 1, 0);
    }
}

impl BlockBuilder {
    /// For megabytes of text. It leaves no memory behind in the allocator.
    pub(super) fn large() -> Self {
        fn mapped<T>() -> Vec<T> {
            Vec::with_capacity(MAPPED_BYTES / size_of::<T>())
        }
        let interner = || Interner::with_buffers(String::with_capacity(MAPPED_BYTES), mapped());
        Self {
            terms: interner(),
            memo: Memo::large(interner(), mapped(), mapped()),
            row_terms: mapped(),
            row_counts: mapped(),
            ..Self::default()
        }
    }

    pub(super) fn sections(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn distinct_terms(&self) -> usize {
        self.terms.len()
    }

    /// Adds `weight` to the current section's count of each term in the text. Returns its number of words.
    pub(super) fn add(&mut self, analyzer: &mut Analyzer, text: &str, weight: u8) -> u32 {
        self.each_term(analyzer, text, |section, term| {
            section.change(term, |count| (count + weight).min(IN_NAME - 1));
        })
    }

    /// The numbers of the text's terms, and its number of words. It adds nothing to the section.
    pub(super) fn look_up(&mut self, analyzer: &mut Analyzer, text: &str, terms: &mut Vec<u32>) -> u32 {
        self.each_term(analyzer, text, |_, term| terms.push(term))
    }

    /// Changes the current section's count of each of these terms. [`IN_NAME`] must be set last.
    pub(super) fn change_counts(&mut self, terms: &[u32], change: impl Fn(u8) -> u8) {
        terms.iter().for_each(|&term| self.section.change(term, |count| change(count).max(1)));
    }

    /// Ends section `number` of the document in `slot`.
    pub(super) fn end_section(&mut self, slot: u32, number: u32, length: u32, body_words: u8) {
        let Self { rows, parts, .. } = self;
        let row = rows.len() as u32;
        match parts.last_mut().filter(|part| part.slot == slot) {
            Some(part) => {
                (part.rows.end, part.length) = (row + 1, part.length + u64::from(length));
                part.body_words = part.body_words.saturating_add(body_words);
            }
            None => parts.push(Part {
                slot,
                first_section: number,
                rows: row..row + 1,
                length: length.into(),
                length_factor: 0.0,
                body_words,
                is_deleted: false,
            }),
        }
        rows.push(Row { length, length_factor: 0.0, part: (parts.len() - 1) as u16, body_words });
        let Counts { of_term, terms, distinct } = &mut self.section;
        let terms = &terms[..std::mem::take(distinct)];
        self.row_counts.extend(terms.iter().map(|&term| std::mem::take(&mut of_term[term as usize])));
        self.row_terms.extend(terms);
        self.row_ends.push(self.row_terms.len() as u32);
    }

    /// Calls `each` with the number of every term in the text. Returns its number of words.
    fn each_term(
        &mut self,
        analyzer: &mut Analyzer,
        text: &str,
        mut each: impl FnMut(&mut Counts, u32),
    ) -> u32 {
        let (Self { terms, memo, section, .. }, mut words) = (self, 0);
        prose::chunks(text, |chunk| {
            let analyze = |found: &mut Vec<u32>| {
                analyzer.terms(chunk, &mut |term, role| {
                    found.push(terms.intern(term) << 1 | u32::from(role == Role::Word))
                });
            };
            for bits in memo.terms(text, chunk, analyze) {
                each(section, bits >> 1);
                words += bits & 1;
            }
        });
        words
    }

    /// Turns the rows of terms for each section into rows of sections for each term.
    pub(super) fn finish(mut self) -> Block {
        // Freed first, so that the postings can take their place.
        drop((self.memo, self.section));
        let mut next = vec![0; self.terms.len()];
        self.row_terms.iter().for_each(|&term| next[term as usize] += 1);
        let terms = Dictionary::new(&self.terms, &mut next);
        drop(self.terms);
        let (mut sections, mut counts) = (vec![0; self.row_terms.len()], vec![0; self.row_terms.len()]);
        for section in 0..self.row_ends.len() as u32 {
            let row = span(&self.row_ends, section);
            for (&term, &count) in self.row_terms[row.clone()].iter().zip(&self.row_counts[row]) {
                let at = next[term as usize] as usize;
                (sections[at], counts[at]) = (section as u16, count);
                next[term as usize] += 1;
            }
        }
        self.rows.shrink_to_fit();
        self.parts.shrink_to_fit();
        let (rows, parts, bounds) = (self.rows, self.parts, KeptBounds::default());
        Block { terms, sections, counts, rows, parts, bounds, has_deletions: false }
    }
}

//! The postings of some documents. They are built once; a document can then only be struck out.

use std::sync::Arc;

use super::analyzer::{Analyzer, Role};
use super::interner::{Interner, span};
use super::words;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::workspace::Document;

const HEADING_WEIGHT: u8 = 3;
const NAME_WEIGHT: u8 = 2;
/// A section's number within its block takes 16 bits.
const BLOCK_SECTIONS: usize = 1 << 16;
/// A longer chunk is unlikely to come again.
const MAX_REMEMBERED_BYTES: usize = 64;

#[derive(Debug)]
pub(super) struct Segment {
    /// `None` once struck out.
    documents: Vec<Option<Arc<Document>>>,
    /// One, unless the documents have very many sections.
    blocks: Vec<Block>,
    built_weight: usize,
    live_weight: usize,
}

#[derive(Debug, Default)]
pub(super) struct Block {
    terms: Interner,
    /// Where each term's postings end in `sections` and `counts`.
    ends: Vec<u32>,
    sections: Vec<u16>,
    counts: Vec<u8>,
    /// For each section: its document in the segment and its number in that, and its length in words.
    places: Vec<(u32, u32)>,
    pub lengths: Vec<u32>,
    /// Empty while no section is struck out.
    struck: Vec<bool>,
    pub live_sections: usize,
    pub live_length: u64,
}

/// The sections of one block that have a term, and its weighted count in each.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Postings<'a> {
    pub sections: &'a [u16],
    pub counts: &'a [u8],
}

/// About what a document costs to index and to hold. An empty one is not free.
pub(super) fn weight(document: &Document) -> usize {
    document.text.len() + 64
}

impl Segment {
    pub(super) fn build(
        documents: &[Arc<Document>],
        analyzer: &mut Analyzer,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (mut blocks, mut builder) = (Vec::new(), Builder::default());
        for (slot, document) in (0..).zip(documents) {
            let (outline, name) = (document.outline(), name(document.path.as_str()));
            for (number, section) in (0..).zip(&outline.sections) {
                if number % 256 == 0 {
                    cancel.check()?;
                }
                if builder.block.places.len() == BLOCK_SECTIONS {
                    blocks.push(std::mem::take(&mut builder).finish());
                }
                builder.start_section((slot, number));
                builder.add(analyzer, document.text_of(section), 1);
                builder.add(analyzer, name, NAME_WEIGHT);
                if let Some(heading) = outline.heading_of(section) {
                    // The first piece holds the heading once already; the later ones are only under it.
                    let is_first = heading.line == section.start_line;
                    builder.add(analyzer, &heading.text, if is_first { HEADING_WEIGHT - 1 } else { 1 });
                }
            }
        }
        blocks.push(builder.finish());
        let built_weight = documents.iter().map(|document| weight(document)).sum();
        let documents = documents.iter().cloned().map(Some).collect();
        Ok(Self { documents, blocks, built_weight, live_weight: built_weight })
    }

    /// Strikes out the documents that are not to be kept, and lets go of their text.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Arc<Document>) -> bool) {
        for (slot, document) in (0..).zip(&mut self.documents) {
            if let Some(gone) = document.take_if(|document| !keep(document)) {
                self.live_weight -= weight(&gone);
                self.blocks.iter_mut().for_each(|block| block.strike(slot));
            }
        }
    }

    pub(super) fn live_weight(&self) -> usize {
        self.live_weight
    }

    /// Whether so much is struck out that building it again is worth the memory.
    pub(super) fn is_wasteful(&self) -> bool {
        self.live_weight * 3 < self.built_weight * 2
    }

    pub(super) fn into_documents(self) -> impl Iterator<Item = Arc<Document>> {
        self.documents.into_iter().flatten()
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&Self, &Block)> {
        self.blocks.iter().map(move |block| (self, block))
    }

    /// The document of a block's section and the section's number in it, unless it is struck out.
    pub(super) fn section(&self, block: &Block, index: usize) -> Option<(&Arc<Document>, usize)> {
        let &(slot, number) = block.places.get(index)?;
        let document = self.documents.get(slot as usize)?.as_ref()?;
        Some((document, number as usize))
    }
}

/// The file's name without its ending. `billing/README.md` is about billing.
fn name(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let Some((folder, name)) = stem.rsplit_once('/') else { return stem };
    if ["readme", "index", "_index"].iter().any(|plain| name.eq_ignore_ascii_case(plain)) {
        &stem[folder.rfind('/').map_or(0, |slash| slash + 1)..]
    } else {
        name
    }
}

impl Block {
    pub(super) fn postings(&self, term: &str) -> Postings<'_> {
        self.terms.find(term).map_or_else(Postings::default, |id| {
            let span = span(&self.ends, id);
            Postings { sections: &self.sections[span.clone()], counts: &self.counts[span] }
        })
    }

    /// How many of them are not struck out.
    pub(super) fn live(&self, postings: Postings) -> usize {
        if self.struck.is_empty() {
            return postings.sections.len();
        }
        postings.sections.iter().filter(|&&section| !self.struck[section as usize]).count()
    }

    /// Those of struck-out sections too.
    pub(super) fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.iter()
    }

    fn strike(&mut self, slot: u32) {
        self.struck.resize(self.places.len(), false);
        let first = self.places.partition_point(|&(other, _)| other < slot);
        for index in first..self.places.partition_point(|&(other, _)| other <= slot) {
            self.struck[index] = true;
            self.live_sections -= 1;
            self.live_length -= u64::from(self.lengths[index]);
        }
    }
}

#[derive(Default)]
struct Builder {
    block: Block,
    /// Chunks that were seen before. Chunk `n` has the terms in `span(&chunk_ends, n)` of `chunk_terms`.
    chunks: Interner,
    chunk_ends: Vec<u32>,
    chunk_terms: Vec<Occurrence>,
    /// The weighted count of each term in the current section, and the terms whose count is not 0.
    counts: Vec<u8>,
    present: Vec<u32>,
    /// Terms and their counts, section after section, and where each section's end. As pairs they would be padded.
    rows: Vec<u32>,
    row_counts: Vec<u8>,
    row_ends: Vec<u32>,
}

/// A term's number, and in the lowest bit whether it adds to the length.
#[derive(Clone, Copy)]
struct Occurrence(u32);

impl Builder {
    fn start_section(&mut self, place: (u32, u32)) {
        self.end_section();
        self.block.places.push(place);
        self.block.lengths.push(0);
    }

    fn end_section(&mut self) {
        if !self.block.places.is_empty() {
            self.row_counts
                .extend(self.present.iter().map(|&term| std::mem::take(&mut self.counts[term as usize])));
            self.rows.append(&mut self.present);
            self.row_ends.push(self.rows.len() as u32);
        }
    }

    fn add(&mut self, analyzer: &mut Analyzer, text: &str, weight: u8) {
        let mut length = 0;
        words::chunks(text, |_, chunk| {
            let terms = match self.chunks.find(chunk) {
                Some(known) => span(&self.chunk_ends, known),
                None => self.analyze(analyzer, chunk),
            };
            for &Occurrence(bits) in &self.chunk_terms[terms] {
                let count = &mut self.counts[(bits >> 1) as usize];
                if *count == 0 {
                    self.present.push(bits >> 1);
                }
                *count = count.saturating_add(weight);
                length += bits & 1;
            }
        });
        if let Some(total) = self.block.lengths.last_mut() {
            *total = total.saturating_add(length.saturating_mul(weight.into()));
        }
    }

    /// Puts the terms of a new chunk at the end of `chunk_terms`.
    #[inline(never)]
    fn analyze(&mut self, analyzer: &mut Analyzer, chunk: &str) -> std::ops::Range<usize> {
        let start = self.chunk_ends.last().map_or(0, |&end| end as usize);
        self.chunk_terms.truncate(start);
        analyzer.terms(chunk, &mut |term, role| {
            self.chunk_terms
                .push(Occurrence(self.block.terms.intern(term) << 1 | u32::from(role == Role::Word)));
        });
        self.counts.resize(self.block.terms.len(), 0);
        if chunk.len() <= MAX_REMEMBERED_BYTES {
            self.chunks.intern(chunk);
            self.chunk_ends.push(self.chunk_terms.len() as u32);
        }
        start..self.chunk_terms.len()
    }

    /// Turns the rows of terms for each section into rows of sections for each term.
    fn finish(mut self) -> Block {
        self.end_section();
        // Freed first, so that the postings can take their place.
        drop((self.chunks, self.chunk_ends, self.chunk_terms));
        let mut next = vec![0; self.block.terms.len()];
        self.rows.iter().for_each(|&term| next[term as usize] += 1);
        next.iter_mut().fold(0, |start: u32, slot| start + std::mem::replace(slot, start));
        let (mut sections, mut counts) = (vec![0; self.rows.len()], vec![0; self.rows.len()]);
        for section in 0..self.row_ends.len() as u32 {
            let row = span(&self.row_ends, section);
            for (&term, &count) in self.rows[row.clone()].iter().zip(&self.row_counts[row]) {
                let at = next[term as usize] as usize;
                (sections[at], counts[at]) = (section as u16, count);
                next[term as usize] += 1;
            }
        }
        let mut block = Block { ends: next, sections, counts, ..self.block };
        block.terms.shrink_to_fit();
        block.places.shrink_to_fit();
        block.lengths.shrink_to_fit();
        block.live_sections = block.places.len();
        block.live_length = block.lengths.iter().copied().map(u64::from).sum();
        block
    }
}

//! The blocks of some documents, and what of a document goes into them.
//!
//! A segment is built once. After that a document can only be marked as deleted.

use super::analyzer::Analyzer;
use super::block::{Block, BlockBuilder, IN_NAME, MAX_SECTIONS, ONCE, Part};
use super::score::{STUB_WORDS, heading_weight};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::workspace::{Document, Heading, Section};

/// Only so much of a heading or a name counts for the sections under it.
const MAX_NAME_BYTES: usize = 256;
const MAX_ALIASES: usize = 8;
/// A larger document has blocks of its own, with about this many terms at most, to bound a builder's memory.
const HUGE_BYTES: usize = 4 << 20;
const MAX_TERMS: usize = 400_000;

#[derive(Debug)]
pub(super) struct Segment {
    /// `None` once deleted.
    documents: Vec<Option<Document>>,
    /// One, unless the documents have very many sections.
    pub blocks: Vec<Block>,
    built_size: usize,
    live_size: usize,
}

/// About what a document costs to index and to hold. An empty one is not free.
pub(super) fn size(document: &Document) -> usize {
    document.text().len() + 64
}

impl Segment {
    pub(super) fn build(documents: &[Document], analyzer: &mut Analyzer, cancel: &Cancel) -> Result<Self> {
        let built_size = documents.iter().map(size).sum();
        let builder = if built_size > HUGE_BYTES { BlockBuilder::large() } else { BlockBuilder::default() };
        let mut writer = Writer { analyzer, builder, blocks: Vec::new() };
        for (slot, document) in (0..).zip(documents) {
            document.parse_outline(cancel)?;
            writer.add_document(slot, document, cancel)?;
        }
        writer.end_block();
        let documents = documents.iter().cloned().map(Some).collect();
        Ok(Self { documents, blocks: writer.blocks, built_size, live_size: built_size })
    }

    /// Deletes the documents that are not to be kept, and lets go of their text.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Document) -> bool) {
        for (slot, document) in (0..).zip(&mut self.documents) {
            if let Some(gone) = document.take_if(|document| !keep(document)) {
                self.live_size -= size(&gone);
                self.blocks.iter_mut().for_each(|block| block.delete(slot));
            }
        }
    }

    pub(super) fn live_size(&self) -> usize {
        self.live_size
    }

    /// Whether so much is deleted that building it again is worth the memory.
    pub(super) fn is_wasteful(&self) -> bool {
        self.live_size * 3 < self.built_size * 2
    }

    pub(super) fn into_documents(self) -> impl Iterator<Item = Document> {
        self.documents.into_iter().flatten()
    }

    /// `None` if it is deleted.
    pub(super) fn document(&self, part: &Part) -> Option<&Document> {
        self.documents.get(part.slot as usize)?.as_ref()
    }
}

struct Writer<'a> {
    analyzer: &'a mut Analyzer,
    builder: BlockBuilder,
    blocks: Vec<Block>,
}

impl Writer<'_> {
    fn end_block(&mut self) {
        if self.builder.sections() > 0 {
            self.blocks.push(std::mem::take(&mut self.builder).finish());
        }
    }

    fn add_document(&mut self, slot: u32, document: &Document, cancel: &Cancel) -> Result<()> {
        let (sections, is_huge) = (document.sections(), document.text().len() > HUGE_BYTES);
        // Where a document is divided affects its score, so that must not depend on its neighbours.
        if is_huge || self.builder.sections() + sections.len() > MAX_SECTIONS {
            self.end_block();
        }
        let (mut names, body_start) = (self.names(document), document.body_start());
        let mut stub: Option<Heading> = None;
        for (number, section) in (0..).zip(sections) {
            if number % 16 == 15 {
                cancel.check()?;
            }
            if self.builder.sections() == MAX_SECTIONS
                || (is_huge && self.builder.distinct_terms() > MAX_TERMS)
            {
                self.end_block();
                names = self.names(document);
            }
            let (length, body_words) = self.add_text(document, section, body_start);
            // A heading with next to no text of its own is about the sections under it.
            let heading = document.heading_of(section);
            match (stub, heading) {
                (Some(outer), Some(inner)) if inner.level > outer.level => {
                    self.builder.add(self.analyzer, shortened(outer.text), ONCE);
                }
                _ => stub = heading.filter(|heading| heading.level > 1 && body_words < STUB_WORDS),
            }
            if number == 0 {
                let folders = document.path().rsplit_once('/').map_or("", |(folders, _)| folders);
                let nearest = folders.ceil_char_boundary(folders.len().saturating_sub(MAX_NAME_BYTES));
                self.builder.add(self.analyzer, &folders[nearest..], ONCE);
            }
            self.builder.change_counts(&names, |count| count | IN_NAME);
            self.builder.end_section(slot, number, length, body_words);
        }
        Ok(())
    }

    /// Adds a section's text and its heading. Returns its length, and the words in its body.
    fn add_text(&mut self, document: &Document, section: &Section, body_start: usize) -> (u32, u8) {
        let text = document.text_of(section);
        let (front_matter, rest) =
            text.split_at(body_start.saturating_sub(section.start as usize).min(text.len()));
        let other_words = self.builder.add(self.analyzer, front_matter, ONCE);
        let words = self.builder.add(self.analyzer, rest, ONCE);

        let (heading, mut terms) = (document.heading_of(section), Vec::new());
        let heading_text = shortened(heading.map_or("", |heading| heading.text));
        let heading_words = self.builder.look_up(self.analyzer, heading_text, &mut terms);
        // The first piece holds the heading once already; the later ones are only under it.
        let is_first = heading.is_some_and(|heading| heading.line == section.start_line as usize);
        let body_words =
            words.saturating_sub(if is_first { heading_words } else { 0 }).min(STUB_WORDS.into()) as u8;
        let (counted, weight) = if is_first { (ONCE, heading_weight(body_words)) } else { (0, ONCE) };
        self.builder.change_counts(&terms, |count| (count.saturating_sub(counted) + weight).min(IN_NAME - 1));
        let length = (other_words + words) * u32::from(ONCE) + heading_words * u32::from(weight);
        (length.saturating_sub(heading_words * u32::from(counted)), body_words)
    }

    /// The terms of the file's name, its title and its aliases, as the current block numbers them.
    fn names(&mut self, document: &Document) -> Vec<u32> {
        let mut terms = Vec::new();
        for name in [file_name(document.path())]
            .into_iter()
            .chain(document.title())
            .chain(document.aliases().take(MAX_ALIASES))
        {
            self.builder.look_up(self.analyzer, shortened(name), &mut terms);
        }
        terms
    }
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}

/// The file's name without its ending. `billing/README.md` is about billing.
fn file_name(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let Some((folder, name)) = stem.rsplit_once('/') else { return stem };
    if ["readme", "index", "_index"].iter().any(|plain| name.eq_ignore_ascii_case(plain)) {
        &stem[folder.rfind('/').map_or(0, |slash| slash + 1)..]
    } else {
        name
    }
}

//! The hits of a query: the ranking, with phrases moved up, and floods and copies moved down.

use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use super::query::Query;
use super::rank::{Ranking, Scored};
use super::segments::Segments;
use super::{snippet, spelling};
use crate::text;
use crate::workspace::{Document, Filter, Section};

/// How many of the best sections are read to see whether they hold a phrase whole.
const PHRASE_CANDIDATES: usize = 200;
/// Each further hit from one document scores half as much as the last would have.
const FREE_HITS_PER_DOCUMENT: u32 = 3;
/// A shorter section can be the same as another by chance, so a few of those are no copies.
const MIN_COPY_BYTES: usize = 80;
/// Without a limit, each hit would make every one of its copies wait again.
const MAX_HALVINGS: u32 = 8;

/// A section that matches a query: a heading with its text, or a piece of a long one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// From its first line to its last that is not blank, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The headings above the section, outermost first, ending with its own.
    pub headings: Vec<String>,
    /// Higher is better. It means nothing outside this search.
    pub score: f32,
    /// The document as it was indexed.
    pub document: Document,
    section: Section,
}

impl Hit {
    /// The section's text.
    pub fn text(&self) -> &str {
        self.document.text_of(&self.section)
    }
}

/// The hits of one query, best first. Equal scores are in order of path and line.
///
/// Take as many as you need: the rest cost nothing.
pub struct Hits<'a> {
    segments: &'a Segments,
    query: Query,
    ranking: Ranking<'a>,
    phrase_checks_left: usize,
    /// Each with how often its score has been halved, and its text's hash once that is known.
    candidates: BinaryHeap<(Scored<'a>, u32, Option<u64>)>,
    /// How many hits were given from each document, and with each text.
    by_document: HashMap<usize, u32>,
    by_text: HashMap<u64, u32>,
    /// The pieces of one long line are one hit.
    places: HashSet<(usize, u32)>,
}

impl<'a> Hits<'a> {
    pub(super) fn new(segments: &'a Segments, text: &str, filter: Filter) -> Self {
        let query = Query::new(text, segments);
        Self {
            segments,
            ranking: Ranking::new(segments, &query.terms, filter),
            phrase_checks_left: if query.phrases.is_empty() { 0 } else { PHRASE_CANDIDATES },
            query,
            candidates: BinaryHeap::new(),
            by_document: HashMap::new(),
            by_text: HashMap::new(),
            places: HashSet::new(),
        }
    }

    /// The lines of a hit that show why it matched, each with its number, about `bytes` long in all.
    ///
    /// `…` stands for the rest of a long line, and for a link's target.
    pub fn snippet(&mut self, hit: &Hit, bytes: usize) -> Vec<(usize, String)> {
        let lines = snippet::of(&mut self.query, hit.text(), bytes.clamp(16, 1 << 20)).into_iter();
        lines.map(|(index, line)| (hit.lines.start() + index, line)).collect()
    }

    /// The words of the query that no document has, as the query has them.
    pub fn unknown_words(&self) -> Vec<String> {
        self.query.unknown.iter().map(|word| word.written.clone()).collect()
    }

    /// The nearest spellings of an unknown word that documents do have. It reads the whole dictionary.
    pub fn nearest_words(&mut self, word: &str) -> Vec<String> {
        let Query { unknown, analyzer, .. } = &mut self.query;
        let unknown = unknown.iter().find(|unknown| unknown.written == word);
        unknown.map(|unknown| spelling::nearest_words(self.segments, unknown, analyzer)).unwrap_or_default()
    }

    /// Takes sections from the ranking until none that is left in it could beat the best candidate.
    fn fill(&mut self) {
        let (all_bonuses, mut scratch) = (self.query.greatest_bonus(), String::new());
        loop {
            let bonus = if self.phrase_checks_left > 0 { all_bonuses } else { 0.0 };
            let best = self.candidates.peek().map_or(0.0, |(best, ..)| best.score);
            let Some(mut next) = self.ranking.next_if(&self.query.terms, |score| score + bonus >= best)
            else {
                return;
            };
            if self.phrase_checks_left > 0 {
                self.phrase_checks_left -= 1;
                next.score += self.query.bonus(next.text(), &mut scratch);
            }
            self.candidates.push((next, 0, None));
        }
    }
}

impl Iterator for Hits<'_> {
    type Item = Hit;

    fn next(&mut self) -> Option<Hit> {
        loop {
            self.fill();
            let (mut best, halved, hash) = self.candidates.pop()?;
            let (document, section) = (best.document, *best.section());
            let hash = hash.unwrap_or_else(|| hash_of_words(best.text()));
            let siblings = self.by_document.entry(document.id()).or_default();
            let copies = self.by_text.entry(hash).or_default();
            let free_copies = if best.text().len() < MIN_COPY_BYTES { FREE_HITS_PER_DOCUMENT } else { 1 };
            // A copy adds nothing to what was shown, so it falls twice as fast.
            let halvings = (*siblings + 1).saturating_sub(FREE_HITS_PER_DOCUMENT)
                + 2 * (*copies + 1).saturating_sub(free_copies);
            let halvings = halvings.min(MAX_HALVINGS);
            if halvings > halved {
                best.score /= (1 << (halvings - halved)) as f32;
                self.candidates.push((best, halvings, Some(hash)));
            } else if self.places.insert((document.id(), section.start_line)) {
                (*siblings, *copies) = (*siblings + 1, *copies + u32::from(section.end > 0));
                return Some(Hit {
                    path: document.path().to_owned(),
                    lines: section.start_line as usize
                        ..=section.start_line as usize + text::newlines(best.text()),
                    headings: document
                        .trail(&section)
                        .iter()
                        .map(|heading| heading.text.to_owned())
                        .collect(),
                    score: best.score,
                    document: document.clone(),
                    section,
                });
            }
        }
    }
}

/// The same for texts that differ only in white space.
fn hash_of_words(text: &str) -> u64 {
    let (mut hasher, mut visible) = (DefaultHasher::new(), text.as_bytes().to_vec());
    visible.retain(|byte| !byte.is_ascii_whitespace());
    visible.hash(&mut hasher);
    hasher.finish()
}

impl fmt::Debug for Hits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hits").field("terms", &self.query.terms).finish_non_exhaustive()
    }
}

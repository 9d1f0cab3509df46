//! BM25 over the index, a block and a term at a time.

use std::cmp::Ordering;
use std::sync::Arc;

use super::segment::Block;
use super::{Index, Query};
use crate::policy::Selection;
use crate::workspace::{Document, Section};

/// The usual parameters, fitted to no collection.
pub(super) const K1: f32 = 1.2;
const B: f32 = 0.75;

/// How many of the best sections are read to see whether they hold a phrase whole.
const PHRASE_CANDIDATES: usize = 200;

#[derive(Debug)]
pub(crate) struct Ranked {
    pub document: Arc<Document>,
    pub section: Section,
    pub score: f32,
}

/// Most are soon beaten, so a document is looked into only for a tie.
struct Candidate<'a> {
    score: f32,
    document: &'a Arc<Document>,
    /// The section's number in its document.
    number: usize,
}

impl<'a> Candidate<'a> {
    fn section(&self) -> &'a Section {
        &self.document.outline().sections[self.number]
    }
}

impl Index {
    /// The best selected sections, best first, with ties in order of path and line.
    pub(crate) fn search(&self, query: &Query, selection: &Selection, limit: usize) -> Vec<Ranked> {
        let mut best =
            self.best(query, selection, if query.phrases.is_empty() { limit } else { PHRASE_CANDIDATES });
        // Once enough have every phrase, none of those that follow can overtake them.
        let (mut complete, mut scratch) = (0, String::new());
        for candidate in &mut best {
            let text = candidate.document.text_of(candidate.section());
            let mut found = 0;
            for (_, bonus) in query.phrases.iter().filter(|(phrase, _)| phrase.is_in(text, &mut scratch)) {
                candidate.score += bonus;
                found += 1;
            }
            complete += usize::from(found == query.phrases.len());
            if complete == limit {
                break;
            }
        }
        best.sort_unstable_by(order);
        let ranked = |candidate: Candidate| Ranked {
            document: Arc::clone(candidate.document),
            section: *candidate.section(),
            score: candidate.score,
        };
        best.into_iter().take(limit).map(ranked).collect()
    }

    fn best(&self, query: &Query, selection: &Selection, count: usize) -> Vec<Candidate<'_>> {
        let length: u64 = self.blocks().map(|(_, block)| block.live_length).sum();
        let average = (length.max(1) as f64 / self.sections().max(1) as f64) as f32;
        let (mut best, mut threshold, mut scores) = (Vec::new(), f32::MIN_POSITIVE, Vec::new());
        // Even fetching a path is a cache miss.
        let everything = selection.is_everything();
        let is_selected = |document: &Arc<Document>| everything || selection.contains(&document.path);
        for (segment, block) in self.blocks() {
            if !score(block, query, average, &mut scores) {
                continue;
            }
            for (group, scores) in scores.chunks(GROUP).enumerate() {
                // Without a branch, so that it compiles to a few vector instructions.
                if !scores.iter().fold(false, |any, &score| any | (score >= threshold)) {
                    continue;
                }
                for (index, &score) in (group * GROUP..).zip(scores) {
                    let section = (score >= threshold).then(|| segment.section(block, index)).flatten();
                    if let Some((document, number)) = section.filter(|(document, _)| is_selected(document)) {
                        best.push(Candidate { score, document, number });
                    }
                }
                if best.len() > 2 * count {
                    threshold = best.select_nth_unstable_by(count, order).1.score;
                    best.truncate(count);
                }
            }
        }
        best.sort_unstable_by(order);
        best.truncate(count);
        best
    }
}

const GROUP: usize = 32;

/// Sets the score of each of the block's sections, unless none has any of the terms.
fn score(block: &Block, query: &Query, average_length: f32, scores: &mut Vec<f32>) -> bool {
    let (fixed, for_each_word) = (K1 * (1.0 - B), K1 * B / average_length);
    scores.clear();
    for term in &query.terms {
        let (postings, ceiling) = (block.postings(&term.text), term.weight * (K1 + 1.0));
        if !postings.sections.is_empty() {
            scores.resize(block.lengths.len(), 0.0);
        }
        for (&section, &count) in postings.sections.iter().zip(postings.counts) {
            let (count, length) = (f32::from(count), block.lengths[section as usize] as f32);
            scores[section as usize] +=
                term.floor + ceiling * count / (count + fixed + for_each_word * length);
        }
    }
    !scores.is_empty()
}

fn order(a: &Candidate, b: &Candidate) -> Ordering {
    b.score.total_cmp(&a.score).then_with(|| (&a.document.path, a.number).cmp(&(&b.document.path, b.number)))
}

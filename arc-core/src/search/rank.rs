//! Sections in order of score, worked out only as far as they are asked for.

use std::cmp::{Ordering, Reverse};
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use super::block::{Block, Postings};
use super::bounds;
use super::score::{self, Term};
use super::segment::Segment;
use super::segments::Segments;
use crate::workspace::{Document, Filter, Section};

/// Documents wait in groups, since most of them are never reached.
const GROUP: usize = 32;

/// A section with a score. The greater comes first: the higher score, then the earlier path and line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scored<'a> {
    pub score: f32,
    pub document: &'a Document,
    /// The section's number in its document.
    pub number: usize,
}

impl<'a> Scored<'a> {
    pub(super) fn section(&self) -> &'a Section {
        &self.document.sections()[self.number]
    }

    pub(super) fn text(&self) -> &'a str {
        self.document.text_of(self.section())
    }
}

impl Ord for Scored<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_place = || (other.document.path(), other.number).cmp(&(self.document.path(), self.number));
        self.score.total_cmp(&other.score).then_with(by_place)
    }
}

impl PartialOrd for Scored<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored<'_> {}

/// Some of a block's documents, by the block's index and their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pending {
    Group(u32, u32),
    Part(u32, u32),
}

/// A block that has some of the terms.
#[derive(Debug)]
struct Source<'a> {
    segment: &'a Segment,
    block: &'a Block,
    /// For each term.
    postings: Vec<Postings<'a>>,
    /// For each part.
    bounds: Vec<f32>,
}

/// Its methods take the terms that it was made with.
#[derive(Debug)]
pub(super) struct Ranking<'a> {
    filter: Filter,
    sources: Vec<Source<'a>>,
    /// With the bits of their highest bound, which are ordered as positive numbers are.
    pending: BinaryHeap<(u32, Reverse<Pending>)>,
    sections: BinaryHeap<Scored<'a>>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(segments: &'a Segments, terms: &[Term], filter: Filter) -> Self {
        let source = |(segment, block): (_, &'a Block)| {
            let postings: Vec<_> = terms.iter().map(|term| block.postings(&term.text)).collect();
            let has_any = postings.iter().any(|postings| !postings.sections.is_empty());
            has_any.then(|| Source {
                segment,
                block,
                bounds: bounds::of_parts(block, terms, &postings),
                postings,
            })
        };
        let sources: Vec<_> = segments.blocks().filter_map(source).collect();
        let groups = (0..).zip(&sources).flat_map(|(block, source)| {
            (0..).zip(source.bounds.chunks(GROUP)).filter_map(move |(group, bounds)| {
                let highest = bounds.iter().map(|bound| bound.to_bits()).max().filter(|&bits| bits > 0)?;
                Some((highest, Reverse(Pending::Group(block, group))))
            })
        });
        Self { filter, pending: groups.collect(), sources, sections: BinaryHeap::new() }
    }

    /// Takes the next section, if its score is `wanted`, as any higher one must be.
    pub(super) fn next_if(&mut self, terms: &[Term], wanted: impl Fn(f32) -> bool) -> Option<Scored<'a>> {
        while let Some(&(bits, Reverse(pending))) = self.pending.peek()
            && self.sections.peek().is_none_or(|section| section.score.to_bits() <= bits)
        {
            if !wanted(f32::from_bits(bits)) {
                return None;
            }
            self.pending.pop();
            self.expand(pending, terms);
        }
        self.sections.peek_mut().filter(|section| wanted(section.score)).map(PeekMut::pop)
    }

    fn expand(&mut self, pending: Pending, terms: &[Term]) {
        match pending {
            Pending::Group(block, group) => {
                let bounds = self.sources[block as usize].bounds.iter();
                let parts = (group * GROUP as u32..).zip(bounds.skip(group as usize * GROUP).take(GROUP));
                let matching = parts.filter(|(_, bound)| **bound > 0.0);
                self.pending.extend(
                    matching.map(|(part, bound)| (bound.to_bits(), Reverse(Pending::Part(block, part)))),
                );
            }
            Pending::Part(block, index) => {
                let Source { segment, block, postings, .. } = &self.sources[block as usize];
                let part = &block.parts[index as usize];
                if let Some(document) =
                    segment.document(part).filter(|document| self.filter.matches(document))
                {
                    let scores = score::sections(block, part, terms, postings);
                    self.sections.extend(scores.map(|(number, score)| Scored { score, document, number }));
                }
            }
        }
    }
}

//! Sections in order of score, worked out only as far as they are asked for.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::block::Block;
use super::score::{self, PartScores, Scratch, Term};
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

#[derive(Debug)]
pub(super) struct Ranking<'a> {
    filter: Filter,
    blocks: Vec<(&'a Segment, &'a Block, PartScores)>,
    /// With the bits of their best score, which are ordered as positive numbers are.
    pending: BinaryHeap<(u32, Reverse<Pending>)>,
    sections: BinaryHeap<Scored<'a>>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(segments: &'a Segments, terms: &[Term], filter: Filter) -> Self {
        let mut scratch = Scratch::default();
        let score = |(segment, block)| Some((segment, block, score::parts(block, terms, &mut scratch)?));
        let blocks: Vec<_> = segments.blocks().filter_map(score).collect();
        let groups = (0..).zip(&blocks).flat_map(|(block, (.., scores))| {
            (0..).zip(scores.best.chunks(GROUP)).filter_map(move |(group, best)| {
                let best = best.iter().map(|score| score.to_bits()).max().filter(|&bits| bits > 0)?;
                Some((best, Reverse(Pending::Group(block, group))))
            })
        });
        Self { filter, pending: groups.collect(), blocks, sections: BinaryHeap::new() }
    }

    /// No section that is still to come scores more.
    pub(super) fn bound(&self) -> Option<f32> {
        let pending = self.pending.peek().map(|(bits, _)| *bits);
        pending.max(self.sections.peek().map(|section| section.score.to_bits())).map(f32::from_bits)
    }

    /// `terms` are those that it was made with.
    pub(super) fn next(&mut self, terms: &[Term]) -> Option<Scored<'a>> {
        while let Some(&(bits, Reverse(pending))) = self.pending.peek()
            && self.sections.peek().is_none_or(|section| section.score.to_bits() <= bits)
        {
            self.pending.pop();
            self.expand(pending, terms);
        }
        self.sections.pop()
    }

    fn expand(&mut self, pending: Pending, terms: &[Term]) {
        match pending {
            Pending::Group(block, group) => {
                let parts =
                    (0..).zip(&self.blocks[block as usize].2.best).skip(group as usize * GROUP).take(GROUP);
                let matching = parts.filter(|(_, best)| **best > 0.0);
                self.pending.extend(
                    matching.map(|(part, best)| (best.to_bits(), Reverse(Pending::Part(block, part)))),
                );
            }
            Pending::Part(block, index) => {
                let (segment, block, scores) = &self.blocks[block as usize];
                let (part, own) = (&block.parts[index as usize], scores.own[index as usize]);
                let Some(document) = segment.document(part).filter(|document| self.filter.matches(document))
                else {
                    return;
                };
                let sections = (part.first_section as usize..).zip(score::sections(block, part, terms));
                let matching = sections.filter(|(_, score)| *score > 0.0);
                self.sections.extend(matching.map(|(number, score)| Scored {
                    score: score + own,
                    document,
                    number,
                }));
            }
        }
    }
}

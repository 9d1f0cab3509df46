//! Keeping segments in step with some documents.

use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::analyzer::Analyzer;
use super::block::Block;
use super::bounds;
use super::segment::{Segment, size};
use crate::error::Result;
use crate::policy::Language;
use crate::text;
use crate::workspace::{Document, Job, parallel};

/// The text in one segment. The upper bound is also the most that one edit makes it build again.
const SEGMENT_BYTES: std::ops::RangeInclusive<usize> = 256 << 10..=32 << 20;
/// Indexing more than this is reported as progress.
const SLOW_BYTES: usize = 16 << 20;

/// Scores depend on the live documents alone, not on the edits that led to them.
#[derive(Debug, Default)]
pub(super) struct Segments {
    pub language: Language,
    pub section_count: usize,
    segments: Vec<Segment>,
}

impl Segments {
    pub(super) fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    /// Deletes the documents that are not among these, and indexes those that are new. If that is
    /// cancelled, the finished segments are kept and the next update goes on from there.
    pub(super) fn update(&mut self, documents: &[Document], job: Job) -> Result<()> {
        let mut missing: HashSet<_, RandomState> = documents.iter().map(Document::id).collect();
        for segment in &mut self.segments {
            segment.retain(|document| missing.remove(&document.id()));
        }
        let mut batch: Vec<_> =
            documents.iter().filter(|document| missing.contains(&document.id())).cloned().collect();
        self.merge_into(&mut batch);
        self.build(&batch, job);
        self.normalize_lengths();
        job.cancel.check()
    }

    fn normalize_lengths(&mut self) {
        let live = self.blocks().flat_map(|(_, block)| &block.parts).filter(|part| !part.is_deleted);
        let (parts, sections, length) = live.fold((0, 0, 0), |(parts, sections, length), part| {
            (parts + 1, sections + part.rows.len(), length + part.length)
        });
        let average = |count: usize| (length.max(1) as f64 / count.max(1) as f64) as f32;
        for block in self.segments.iter_mut().flat_map(|segment| &mut segment.blocks) {
            bounds::set_averages(block, [sections, parts].map(average));
        }
        self.section_count = sections;
    }

    /// Adds to the batch the documents of wasteful segments, and of segments not much larger than it.
    /// So dead postings are bounded, and small segments merge as the digits of a binary counter do.
    fn merge_into(&mut self, batch: &mut Vec<Document>) {
        batch.extend(
            self.segments.extract_if(.., |segment| segment.is_wasteful()).flat_map(Segment::into_documents),
        );
        self.segments.sort_by_key(|segment| std::cmp::Reverse(segment.live_size()));
        let mut total: usize = batch.iter().map(size).sum();
        while let Some(small) = self
            .segments
            .pop_if(|s| s.live_size() <= 2 * total && s.live_size() + total <= *SEGMENT_BYTES.end())
        {
            total += small.live_size();
            batch.extend(small.into_documents());
        }
    }

    fn build(&mut self, batch: &[Document], job: Job) {
        let total: usize = batch.iter().map(size).sum();
        if total > SLOW_BYTES {
            (job.progress)(&format!("indexing {}", text::counted(batch.len(), "document")));
        }
        let threads = if total > *SEGMENT_BYTES.start() { parallel::threads() } else { 1 };
        let share = total / total.div_ceil(*SEGMENT_BYTES.end()).max(1).next_multiple_of(threads) + 1;
        let (share, mut filled) = (share.max(*SEGMENT_BYTES.start()), 0);
        let shares = batch.split_inclusive(|document| {
            filled += size(document);
            let is_full = filled >= share;
            filled %= share;
            is_full
        });
        let (shares, cancel, language): (Vec<_>, _, _) = (shares.collect(), job.cancel, self.language);
        let build = |analyzer: &mut Analyzer, share: &&[Document]| Segment::build(share, analyzer, cancel);
        self.segments
            .extend(parallel::map(&shares, cancel, || Analyzer::new(language), build).into_iter().flatten());
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&Segment, &Block)> {
        self.segments.iter().flat_map(|segment| segment.blocks.iter().map(move |block| (segment, block)))
    }

    /// How many sections have the term.
    pub(super) fn frequency(&self, term: &str) -> usize {
        self.blocks().map(|(_, block)| block.frequency(term)).sum()
    }
}

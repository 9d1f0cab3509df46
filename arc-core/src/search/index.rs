//! Keeping segments in step with a snapshot.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use foldhash::fast::RandomState;

use super::analyzer::Analyzer;
use super::segment::{Block, Segment, weight};
use crate::error::Result;
use crate::policy::Language;
use crate::text;
use crate::workspace::{Document, Job, Snapshot, parallel};

/// The text in one segment. The upper bound is also the most that one edit makes it build again.
const SEGMENT_BYTES: std::ops::RangeInclusive<usize> = 256 << 10..=16 << 20;

/// A BM25 index of sections. Its answers depend on the snapshot alone, not on the edits that led to
/// it: counts and lengths leave out what is struck out.
#[derive(Debug, Default)]
pub(crate) struct Index {
    pub(super) language: Language,
    segments: Vec<Segment>,
    /// The snapshot that is indexed in full. Holding it weakly keeps its address from being reused.
    current: Weak<Snapshot>,
}

impl Index {
    /// Strikes out the documents that the snapshot lacks, and indexes those that are new. If that is
    /// cancelled, the finished segments are kept and the next update goes on from there.
    pub(crate) fn update(&mut self, snapshot: &Arc<Snapshot>, language: Language, job: Job) -> Result<()> {
        if language != self.language {
            *self = Self { language, ..Self::default() };
        } else if self.current.as_ptr() == Arc::as_ptr(snapshot) {
            return Ok(());
        }
        self.current = Weak::new();
        let mut missing: HashSet<_, RandomState> = snapshot.documents.iter().map(Arc::as_ptr).collect();
        for segment in &mut self.segments {
            segment.retain(|document| missing.remove(&Arc::as_ptr(document)));
        }
        let is_missing = |document: &&Arc<Document>| missing.contains(&Arc::as_ptr(document));
        let mut batch: Vec<_> = snapshot.documents.iter().filter(is_missing).cloned().collect();
        self.dissolve_into(&mut batch);
        self.build(&batch, job)?;
        self.current = Arc::downgrade(snapshot);
        Ok(())
    }

    /// Adds to the batch the documents of wasteful segments, and of segments not much larger than it.
    /// So dead postings are bounded, and small segments merge as the digits of a binary counter do.
    fn dissolve_into(&mut self, batch: &mut Vec<Arc<Document>>) {
        batch.extend(
            self.segments.extract_if(.., |segment| segment.is_wasteful()).flat_map(Segment::into_documents),
        );
        self.segments.sort_by_key(|segment| std::cmp::Reverse(segment.live_weight()));
        let mut size: usize = batch.iter().map(|document| weight(document)).sum();
        while let Some(small) = self
            .segments
            .pop_if(|s| s.live_weight() <= 2 * size && s.live_weight() + size <= *SEGMENT_BYTES.end())
        {
            size += small.live_weight();
            batch.extend(small.into_documents());
        }
    }

    fn build(&mut self, batch: &[Arc<Document>], job: Job) -> Result<()> {
        let total: usize = batch.iter().map(|document| weight(document)).sum();
        if total > *SEGMENT_BYTES.end() {
            (job.progress)(&format!("indexing {}", text::counted(batch.len(), "document")));
        }
        let threads = if total > *SEGMENT_BYTES.start() { parallel::threads() } else { 1 };
        let size = total / total.div_ceil(*SEGMENT_BYTES.end()).max(1).next_multiple_of(threads) + 1;
        let (size, mut filled) = (size.max(*SEGMENT_BYTES.start()), 0);
        let shares = batch.split_inclusive(|document| {
            filled += weight(document);
            let is_full = filled >= size;
            filled %= size;
            is_full
        });
        let (shares, cancel, language): (Vec<_>, _, _) = (shares.collect(), job.cancel, self.language);
        let build =
            |analyzer: &mut Analyzer, share: &&[Arc<Document>]| Segment::build(share, analyzer, cancel);
        self.segments
            .extend(parallel::map(&shares, cancel, || Analyzer::new(language), build).into_iter().flatten());
        cancel.check()
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&Segment, &Block)> {
        self.segments.iter().flat_map(Segment::blocks)
    }

    pub(crate) fn sections(&self) -> usize {
        self.blocks().map(|(_, block)| block.live_sections).sum()
    }

    /// How many sections have the term.
    pub(super) fn frequency(&self, term: &str) -> usize {
        self.blocks().map(|(_, block)| block.live(block.postings(term))).sum()
    }
}

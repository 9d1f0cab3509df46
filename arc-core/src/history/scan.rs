//! Going along a trail for the commits that answer a question, from a bookmark and until a deadline.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::reader::{Gaps, Reader};
use super::trail::{Route, Step, Trail};
use super::{CommitId, Delta, Details, Result, View};

/// Threads pay only once this many commits have had nothing to show.
const MISSES_BEFORE_THREADS: usize = 64;
const MAX_THREADS: usize = 4;
const MAX_BATCH: usize = 4096;
/// Neighbouring commits share trees and deltas, so each thread takes long runs of them.
const RUNS_PER_THREAD: usize = 2;

/// What a scan looks for.
pub(crate) trait Question: Sync {
    /// The changes that the commit has to show. A commit with none is passed over.
    fn ask(&self, probe: Probe<'_>) -> Result<Vec<Delta>>;
}

/// One commit on a trail, and the means to look into it.
pub(crate) struct Probe<'a> {
    pub(super) reader: &'a mut Reader,
    pub(super) route: &'a Route,
    pub(super) step: &'a Step,
}

/// A place on a trail: the short hash of its HEAD, an index, and the short hash of the commit there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bookmark(String, usize, String);

impl Bookmark {
    pub(crate) fn is_at(&self, commit: CommitId) -> bool {
        self.2 == commit.to_string()
    }
}

pub(crate) enum Next {
    Found(Found),
    /// The time is up, and this is where to go on.
    Paused(Bookmark),
    End,
}

pub(crate) struct Found {
    pub commit: Details,
    pub deltas: Vec<Delta>,
    /// A scan that starts here finds this commit first.
    pub at: Bookmark,
}

pub(crate) struct Scan<'a, 'h> {
    pub(super) view: &'a mut View<'h>,
    trail: Trail,
    first: usize,
    next: usize,
    deadline: Option<Instant>,
    hits: usize,
    alarm: Option<(Instant, Box<dyn FnOnce() + 'a>)>,
    /// For the steps from `next` on, last one first: whether the threads found that it shows nothing.
    sifted: Vec<bool>,
    helpers: Vec<Reader>,
}

impl<'h> View<'h> {
    /// Starts at HEAD, or where an earlier scan of the same route left off. There is no scan before
    /// the first commit. However short the `time_limit`, a scan gets past at least one commit.
    pub(crate) fn scan(
        &mut self,
        route: &Route,
        from: Option<&Bookmark>,
        time_limit: Duration,
    ) -> Result<Option<Scan<'_, 'h>>> {
        let pinned = from.map(|Bookmark(head, ..)| self.resolve_pin(head)).transpose()?;
        let Some(head) = pinned.or(self.head()) else { return Ok(None) };
        let trail = self.memo.take_trail(&self.reader, head, route.clone());
        let (alarm, sifted, helpers) = Default::default();
        let mut scan =
            Scan { view: self, trail, first: 0, next: 0, deadline: None, hits: 0, alarm, sifted, helpers };
        if let Some(bookmark) = from {
            scan.first = scan.find(bookmark)?;
            scan.next = scan.first;
        }
        scan.deadline = Instant::now().checked_add(time_limit);
        Ok(Some(scan))
    }
}

impl<'a> Scan<'a, '_> {
    /// Calls `ring` once, if the scan is still going after `delay`.
    pub(crate) fn after(&mut self, delay: Duration, ring: impl FnOnce() + 'a) {
        self.alarm = Some((Instant::now() + delay, Box::new(ring)));
    }

    pub(crate) fn next(&mut self, question: &impl Question) -> Result<Next> {
        while let Some(step) = self.trail.step(self.next, &mut self.view.reader)?.cloned() {
            if self.next > self.first && is_past(self.deadline) {
                return Ok(Next::Paused(self.bookmark(&step)));
            }
            if let Some((_, ring)) = self.alarm.take_if(|alarm| is_past(Some(alarm.0))) {
                ring();
            }
            if self.sifted.is_empty() {
                self.sift(question)?;
            }
            let deltas = match self.sifted.pop() {
                Some(true) => Vec::new(),
                _ => ask(question, &mut self.view.reader, &self.trail.route, &step)?,
            };
            let at = (!deltas.is_empty()).then(|| self.bookmark(&step));
            self.next += 1;
            if let Some(at) = at {
                self.hits += 1;
                return Ok(Next::Found(Found { commit: self.view.reader.details(step.commit)?, deltas, at }));
            }
        }
        Ok(Next::End)
    }

    /// What the scan has had to do without so far.
    pub(crate) fn gaps(&self) -> Gaps {
        let mut gaps = self.trail.gaps;
        self.helpers.iter().chain([&self.view.reader]).for_each(|reader| gaps.add(reader.gaps));
        gaps
    }

    fn bookmark(&self, step: &Step) -> Bookmark {
        Bookmark(self.trail.head.to_string(), self.next, step.commit.to_string())
    }

    fn find(&mut self, bookmark @ Bookmark(_, index, commit): &Bookmark) -> Result<usize> {
        if self.trail.step(*index, &mut self.view.reader)?.is_some_and(|step| bookmark.is_at(step.commit)) {
            return Ok(*index);
        }
        // Under another scope the trail takes other sides of some merges, and may miss the commit.
        let commit = self.view.resolve_pin(commit)?;
        let time = self.view.reader.node(commit)?.time;
        self.trail.step(usize::MAX, &mut self.view.reader)?;
        let steps = &self.trail.steps;
        let same = steps.iter().position(|step| step.commit == commit);
        Ok(same.or_else(|| steps.iter().position(|step| step.time < time)).unwrap_or(steps.len()))
    }

    /// When hits are rare, rules out a batch of the coming steps on several threads. The batch is
    /// as long as the fruitless way so far, so at most half of the work is for nothing.
    fn sift(&mut self, question: &impl Question) -> Result<()> {
        let misses = self.next - self.first - self.hits;
        if misses < MISSES_BEFORE_THREADS.max(4 * self.hits) || matches!(self.trail.route, Route::File(_)) {
            return Ok(());
        }
        if self.helpers.is_empty() {
            let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
            self.helpers.resize_with(threads, || self.view.reader.fork());
        }
        let end = self.next + misses.min(MAX_BATCH);
        self.trail.step(end - 1, &mut self.view.reader)?;
        let Trail { steps, route, .. } = &self.trail;
        let steps = &steps[self.next..end.min(steps.len())];

        let run = steps.len().div_ceil(self.helpers.len() * RUNS_PER_THREAD);
        let barren: Vec<_> = steps.iter().map(|_| AtomicBool::new(false)).collect();
        let (taken, deadline) = (AtomicUsize::new(0), self.deadline);
        // Whatever is not ruled out here, an error included, is met again by `next`.
        let work = |reader: &mut Reader| {
            while let Some(start) = Some(taken.fetch_add(run, Relaxed)).filter(|&start| start < steps.len()) {
                let pairs = steps.iter().zip(&barren).skip(start).take(run);
                for (step, barren) in pairs.take_while(|_| !is_past(deadline)) {
                    barren.store(
                        ask(question, reader, route, step).is_ok_and(|deltas| deltas.is_empty()),
                        Relaxed,
                    );
                }
            }
        };
        std::thread::scope(|threads| {
            let mut readers = self.helpers.iter_mut();
            let own = readers.next();
            for reader in readers {
                // If no thread is to be had, this one does all the runs.
                let _ = std::thread::Builder::new()
                    .name("arc-history".into())
                    .spawn_scoped(threads, || work(reader));
            }
            own.into_iter().for_each(work);
        });
        self.sifted = barren.into_iter().rev().map(AtomicBool::into_inner).collect();
        Ok(())
    }
}

impl Drop for Scan<'_, '_> {
    fn drop(&mut self) {
        let spent = Trail::new(self.trail.head, Route::Folder(String::new()));
        self.view.memo.keep_trail(&self.view.reader, std::mem::replace(&mut self.trail, spent));
    }
}

fn ask(question: &impl Question, reader: &mut Reader, route: &Route, step: &Step) -> Result<Vec<Delta>> {
    Ok(reader.attempt(|reader| question.ask(Probe { reader, route, step }))?.unwrap_or_default())
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Asks which documents each commit changed.
pub(crate) struct Changes;

impl Question for Changes {
    fn ask(&self, Probe { reader, route, step }: Probe<'_>) -> Result<Vec<Delta>> {
        let deltas = step.deltas(reader, route)?;
        reader.pair(deltas, None)
    }
}

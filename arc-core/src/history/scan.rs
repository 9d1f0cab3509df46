//! Going along a walk for the commits that answer a query, from a bookmark and until a deadline.

use std::num::NonZero;
use std::ops::Not;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::cache::{Cache, CacheKey};
use super::error::{Error, Result};
use super::id::CommitId;
use super::reader::Reader;
use super::walk::{Plan, Step, Target, Walk};

/// Threads pay only once this many commits have had nothing to show.
const MISSES_BEFORE_THREADS: usize = 64;
const MAX_THREADS: usize = 4;
const MAX_BATCH: usize = 4096;
/// Neighbouring commits share trees and deltas, so each thread takes long runs of them.
const RUNS_PER_THREAD: usize = 2;

/// What a scan looks for.
pub(super) trait Query: Sync {
    type Found;

    /// What the commit has to show, if anything.
    fn ask(&self, reader: &mut Reader, target: &Target, step: &Step) -> Result<Option<Self::Found>>;
}

/// A place in a [`Log`](super::Log) or a [`Search`](super::Search), from which it can be resumed.
///
/// It serialises to a few dozen bytes, and works in any process. It is tied to the HEAD at which the walk
/// began, so commits that land later change nothing. A forged one reaches nothing new.
// The short hash of that HEAD, an index, the short hash of the commit there, and whether that has been given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark(String, usize, String, #[serde(default, skip_serializing_if = "Not::not")] bool);

impl Bookmark {
    /// Moves back over the last commit that was given, so that a resumed walk gives it again.
    #[must_use]
    pub fn before_last(self) -> Self {
        Self(self.0, self.1, self.2, false)
    }

    /// Whether a walk that is resumed here starts by looking at this commit.
    pub fn is_at(&self, commit: CommitId) -> bool {
        !self.3 && self.2 == commit.to_string()
    }
}

pub(super) enum Next<T> {
    /// With the place after it.
    Found(T, Bookmark),
    /// The time is up, and this is where to go on.
    Paused(Bookmark),
    End,
}

pub(super) struct Scan {
    walk: Walk,
    cache: Cache,
    key: CacheKey,
    first: usize,
    next: usize,
    hits: usize,
    /// When to pause, and the step that must be passed first.
    deadline: Option<(Instant, usize)>,
    /// For the steps from `next` on, last one first: whether the threads found that it shows nothing.
    ruled_out: Vec<bool>,
    workers: Vec<Reader>,
}

impl Scan {
    /// Starts at HEAD, or where an earlier scan left off. There is no scan before the first commit.
    pub(super) fn start(
        reader: &mut Reader,
        cache: &Cache,
        plan: Plan,
        from: Option<&Bookmark>,
    ) -> Result<Option<Self>> {
        let pinned = from.map(|Bookmark(head, ..)| resolve_pin(reader, cache, head)).transpose()?;
        let Some(head) = pinned.or(reader.database.head) else { return Ok(None) };
        let key = CacheKey::of(reader);
        let walk = cache.take_walk(&key, head, plan);
        let (first, next, hits, deadline, ruled_out, workers) = Default::default();
        let mut scan =
            Self { walk, cache: cache.clone(), key, first, next, hits, deadline, ruled_out, workers };
        if let Some(bookmark) = from {
            scan.first = scan.find(reader, bookmark)?;
            scan.next = scan.first;
        }
        Ok(Some(scan))
    }

    /// However near the deadline, the scan gets past at least one more commit.
    pub(super) fn pause_at(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline.map(|deadline| (deadline, self.next));
    }

    pub(super) fn target(&self) -> &Target {
        &self.walk.plan.target
    }

    /// Adds to the reader's gaps what the walk and the other threads had to do without.
    pub(super) fn next<Q: Query>(&mut self, reader: &mut Reader, query: &Q) -> Result<Next<Q::Found>> {
        let next = self.advance(reader, query);
        self.workers
            .iter()
            .map(|worker| worker.gaps)
            .chain([self.walk.gaps])
            .for_each(|gaps| reader.gaps.add(gaps));
        next
    }

    fn advance<Q: Query>(&mut self, reader: &mut Reader, query: &Q) -> Result<Next<Q::Found>> {
        while let Some(step) = self.walk.step(self.next, reader)?.cloned() {
            if self.deadline.is_some_and(|(deadline, first)| self.next > first && Instant::now() >= deadline)
            {
                return Ok(Next::Paused(self.bookmark(self.next, &step, false)));
            }
            if self.ruled_out.is_empty() {
                self.rule_out(reader, query)?;
            }
            let found = match self.ruled_out.pop() {
                Some(true) => None,
                _ => ask(query, reader, self.target(), &step)?,
            };
            self.next += 1;
            if let Some(found) = found {
                self.hits += 1;
                return Ok(Next::Found(found, self.bookmark(self.next - 1, &step, true)));
            }
        }
        Ok(Next::End)
    }

    fn bookmark(&self, index: usize, step: &Step, given: bool) -> Bookmark {
        Bookmark(self.walk.head.to_string(), index, step.commit.to_string(), given)
    }

    fn find(&mut self, reader: &mut Reader, Bookmark(_, index, commit, given): &Bookmark) -> Result<usize> {
        if self.walk.step(*index, reader)?.is_some_and(|step| step.commit.to_string() == *commit) {
            return Ok(index + usize::from(*given));
        }
        // Under another scope the walk takes other sides of some merges, and may miss the commit.
        let commit = resolve_pin(reader, &self.cache, commit)?;
        let time = reader.node(commit)?.time;
        self.walk.step(usize::MAX, reader)?;
        let steps = &self.walk.steps;
        let same =
            steps.iter().position(|step| step.commit == commit).map(|index| index + usize::from(*given));
        Ok(same.or_else(|| steps.iter().position(|step| step.time < time)).unwrap_or(steps.len()))
    }

    /// When hits are rare, rules out a batch of the coming steps on several threads. The batch is
    /// as long as the fruitless way so far, so at most half of the work is for nothing.
    fn rule_out(&mut self, reader: &mut Reader, query: &impl Query) -> Result<()> {
        let misses = self.next - self.first - self.hits;
        if misses < MISSES_BEFORE_THREADS.max(4 * self.hits) || matches!(self.target(), Target::File(_)) {
            return Ok(());
        }
        if self.workers.is_empty() {
            let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
            self.workers.resize_with(threads, || reader.fork());
        }
        let end = self.next + misses.min(MAX_BATCH);
        self.walk.step(end - 1, reader)?;
        let Walk { steps, plan, .. } = &self.walk;
        let steps = &steps[self.next..end.min(steps.len())];

        let run = steps.len().div_ceil(self.workers.len() * RUNS_PER_THREAD);
        let ruled_out: Vec<_> = steps.iter().map(|_| AtomicBool::new(false)).collect();
        let (taken, deadline) = (AtomicUsize::new(0), self.deadline);
        let in_time = || deadline.is_none_or(|(deadline, _)| Instant::now() < deadline);
        // Whatever is not ruled out here, an error included, is met again by `advance`.
        let work = |reader: &mut Reader| {
            while let Some(start) = Some(taken.fetch_add(run, Relaxed)).filter(|&start| start < steps.len()) {
                for (step, flag) in
                    steps.iter().zip(&ruled_out).skip(start).take(run).take_while(|_| in_time())
                {
                    flag.store(matches!(ask(query, reader, &plan.target, step), Ok(None)), Relaxed);
                }
            }
        };
        std::thread::scope(|threads| {
            let mut readers = self.workers.iter_mut();
            let own = readers.next();
            for reader in readers {
                // If no thread is to be had, this one does all the runs.
                let _ = std::thread::Builder::new()
                    .name("arc-history".into())
                    .spawn_scoped(threads, || work(reader));
            }
            own.into_iter().for_each(work);
        });
        // What the deadline cut short is left for another batch.
        let mut ruled_out: Vec<_> = ruled_out.into_iter().map(AtomicBool::into_inner).collect();
        if !in_time() {
            ruled_out.truncate(ruled_out.iter().take_while(|&&flag| flag).count());
        }
        ruled_out.reverse();
        self.ruled_out = ruled_out;
        Ok(())
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        let spent = Walk::new(self.walk.head, self.walk.plan.clone());
        self.cache.keep_walk(&self.key, std::mem::replace(&mut self.walk, spent));
    }
}

fn ask<Q: Query>(query: &Q, reader: &mut Reader, target: &Target, step: &Step) -> Result<Option<Q::Found>> {
    Ok(reader.attempt(|reader| query.ask(reader, target, step))?.flatten())
}

/// The commit that a bookmark names by its short hash. HEAD must still descend from it.
fn resolve_pin(reader: &mut Reader, cache: &Cache, pin: &str) -> Result<CommitId> {
    if let Some(head) = reader.database.head.filter(|head| head.to_string() == pin) {
        return Ok(head);
    }
    cache.with_ancestors(reader, |reader, ancestors| reader.resolve(pin, ancestors)).map_err(|error| {
        if error.code() == crate::Code::InvalidRevision { Error::StaleBookmark } else { error }
    })
}

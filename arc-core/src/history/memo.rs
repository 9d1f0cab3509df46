//! What one call leaves for the next, so that a later page need not walk from HEAD again.
//!
//! Nothing here is needed for a right answer. A call takes a walk out and puts it back when it is
//! done, so no lock is held while anything is read.

use std::collections::VecDeque;
use std::sync::Arc;

use gix::ObjectId;
use parking_lot::Mutex;

use super::CommitId;
use super::reader::Reader;
use super::revision::Ancestors;
use super::trail::{Route, Trail};
use crate::policy::Scope;

const MAX_TRAILS: usize = 8;
/// In all the trails together, and again among the ancestors. A step takes about 200 bytes.
const MAX_COMMITS: usize = 500_000;

#[derive(Debug, Default)]
pub(super) struct Memo(Mutex<Option<Kept>>);

#[derive(Debug)]
struct Kept {
    scope: Arc<Scope>,
    shallow: Arc<[ObjectId]>,
    depth: usize,
    /// The most recently used first.
    trails: VecDeque<Trail>,
    ancestors: Option<Ancestors>,
}

impl Memo {
    pub(super) fn take_trail(&self, reader: &Reader, head: CommitId, route: Route) -> Trail {
        let kept = self.with(reader, |kept| {
            let index = kept.trails.iter().position(|trail| trail.head == head && trail.route == route)?;
            kept.trails.remove(index)
        });
        kept.unwrap_or_else(|| Trail::new(head, route))
    }

    pub(super) fn keep_trail(&self, reader: &Reader, trail: Trail) {
        // A fetch may bring what was missing, and the trail would then go another way.
        if trail.gaps.missing || trail.steps.len() > MAX_COMMITS {
            return;
        }
        self.with(reader, |kept| {
            kept.trails.retain(|other| other.head != trail.head || other.route != trail.route);
            kept.trails.push_front(trail);
            kept.trails.truncate(MAX_TRAILS);
            while kept.trails.iter().map(|trail| trail.steps.len()).sum::<usize>() > MAX_COMMITS {
                kept.trails.pop_back();
            }
        });
    }

    pub(super) fn take_ancestors(&self, reader: &Reader, head: CommitId) -> Ancestors {
        let kept = self.with(reader, |kept| kept.ancestors.take());
        kept.filter(|ancestors| ancestors.head == head).unwrap_or_else(|| Ancestors::of(head))
    }

    pub(super) fn keep_ancestors(&self, reader: &Reader, ancestors: Ancestors) {
        if !reader.gaps.missing && ancestors.known() <= MAX_COMMITS {
            self.with(reader, |kept| kept.ancestors = Some(ancestors));
        }
    }

    /// Forgets everything first, unless it was learned with the reader's scope and view of the repository.
    fn with<T>(&self, reader: &Reader, work: impl FnOnce(&mut Kept) -> T) -> T {
        let (shallow, depth) = (&reader.repository.shallow, reader.repository.way_down.len());
        let mut kept = self.0.lock();
        kept.take_if(|kept| {
            !Arc::ptr_eq(&kept.scope, &reader.scope) || kept.shallow != *shallow || kept.depth != depth
        });
        work(kept.get_or_insert_with(|| Kept {
            scope: Arc::clone(&reader.scope),
            shallow: Arc::clone(shallow),
            depth,
            trails: VecDeque::new(),
            ancestors: None,
        }))
    }
}

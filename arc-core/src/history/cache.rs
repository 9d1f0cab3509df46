//! What one walk leaves for the next, so that a later page need not start from HEAD again.
//!
//! A walk is taken out and put back when it is done, so no lock is held while anything is read.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use parking_lot::Mutex;

use super::id::CommitId;
use super::reader::Reader;
use super::revision::Ancestors;
use super::walk::{Plan, Walk};
use crate::policy::Scope;

const MAX_WALKS: usize = 8;
/// In all the walks together, and again among the ancestors. A step takes about 200 bytes.
const MAX_COMMITS: usize = 500_000;

/// Remembers the last few walks, for a program that opens a repository again and again.
///
/// With one, a log that is resumed from a [`Bookmark`](super::Bookmark) does not retrace its way from HEAD.
/// No answer depends on it. It keeps no file open. Clones share their memory, and dropping the last frees it.
#[derive(Debug, Clone, Default)]
pub struct Cache(Arc<Mutex<Option<Contents>>>);

/// All that a walk depends on, beside its plan.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct CacheKey {
    scope: Scope,
    top: PathBuf,
    shallow: Arc<[ObjectId]>,
}

#[derive(Debug)]
struct Contents {
    key: CacheKey,
    /// The most recently used first.
    walks: VecDeque<Walk>,
    ancestors: Option<Ancestors>,
}

impl CacheKey {
    pub(super) fn of(reader: &Reader) -> Self {
        let database = &reader.database;
        Self {
            scope: reader.scope.clone(),
            top: database.top.clone(),
            shallow: Arc::clone(&database.shallow),
        }
    }
}

impl Cache {
    pub(super) fn take_walk(&self, key: &CacheKey, head: CommitId, plan: Plan) -> Walk {
        let kept = self.with(key, |contents| {
            let index = contents.walks.iter().position(|walk| walk.head == head && walk.plan == plan)?;
            contents.walks.remove(index)
        });
        kept.unwrap_or_else(|| Walk::new(head, plan))
    }

    pub(super) fn keep_walk(&self, key: &CacheKey, walk: Walk) {
        // A fetch may bring what was missing, and the walk would then go another way.
        if walk.gaps.missing || walk.steps.len() > MAX_COMMITS {
            return;
        }
        self.with(key, |Contents { walks, .. }| {
            walks.retain(|other| other.head != walk.head || other.plan != walk.plan);
            walks.push_front(walk);
            walks.truncate(MAX_WALKS);
            while walks.iter().map(|walk| walk.steps.len()).sum::<usize>() > MAX_COMMITS {
                walks.pop_back();
            }
        });
    }

    /// Lends `work` the ancestors of HEAD that are known so far.
    pub(super) fn with_ancestors<T>(
        &self,
        reader: &mut Reader,
        work: impl FnOnce(&mut Reader, &mut Option<Ancestors>) -> T,
    ) -> T {
        let key = CacheKey::of(reader);
        let mut ancestors = self.with(&key, |contents| contents.ancestors.take());
        let done = work(reader, &mut ancestors);
        let ancestors = ancestors.filter(|ancestors| !reader.gaps.missing && ancestors.len() <= MAX_COMMITS);
        self.with(&key, |contents| contents.ancestors = ancestors);
        done
    }

    /// Forgets everything first, unless it was learned under the same key.
    fn with<T>(&self, key: &CacheKey, work: impl FnOnce(&mut Contents) -> T) -> T {
        let mut contents = self.0.lock();
        contents.take_if(|contents| contents.key != *key);
        work(contents.get_or_insert_with(|| Contents {
            key: key.clone(),
            walks: VecDeque::new(),
            ancestors: None,
        }))
    }
}

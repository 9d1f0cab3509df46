//! One thread's access to the repository's objects.

use std::sync::Arc;

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::{Find, Kind};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::change::Version;
use super::database::Database;
use super::entries::Lookups;
use super::error::{Error, Result};
use super::graph::Graph;
use crate::cancel::Cancel;
use crate::policy::Scope;
use crate::text::{self, MAX_DOCUMENT_BYTES};

/// A walk wants a tree again within a few commits or never. Keeping more only costs page faults.
const TREES_PER_GENERATION: usize = 16;
const BYTES_PER_GENERATION: usize = 8 << 20;

pub(super) struct Reader {
    pub database: Arc<Database>,
    pub scope: Scope,
    pub cancel: Cancel,
    pub gaps: Gaps,
    pub lookups: Lookups,
    pub visited: Graph,
    pub objects: gix::odb::Handle,
    trees: Trees,
    buffer: Vec<u8>,
}

/// What an answer had to do without.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gaps {
    /// Commits from before the start of a shallow clone.
    pub shallow: bool,
    /// Objects that a partial clone has not fetched.
    pub missing: bool,
    /// Versions over the limit of size.
    pub oversized: bool,
}

/// Two generations: when the young one is full, the old one is dropped.
#[derive(Default)]
struct Trees {
    young: HashMap<ObjectId, Arc<[u8]>>,
    old: HashMap<ObjectId, Arc<[u8]>>,
    young_bytes: usize,
}

impl Reader {
    pub(super) fn new(database: Arc<Database>, scope: Scope, cancel: Cancel) -> Self {
        let objects = database.store.to_cache_arc();
        let bytes = delta_cache_bytes(objects.packed_object_count().unwrap_or(0));
        Self {
            objects: objects.with_pack_cache(move || Box::new(MemoryCappedHashmap::new(bytes))),
            database,
            scope,
            cancel,
            gaps: Gaps::default(),
            lookups: Lookups::default(),
            visited: Graph::default(),
            trees: Trees::default(),
            buffer: Vec::new(),
        }
    }

    /// A reader for another thread.
    pub(super) fn fork(&self) -> Self {
        Self::new(Arc::clone(&self.database), self.scope.clone(), self.cancel.clone())
    }

    pub(super) fn object(&mut self, id: ObjectId, kind: Kind) -> Result<&[u8]> {
        self.cancel.check()?;
        match self.objects.try_find(&id, &mut self.buffer) {
            Ok(Some(found)) if found.kind != kind => Err(Error::Damaged(None)),
            Ok(Some(found)) if found.data.len() as u64 > MAX_DOCUMENT_BYTES => Err(Error::TooLarge),
            Ok(Some(found)) => Ok(found.data),
            // Git knows this one without storing it.
            Ok(None) if id.is_empty_tree() => Ok(&[]),
            Ok(None) => Err(Error::Missing),
            Err(error) if error.is_resource_exhausted() => Err(Error::TooLarge),
            Err(error) => Err(Error::damaged(error)),
        }
    }

    pub(super) fn tree(&mut self, id: ObjectId) -> Result<Arc<[u8]>> {
        if let Some(tree) = self.trees.young.get(&id).or_else(|| self.trees.old.get(&id)) {
            return Ok(Arc::clone(tree));
        }
        let tree = Arc::from(self.object(id, Kind::Tree)?);
        self.trees.keep(id, &tree);
        Ok(tree)
    }

    /// A version decoded as the workspace would decode it, or `None` if it is binary.
    pub(super) fn text(&mut self, version: &Version) -> Result<Option<String>> {
        Ok(match &version.text {
            Some(text) => Some(text.to_string()),
            None => text::decode(self.object(version.blob, Kind::Blob)?.to_vec()).map(|decoded| decoded.text),
        })
    }

    /// Does work that may go undone for want of an object, and notes the gap if it does.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        match work(self) {
            Ok(done) => return Ok(Some(done)),
            Err(Error::Missing) => self.gaps.missing = true,
            Err(Error::TooLarge) => self.gaps.oversized = true,
            Err(error) => return Err(error),
        }
        Ok(None)
    }
}

/// A large repository needs a large cache. In a small one, filling it would take longer than it saves.
fn delta_cache_bytes(objects: u64) -> usize {
    objects.saturating_mul(128).clamp(4 << 20, 64 << 20) as usize
}

impl Gaps {
    pub(super) fn add(&mut self, more: Self) {
        self.shallow |= more.shallow;
        self.missing |= more.missing;
        self.oversized |= more.oversized;
    }
}

impl Trees {
    fn keep(&mut self, id: ObjectId, tree: &Arc<[u8]>) {
        if self.young.len() == TREES_PER_GENERATION || self.young_bytes > BYTES_PER_GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += tree.len();
        self.young.insert(id, Arc::clone(tree));
    }
}

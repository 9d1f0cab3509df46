//! A room's editor buffers, and the cache of its folder: the text and the index.
//!
//! Buffers, text and index each have a lock of their own. So reading a file waits for nothing, and
//! listing or scanning never waits for the index.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use tokio::task::JoinHandle;

use super::RoomState;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::policy::{Language, Scope, Selection};
use crate::search::Index;
use crate::workspace::{Buffers, Job, Mirror, Snapshot};

/// A cache that has not been used for this long is let go.
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// How often a cache is checked for that, and compared with the disk.
const TENDING_PERIOD: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(crate) struct Documents {
    pub buffers: Buffers,
    held: Mutex<Option<Held>>,
}

#[derive(Debug)]
struct Held {
    cache: Arc<Cache>,
    last_used: Instant,
    tender: Option<JoinHandle<()>>,
}

#[derive(Debug)]
struct Cache {
    mirror: Mutex<Mirror>,
    index: Mutex<Index>,
}

impl Documents {
    pub(crate) fn has_buffers(&self) -> bool {
        !self.buffers.is_empty()
    }

    /// The relative path and the bytes of a file of any type that is not hidden, denied or behind a link.
    #[cfg(feature = "store")]
    pub(crate) fn read_visible(
        &self,
        scope: &Scope,
        given: &str,
        max_bytes: u64,
    ) -> Result<(String, Vec<u8>)> {
        crate::workspace::read_bytes(scope, &self.buffers, &scope.visible_file(given)?, max_bytes)
    }

    /// Lets go of the index and its watches, without blocking.
    pub(crate) fn release(&self) {
        let Some(Held { cache, tender, .. }) = self.held.lock().take() else { return };
        tender.inspect(|tender| tender.abort());
        // Freeing a large folder's text takes a while. Without a thread it is freed here.
        let _ = std::thread::Builder::new().name("arc-release".into()).spawn(move || drop(cache));
    }
}

impl RoomState {
    /// The selected documents as they are now.
    pub(crate) fn snapshot(
        self: &Arc<Self>,
        scope: &Arc<Scope>,
        selection: &Selection,
        job: Job,
    ) -> Result<Arc<Snapshot>> {
        lock(&self.cache()?.mirror, job.cancel)?.snapshot(scope, &self.documents.buffers, selection, job)
    }

    /// Runs `work` on the index of all the documents as they are now.
    pub(crate) fn with_index<T>(
        self: &Arc<Self>,
        scope: &Arc<Scope>,
        language: Language,
        job: Job,
        work: impl FnOnce(&Index, &Snapshot) -> T,
    ) -> Result<T> {
        let cache = self.cache()?;
        let mut index = lock(&cache.index, job.cancel)?;
        let snapshot = self.snapshot(scope, &Selection::default(), job)?;
        index.update(&snapshot, language, job)?;
        Ok(work(&index, &snapshot))
    }

    fn cache(self: &Arc<Self>) -> Result<Arc<Cache>> {
        let mut held = self.documents.held.lock();
        self.ensure_open()?;
        let held = held.get_or_insert_with(|| {
            let mirror = Mutex::new(Mirror::new(self.services.watch_folders));
            Held {
                cache: Arc::new(Cache { mirror, index: Mutex::default() }),
                last_used: Instant::now(),
                tender: None,
            }
        });
        held.last_used = Instant::now();
        // A task ends with its runtime, and the next call may come on another.
        if held.tender.as_ref().is_none_or(JoinHandle::is_finished) {
            let runtime = tokio::runtime::Handle::try_current().ok();
            held.tender =
                runtime.map(|runtime| runtime.spawn(tend(Arc::downgrade(self), TENDING_PERIOD, IDLE_LIMIT)));
        }
        Ok(Arc::clone(&held.cache))
    }
}

/// Audits the cache now and then, until it has been idle for long enough to be let go.
async fn tend(room: Weak<RoomState>, period: Duration, idle_limit: Duration) {
    loop {
        tokio::time::sleep(period).await;
        let Some(room) = room.upgrade() else { return };
        let in_use = |held: &&Held| held.last_used.elapsed() < idle_limit;
        let cache = room.documents.held.lock().as_ref().filter(in_use).map(|held| Arc::clone(&held.cache));
        let (Some(cache), Ok(scope)) = (cache, room.scope()) else { return room.documents.release() };
        drop(room);
        let cancel = Cancel::after(period);
        let _stop = cancel.raise_on_drop();
        // What an audit leaves undone, the next call does.
        let audit = move || cache.mirror.try_lock().map(|mut mirror| mirror.audit(&scope, &cancel));
        let _ = tokio::task::spawn_blocking(audit).await;
    }
}

/// Waits for another call's work on the same folder, but not past this call's own end.
fn lock<'a, T>(mutex: &'a Mutex<T>, cancel: &Cancel) -> Result<MutexGuard<'a, T>> {
    loop {
        if let Some(guard) = mutex.try_lock_for(Duration::from_millis(50)) {
            return Ok(guard);
        }
        cancel.check()?;
    }
}

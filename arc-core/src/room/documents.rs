//! A room's workspace and index, and how long their caches are kept.
//!
//! Buffers, text and index each have a lock of their own. So reading a file waits for nothing, and
//! listing or scanning never waits for the index.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::RoomState;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::policy::{Language, Scope};
use crate::search::Index;
use crate::workspace::{Workspace, parallel};

/// A cache that has not been used for this long is let go.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// How often a cache is checked for that, and compared with the disk.
const REFRESH_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(crate) struct Documents {
    /// Made on first use, since that needs the scope.
    workspace: Mutex<Option<Workspace>>,
    cached: Mutex<Option<Cached>>,
}

#[derive(Debug)]
struct Cached {
    index: Arc<Mutex<Index>>,
    last_used: Instant,
    refresher: Option<JoinHandle<()>>,
}

impl Documents {
    pub(crate) fn has_buffers(&self) -> bool {
        self.workspace.lock().as_ref().is_some_and(Workspace::has_buffers)
    }

    /// Lets go of the text, the index and the watches, without blocking.
    pub(crate) fn release(&self) {
        let Some(Cached { index, refresher, .. }) = self.cached.lock().take() else { return };
        refresher.inspect(|refresher| refresher.abort());
        let text = self.workspace.lock().as_ref().map(Workspace::take_cache);
        // Freeing a large folder's text takes a while. Without a thread it is freed here.
        let _ = std::thread::Builder::new().name("arc-release".into()).spawn(move || drop((index, text)));
    }
}

impl RoomState {
    /// The room's documents and buffers, under its scope as that is now.
    ///
    /// Before a listing or a search, call [`keep_documents`](Self::keep_documents), or the cache is never let go.
    pub(crate) fn workspace(&self) -> Result<Workspace> {
        let scope = Scope::clone(&*self.scope()?);
        let new = || Workspace::unchecked(scope.clone()).with_watching(self.services.watch_folders);
        let workspace = self.documents.workspace.lock().get_or_insert_with(new).clone();
        Ok(workspace.with_scope(scope))
    }

    /// Runs `work` on the index of all the documents as they are now.
    pub(crate) fn with_index<T>(
        self: &Arc<Self>,
        workspace: &Workspace,
        language: Language,
        cancel: &Cancel,
        work: impl FnOnce(&Index) -> T,
    ) -> Result<T> {
        let index = self.keep_documents()?;
        let mut index = parallel::lock(&index, cancel)?;
        if index.language() != language {
            *index = Index::new(language);
        }
        index.update(workspace)?;
        Ok(work(&index))
    }

    /// Has the caches kept and refreshed until they have been idle for a while.
    pub(crate) fn keep_documents(self: &Arc<Self>) -> Result<Arc<Mutex<Index>>> {
        let mut cached = self.documents.cached.lock();
        self.ensure_open()?;
        let cached = cached.get_or_insert_with(|| Cached {
            index: Arc::default(),
            last_used: Instant::now(),
            refresher: None,
        });
        cached.last_used = Instant::now();
        // A task ends with its runtime, and the next call may come on another.
        if cached.refresher.as_ref().is_none_or(JoinHandle::is_finished) {
            let runtime = tokio::runtime::Handle::try_current().ok();
            cached.refresher = runtime.map(|runtime| runtime.spawn(refresh_until_idle(Arc::downgrade(self))));
        }
        Ok(Arc::clone(&cached.index))
    }
}

async fn refresh_until_idle(room: Weak<RoomState>) {
    loop {
        tokio::time::sleep(REFRESH_INTERVAL).await;
        let Some(room) = room.upgrade() else { return };
        let cancel = Cancel::after(REFRESH_INTERVAL);
        let _stop = cancel.raise_on_drop();
        let refresh = move || {
            let in_use =
                room.documents.cached.lock().as_ref().is_some_and(|c| c.last_used.elapsed() < IDLE_TIMEOUT);
            match room.workspace().ok().filter(|_| in_use) {
                // What this leaves undone, the next call does.
                Some(workspace) => drop(workspace.with_cancel(cancel).refresh()),
                // That ends this task too.
                None => room.documents.release(),
            }
        };
        let _ = tokio::task::spawn_blocking(refresh).await;
    }
}

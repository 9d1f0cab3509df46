//! Spreading work over the machine's cores, with threads that end with it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

use crate::cancel::Cancel;

const MAX_THREADS: usize = 8;

/// What long work needs from its caller.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub cancel: &'a Cancel,
    /// Told what is being done, if that may take over a second.
    pub progress: &'a dyn Fn(&str),
}

/// Waits for another call's work on the same folder, but not past this call's own end.
pub(crate) fn lock<'a, T>(mutex: &'a Mutex<T>, cancel: &Cancel) -> crate::Result<MutexGuard<'a, T>> {
    loop {
        if let Some(guard) = mutex.try_lock_for(Duration::from_millis(50)) {
            return Ok(guard);
        }
        cancel.check()?;
    }
}

pub(crate) fn threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
}

/// The result of `work` for each task, in order. Once the call is cancelled the remaining tasks
/// are left out, so that the caller can keep what was done before it checks `cancel` itself.
///
/// Each thread has a `state` of its own. A single task runs on the caller's thread.
pub(crate) fn map<T: Sync, S, R: Send>(
    tasks: &[T],
    cancel: &Cancel,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let (mut state, mut done) = (state(), Vec::new());
        while cancel.check().is_ok() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(task) = tasks.get(index) else { break };
            done.push((index, work(&mut state, task)));
        }
        done
    };
    let helpers = if tasks.len() > 1 { threads().min(tasks.len()) - 1 } else { 0 };
    let mut done = thread::scope(|scope| {
        // If no thread can be had, this one does it all.
        let helpers: Vec<_> =
            (0..helpers).filter_map(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let mut done = worker();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// [`map`] for items that are too small to be tasks: they are handed out `batch` at a time.
pub(crate) fn map_batched<T: Sync, S, R: Send>(
    items: &[T],
    batch: usize,
    cancel: &Cancel,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let batches: Vec<_> = items.chunks(batch).collect();
    let each = |state: &mut S, batch: &&[T]| batch.iter().map(|item| work(state, item)).collect::<Vec<_>>();
    map(&batches, cancel, state, each).into_iter().flatten()
}

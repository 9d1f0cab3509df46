//! The right to start processes, and its revocation.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::error::{Code, Error, Remedy, Result};

type Stop = Box<dyn FnOnce() + Send>;

/// The permission to start processes: servers and browsers. Clones are the same permission.
///
/// Revoking it stops all that was started with it. Once revoked it stays so.
///
/// ```
/// # #[tokio::main] async fn main() {
/// let permit = arc_core::FullAccess::grant();
/// // Start servers and browsers with it. Then:
/// permit.revoke();
/// permit.released().await;
/// # }
/// ```
#[derive(Clone)]
pub struct FullAccess(Arc<Lease>);

struct Lease {
    /// Starting and revoking both take this lock, so nothing starts unseen by a revocation.
    stops: Mutex<Stops>,
    revoked: CancellationToken,
    holds: TaskTracker,
}

#[derive(Default)]
struct Stops {
    issued: u64,
    by_hold: HashMap<u64, Stop>,
}

/// Stands for something started under a lease. Drop it once that thing is wholly gone: a downgrade
/// returns only when every hold has been dropped.
#[derive(Debug)]
pub(crate) struct Hold {
    lease: FullAccess,
    id: u64,
    _counted: TaskTrackerToken,
}

impl FullAccess {
    /// A new permission. Whoever holds it can run any program as this process's user.
    pub fn grant() -> Self {
        Self(Arc::new(Lease {
            stops: Mutex::default(),
            revoked: CancellationToken::new(),
            holds: TaskTracker::new(),
        }))
    }

    /// The refusal that a Safe room gives.
    pub(crate) fn required() -> Error {
        Error::new(
            Code::FullAccessRequired,
            "this room is Safe: previews and the browser need a sealed room or Full Access",
        )
        .with_remedy(Remedy::operator("allow them in a seal", "arc room set --access sealed"))
        .with_remedy(Remedy::operator("give Full Access instead", "arc room set --access full"))
    }

    /// Runs `start` unless the lease is revoked. It returns what it started, and a function that
    /// tells that thing to stop. A revocation calls the function, which must neither block nor need a runtime.
    pub(crate) fn start<T, S, E>(&self, start: impl FnOnce() -> Result<(T, S), E>) -> Result<(T, Hold), E>
    where
        S: FnOnce() + Send + 'static,
        E: From<Error>,
    {
        let mut stops = self.0.stops.lock();
        if self.is_revoked() {
            return Err(Self::required().into());
        }
        let (started, stop) = start()?;
        stops.issued += 1;
        let id = stops.issued;
        stops.by_hold.insert(id, Box::new(stop));
        Ok((started, Hold { lease: self.clone(), id, _counted: self.0.holds.token() }))
    }

    /// A hold for a task that watches [`revoked`](Self::revoked) and has cleaning up to do.
    pub(crate) fn hold(&self) -> Result<Hold> {
        self.start(|| Ok(((), || ()))).map(|((), hold)| hold)
    }

    /// Whether [`revoke`](Self::revoke) has been called.
    pub fn is_revoked(&self) -> bool {
        self.0.revoked.is_cancelled()
    }

    pub(crate) async fn revoked(&self) {
        self.0.revoked.cancelled().await;
    }

    /// Tells everything that was started under the lease to stop, and returns at once.
    pub fn revoke(&self) {
        let stops = {
            let mut stops = self.0.stops.lock();
            self.0.revoked.cancel();
            std::mem::take(&mut stops.by_hold)
        };
        self.0.holds.close();
        stops.into_values().for_each(|stop| stop());
    }

    /// Whether the lease is revoked and every hold has been dropped.
    pub(crate) fn is_released(&self) -> bool {
        self.0.holds.is_closed() && self.0.holds.is_empty()
    }

    /// Waits until it has been revoked, and every process that was started with it has gone.
    pub async fn released(&self) {
        self.0.holds.wait().await;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // Dropped outside the lock, since the function may own things that take it.
        let stop = self.lease.0.stops.lock().by_hold.remove(&self.id);
        drop(stop);
    }
}

impl fmt::Debug for FullAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FullAccess").field("revoked", &self.is_revoked()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revoking_stops_what_was_started_and_refuses_the_rest() {
        let (access, (stop, stopped)) = (FullAccess::grant(), std::sync::mpsc::channel());
        let ((), hold) = access.start(|| Ok::<_, Error>(((), move || stop.send(()).unwrap()))).unwrap();
        access.revoke();
        assert_eq!(stopped.try_recv(), Ok(()));
        assert_eq!(access.hold().unwrap_err().code(), Code::FullAccessRequired);
        assert!(!access.is_released());
        drop(hold);
        assert!(access.is_released());
    }
}

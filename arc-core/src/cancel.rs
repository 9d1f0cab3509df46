//! How a synchronous engine learns that it should stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};

/// Stops a synchronous engine's work, at a deadline or from another thread. Clones share one flag.
///
/// The default has no deadline.
///
/// ```
/// use arc_core::{Cancel, Code};
///
/// let cancel = Cancel::default();
/// cancel.clone().cancel();
/// assert_eq!(cancel.check().unwrap_err().code(), Code::Cancelled);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    raised: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// With a deadline that lies `timeout` from now.
    pub fn after(timeout: Duration) -> Self {
        Self { raised: Arc::default(), deadline: Instant::now().checked_add(timeout) }
    }

    /// Tells the work to stop, and returns at once.
    pub fn cancel(&self) {
        self.raised.store(true, Ordering::Relaxed);
    }

    /// Fails with `cancelled` or `timeout`. It reads the clock, so call it for each file or
    /// commit rather than for each byte.
    pub fn check(&self) -> Result<()> {
        if self.raised.load(Ordering::Relaxed) {
            Err(Error::new(Code::Cancelled, "the call was cancelled"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(timed_out())
        } else {
            Ok(())
        }
    }

    /// Raises the flag when the guard is dropped, which a call's future does however it ends.
    pub(crate) fn raise_on_drop(&self) -> impl Drop + use<> {
        struct Guard(Arc<AtomicBool>);
        impl Drop for Guard {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        Guard(Arc::clone(&self.raised))
    }
}

pub(crate) fn timed_out() -> Error {
    Error::new(Code::Timeout, "the call reached its deadline").with_hint("try again, or ask for less")
}

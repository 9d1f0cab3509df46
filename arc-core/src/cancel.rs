//! How a synchronous engine learns that it should stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Code, Error, Result};

/// A call's deadline, and a flag that is raised when its caller has gone.
#[derive(Debug, Clone)]
pub(crate) struct Cancel {
    raised: Arc<AtomicBool>,
    deadline: Instant,
}

impl Cancel {
    pub(crate) fn after(limit: Duration) -> Self {
        Self { raised: Arc::default(), deadline: Instant::now() + limit }
    }

    /// Fails with `cancelled` or `timeout`. It reads the clock, so call it for each file or
    /// commit rather than for each byte.
    pub(crate) fn check(&self) -> Result<()> {
        if self.raised.load(Ordering::Relaxed) {
            Err(Error::new(Code::Cancelled, "the call was cancelled"))
        } else if Instant::now() >= self.deadline {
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

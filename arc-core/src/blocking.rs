//! Keeps disk and database work off async workers.

use crate::error::{Error, Result};

/// Runs `work` on a blocking thread, to its end even if the future is dropped.
pub(crate) async fn run<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    match tokio::runtime::Handle::try_current() {
        Ok(runtime) => runtime.spawn_blocking(work).await.map_err(Error::internal)?,
        // Settings can be changed under any executor.
        Err(_) => work(),
    }
}

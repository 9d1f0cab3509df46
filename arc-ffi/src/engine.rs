//! A host with the runtime that drives it. Every handle shares it, so they can be freed in any order.

use std::sync::Arc;
use std::time::Duration;

use arc_core::{Code, Envelope, Error, Host};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio_util::sync::CancellationToken;

use crate::boundary::Failure;

/// How long the last `_free` waits for cancelled work to leave its threads.
const THREADS_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct Engine {
    pub host: Arc<Host>,
    shut_down: CancellationToken,
    handle: Handle,
    /// Taken only by `drop`.
    runtime: Option<Runtime>,
}

impl Engine {
    pub(crate) fn new(host: Host) -> Result<Self, Failure> {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(2).thread_name("arc").on_thread_start(block_sigpipe).enable_all();
        let runtime = builder
            .build()
            .map_err(|error| Error::new(Code::StartFailed, format!("cannot start threads: {error}")))?;
        let handle = runtime.handle().clone();
        Ok(Self { host: Arc::new(host), shut_down: CancellationToken::new(), handle, runtime: Some(runtime) })
    }

    pub(crate) fn ensure_running(&self) -> Result<(), Failure> {
        if self.shut_down.is_cancelled() { Err(Failure::shut_down()) } else { Ok(()) }
    }

    /// Waits for `work`, which runs on Arc's own threads: the caller's may have a small stack.
    pub(crate) fn wait<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Failure> {
        let (answer, answered) = std::sync::mpsc::sync_channel(1);
        self.handle.spawn(async move { answer.send(work.await) });
        answered.recv().map_err(|_| Failure::panic())
    }

    /// Waits for an envelope. A call that the shutdown cut short has that as its status.
    pub(crate) fn answer(
        &self,
        call: impl Future<Output = Envelope> + Send + 'static,
    ) -> Result<Envelope, Failure> {
        self.ensure_running()?;
        let envelope = self.wait(call)?;
        if envelope.error().is_some_and(|error| error.code() == Code::Cancelled) {
            self.ensure_running()?;
        }
        Ok(envelope)
    }

    pub(crate) fn shutdown(&self) -> Result<(), Failure> {
        self.shut_down.cancel();
        let host = Arc::clone(&self.host);
        self.wait(async move { host.shutdown().await })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        match self.runtime.take() {
            // Waiting is not allowed on a thread of the embedding program's own tokio runtime.
            Some(runtime) if Handle::try_current().is_ok() => runtime.shutdown_background(),
            Some(runtime) => runtime.shutdown_timeout(THREADS_DEADLINE),
            None => {}
        }
    }
}

/// A Rust program ignores SIGPIPE, and a C program dies of it. Blocking it on Arc's threads alone
/// keeps a crashed browser from ending the host, and leaves the program's own handling as it was.
fn block_sigpipe() {
    // SAFETY: `sigemptyset` initialises the set, and the calls touch nothing else but this thread's mask.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&raw mut set);
        libc::sigaddset(&raw mut set, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const set, std::ptr::null_mut());
    }
}

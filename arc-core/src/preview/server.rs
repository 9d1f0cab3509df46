//! The handle on one server. It only reads and asks, so a caller that goes away leaves nothing half done.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use super::error::{Error, ErrorKind};
use super::logs::Logs;
use super::shared::{Published, RestartRequest, Shared};
use super::status::{ServerState, ServerStatus};

/// Longer than any stop takes, unless the server's runtime is not being driven.
const STOP_DEADLINE: Duration = Duration::from_secs(20);

/// A supervised server. Dropping it stops the server, and neither blocks nor needs a runtime.
#[derive(Debug)]
#[must_use = "the server runs only while this lives"]
pub struct Server {
    pub(super) shared: Arc<Shared>,
    pub(super) restarts: mpsc::UnboundedSender<RestartRequest>,
}

impl Server {
    /// Where it last answered, such as `http://127.0.0.1:5173/`.
    pub fn url(&self) -> String {
        self.shared.status.lock().url.clone()
    }

    /// The port of its command.
    pub fn port(&self) -> u16 {
        self.shared.command.port
    }

    /// Where it is in its life.
    pub fn state(&self) -> ServerState {
        self.shared.status.lock().state
    }

    /// Its state, and what the latest probe found.
    pub fn status(&self) -> ServerStatus {
        self.shared.status.lock().clone()
    }

    /// Its output, across restarts. A clone can still be read after the server has gone.
    pub fn logs(&self) -> &Logs {
        &self.shared.logs
    }

    /// Waits until the status is as wanted. `None` if the server stops first.
    ///
    /// A status that lasts only a moment may be missed. [`on_change`](super::Command::on_change) misses none.
    pub async fn wait_for(&self, mut wanted: impl FnMut(&ServerStatus) -> bool) -> Option<ServerStatus> {
        let mut found = false;
        let last = self.until(|status| {
            found = wanted(status);
            found
        });
        Some(last.await.status).filter(|_| found)
    }

    /// Waits until it runs, or says why it has failed or stopped. Dropping the future stops nothing.
    pub async fn ready(&self) -> Result<ServerStatus, Error> {
        match self.until(|status| matches!(status.state, ServerState::Running | ServerState::Failed)).await {
            Published { status, .. } if status.state == ServerState::Running => Ok(status),
            Published { error: Some(error), .. } => Err(error),
            _ if self.shared.access.is_revoked() => Err(ErrorKind::Revoked.into()),
            _ => Err(self.shared.with_output(ErrorKind::Stopped.into())),
        }
    }

    /// Ends its processes, runs its command again, and waits until it is [`ready`](Self::ready).
    ///
    /// It also revives a server that has failed. Once the future has been polled, the restart goes on
    /// without it. If the command's guard refuses, the server is left as it was.
    pub async fn restart(&self) -> Result<ServerStatus, Error> {
        let (request, begun) = oneshot::channel();
        // A request that is dropped means that the server is stopping, which `ready` then reports.
        _ = self.restarts.send(request);
        match begun.await {
            Ok(answer) => answer?,
            Err(_) => _ = self.until(|_| false).await,
        }
        self.ready().await
    }

    /// Ends it for good, and returns when every process that it started has gone.
    pub async fn stop(&self) -> Result<(), Error> {
        self.begin_stop();
        match tokio::time::timeout(STOP_DEADLINE, self.until(|_| false)).await {
            Ok(last) => last.error.map_or(Ok(()), Err),
            Err(_) => Err(ErrorKind::Lingering.into()),
        }
    }

    /// Tells it to stop, and returns at once.
    pub fn begin_stop(&self) {
        self.shared.stop.cancel();
    }

    /// Whether it has been told to stop, or its permit has been revoked.
    pub fn is_stopping(&self) -> bool {
        self.shared.is_stopping()
    }

    /// Waits until the status is as wanted or the server has stopped.
    async fn until(&self, mut wanted: impl FnMut(&ServerStatus) -> bool) -> Published {
        let mut published = self.shared.published.subscribe();
        loop {
            let now = published.borrow_and_update().clone();
            if wanted(&now.status) || now.status.state == ServerState::Stopped {
                return now;
            }
            // The sender is in `self`, so this cannot fail.
            _ = published.changed().await;
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.begin_stop();
    }
}

//! Where a server is in its life, and the steps by which it gets there.

use std::time::Duration;

use super::error::Error;

/// A server as it was at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerStatus {
    /// Where it is in its life.
    pub state: ServerState,
    /// Where it last answered: `http` or `https`, on `127.0.0.1`, or on `[::1]` if only that did.
    pub url: String,
    /// The pid of its program, while that runs.
    pub pid: Option<u32>,
    /// Whether its health path answers as it should. A running server can be unhealthy.
    pub healthy: bool,
    /// How often it has been started again after a crash.
    pub restarts: u32,
    /// Why it is unhealthy, waiting or failed.
    pub detail: Option<String>,
    /// What is amiss though it runs, such as that it listens on all interfaces.
    pub warnings: Vec<String>,
}

/// Where a server is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerState {
    /// Its process has yet to answer.
    Starting,
    /// Its process has answered, and has not ended.
    Running,
    /// It crashed, and will be started again after a delay.
    Backoff,
    /// It did not start, or kept crashing. It has no process and no port until it is restarted.
    Failed,
    /// It has ended for good.
    Stopped,
}

/// One step in a server's life. See [`Command::on_change`](super::Command::on_change).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Change {
    /// Its process has been started.
    Started,
    /// It answers, for the first time or again.
    Healthy,
    /// It runs, but no longer answers as it should.
    Unhealthy,
    /// Its process ended, or could not be brought back.
    Crashed(Error),
    /// It will be started again after this delay, which is zero for a restart that was asked for.
    Restarting(Duration),
    /// It is not tried again until it is restarted.
    Failed(Error),
    /// It has ended for good. This is the last change.
    Stopped,
}

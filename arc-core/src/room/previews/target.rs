//! A server under the name that it has in its room.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::preview::{Server, ServerState, ServerStatus};

/// A supervised server, as it was when it was asked about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// Its name in the room.
    pub name: String,
    /// Where it last answered: `http` or `https`, on `127.0.0.1`, or on `[::1]` if only that did.
    pub url: String,
    /// The port that it was registered with.
    pub port: u16,
    /// The pid of its `argv`, while that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// Where it is in its life.
    pub state: TargetState,
    /// Whether its health path answers as it should. A running target can be unhealthy.
    pub healthy: bool,
    /// How often it has been started again after a crash.
    pub restarts: u32,
    /// Why it is unhealthy, waiting or failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What is amiss though it runs, such as that it listens on all interfaces.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// In a status reply, the last lines of a target that has failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
}

/// Where a [`Target`] is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TargetState {
    /// Its process has yet to answer for the first time.
    Starting,
    /// Its process has answered, and has not ended.
    Running,
    /// It crashed, and will be started again after a delay.
    Backoff,
    /// It is not tried again until it is restarted or registered again. Its logs are kept.
    Failed,
}

impl fmt::Display for TargetState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Target {
    /// `None` once the server has stopped, when it is no target any more.
    pub(super) fn of(name: &str, server: &Server) -> Option<Self> {
        let ServerStatus { state, url, pid, healthy, restarts, detail, warnings, .. } = server.status();
        let state = match state {
            ServerState::Starting => TargetState::Starting,
            ServerState::Running => TargetState::Running,
            ServerState::Backoff => TargetState::Backoff,
            ServerState::Failed => TargetState::Failed,
            ServerState::Stopped => return None,
        };
        let (name, port) = (name.into(), server.port());
        Some(Self { name, url, port, pid, state, healthy, restarts, detail, warnings, logs: Vec::new() })
    }
}

//! Chromium, held to loopback.

use std::path::PathBuf;
use std::time::Duration;

use crate::event::Feed;
use crate::policy::ReservedPorts;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub chrome: Option<PathBuf>,
    pub chromedriver: Option<PathBuf>,
    pub max_sessions: usize,
    pub idle_limit: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self { chrome: None, chromedriver: None, max_sessions: 4, idle_limit: Duration::from_secs(30 * 60) }
    }
}

/// What the sessions of all rooms share.
#[derive(Debug)]
pub(crate) struct Browsers {}

impl Browsers {
    pub(crate) fn new(_config: Config, _reserved: ReservedPorts) -> Self {
        Self {}
    }
}

/// One room's sessions, by agent.
#[derive(Debug)]
pub(crate) struct Sessions {}

impl Sessions {
    pub(crate) fn new(_browsers: &Browsers, _feed: Feed) -> Self {
        Self {}
    }

    /// Whether there is no session, open or starting.
    pub(crate) fn is_empty(&self) -> bool {
        true
    }

    /// Closes the agent's session and waits for its processes. Returns whether it had one.
    pub(crate) async fn close(&self, _agent: &str) -> bool {
        false
    }
}

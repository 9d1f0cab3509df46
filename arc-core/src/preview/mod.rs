//! Development servers under supervision.

use crate::event::Feed;

/// One room's targets.
#[derive(Debug)]
pub(crate) struct Previews {
    feed: Feed,
}

impl Previews {
    pub(crate) fn new(feed: Feed) -> Self {
        Self { feed }
    }

    /// Whether there is no target, in any state.
    pub(crate) fn is_empty(&self) -> bool {
        true
    }

    /// Whether a running target has this port.
    pub(crate) fn runs_on(&self, _port: u16) -> bool {
        false
    }

    /// The name and the newest log lines of the target that has this port.
    pub(crate) fn newest_logs(&self, _port: u16, _tail: usize) -> Option<(String, Vec<String>)> {
        None
    }
}

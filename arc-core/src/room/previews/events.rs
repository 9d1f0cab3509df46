//! A server's changes as events of its room.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::event::{EventKind, Feed, TargetEvent};
use crate::preview::{Change, ErrorKind, ServerStatus};

#[derive(Debug)]
pub(super) struct Reporter {
    name: String,
    feed: Feed,
    was_healthy: AtomicBool,
    silent: AtomicBool,
}

impl Reporter {
    pub(super) fn new(name: &str, feed: Feed) -> Self {
        Self { name: name.into(), feed, was_healthy: false.into(), silent: false.into() }
    }

    pub(super) fn was_healthy(&self) -> bool {
        self.was_healthy.load(Ordering::Relaxed)
    }

    /// Reports nothing more.
    pub(super) fn silence(&self) {
        self.silent.store(true, Ordering::Relaxed);
    }

    pub(super) fn report(&self, change: &Change, status: &ServerStatus) {
        let detail = status.detail.clone();
        let (kind, detail): (fn(TargetEvent) -> EventKind, _) = match change {
            Change::Started => (EventKind::TargetStarted, status.pid.map(|pid| format!("pid {pid}"))),
            Change::Healthy => {
                self.was_healthy.store(true, Ordering::Relaxed);
                (EventKind::TargetHealthy, Some(status.warnings.join("; ")).filter(|words| !words.is_empty()))
            }
            Change::Unhealthy => (EventKind::TargetUnhealthy, detail),
            Change::Crashed(_) => (EventKind::TargetCrashed, detail),
            Change::Restarting(delay) if delay.is_zero() => {
                (EventKind::TargetRestarting, Some("on request".into()))
            }
            Change::Restarting(delay) => {
                (EventKind::TargetRestarting, Some(format!("in {} s", delay.as_secs_f32())))
            }
            // A refusal, before anything started.
            Change::Failed(error)
                if matches!(error.kind(), ErrorKind::PortInUse { .. } | ErrorKind::PortInReach(_))
                    && !self.was_healthy() =>
            {
                return;
            }
            Change::Failed(_) => (EventKind::TargetFailed, detail),
            Change::Stopped if detail.is_some() => (EventKind::TargetFailed, detail),
            Change::Stopped => (EventKind::TargetStopped, None),
        };
        if !self.silent.load(Ordering::Relaxed) {
            self.feed.post(kind(TargetEvent { name: self.name.clone(), url: status.url.clone(), detail }));
        }
    }
}

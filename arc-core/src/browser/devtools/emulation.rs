//! The conditions that are in force, where they are, and which of them each tab's page has been under.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::outbox::{Pending, Route};
use super::protocol::commands::AddedScript;
use crate::conditions::Conditions;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetKind {
    Page,
    Frame,
    Worker,
    ServiceWorker,
}

#[derive(Debug)]
pub(super) struct Target {
    pub route: Route,
    pub kind: TargetKind,
    /// The script that sets the clock of its next documents.
    pub clock: Option<Pending<AddedScript>>,
}

/// What a tab's page has been under since it loaded.
#[derive(Debug, Default)]
pub(super) struct Used {
    pub conditions: BTreeSet<&'static str>,
    pub mocked_requests: usize,
    /// A mock has matched the request for the next document.
    pub next_is_mocked: bool,
}

#[derive(Debug, Default)]
pub(super) struct Emulation {
    pub conditions: Conditions,
    /// How many milliseconds the page's clock is ahead.
    pub clock_offset: i64,
    pub targets: Vec<Target>,
    /// By each tab's channel.
    pub used: HashMap<Arc<str>, Used>,
}

impl Emulation {
    pub(super) fn forget(&mut self, gone: impl Fn(&Route) -> bool) {
        self.targets.retain(|target| !gone(&target.route));
        self.used.retain(|channel, _| self.targets.iter().any(|target| target.route.channel == *channel));
    }

    pub(super) fn start_page(&mut self, route: &Route) {
        if let Some(used) = self.used.get_mut(&route.channel) {
            *used = Used { mocked_requests: usize::from(used.next_is_mocked), ..Used::default() };
        }
    }

    /// Whether a page that started without them would be another page.
    pub(super) fn is_active(&self) -> bool {
        self.conditions.emulated().next().is_some() || self.conditions.mocks.is_some()
    }
}

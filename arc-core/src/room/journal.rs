//! What each agent has done in its browser session, from which a flow can be saved. It is only in memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::previews::Identity;
use crate::flow::{MAX_FLOW_BYTES, MAX_STEPS};

/// A journal outlasts its session, so that an agent may close its browser and then save.
const MAX_JOURNALS: usize = 32;

/// A step that was done.
#[derive(Clone, Default)]
pub(crate) struct Done {
    /// With descriptions in place of its refs, where there are any.
    pub step: Value,
    /// Which of its texts went into a password field.
    pub passwords: Vec<usize>,
    /// The step that would open the page on which it was done.
    pub opening: Option<Value>,
}

#[derive(Clone, Default)]
pub(crate) struct Journal {
    /// Since the session began, or the agent last saved.
    pub steps: Vec<Done>,
    /// Whether there were more than a flow can have.
    pub overflowed: bool,
    /// The `set` steps from before those, which still hold.
    pub conditions: Vec<Value>,
    /// The loopback ports that its pages have asked for meanwhile.
    pub ports: BTreeSet<u16>,
    /// Those from before, which the page that was open then may need.
    pub earlier_ports: BTreeSet<u16>,
    /// The target that last served each of those ports. It may have been stopped since.
    pub served_by: BTreeMap<u16, Arc<Identity>>,
    bytes: usize,
    ended: bool,
}

/// By agent, the most recently used last.
#[derive(Clone, Default)]
pub(crate) struct Journals(Arc<Mutex<VecDeque<Owned>>>);

type Owned = (Arc<str>, Journal);

impl Journals {
    pub(crate) fn add(
        &self,
        agent: &Arc<str>,
        done: Done,
        ports: BTreeSet<u16>,
        targets: Vec<Arc<Identity>>,
    ) {
        let mut journals = self.0.lock();
        let own =
            journals.iter().position(|(name, _)| name == agent).and_then(|index| journals.remove(index));
        let mut journal =
            own.map(|(_, journal)| journal).filter(|journal| !journal.ended).unwrap_or_default();
        journal.bytes += done.step.to_string().len();
        journal.overflowed |= journal.steps.len() == MAX_STEPS || journal.bytes > MAX_FLOW_BYTES;
        journal.steps.extend((!journal.overflowed).then_some(done));
        let asked = targets.into_iter().filter(|target| ports.contains(&target.port));
        journal.served_by.extend(asked.map(|target| (target.port, target)));
        journal.ports.extend(ports);
        if journals.len() >= MAX_JOURNALS {
            // One that is still being written is bounded by the number of sessions.
            journals.iter().position(|(_, journal)| journal.ended).and_then(|index| journals.remove(index));
        }
        journals.push_back((Arc::clone(agent), journal));
    }

    pub(crate) fn of(&self, agent: &str) -> Journal {
        self.with(agent, |journal| journal.clone()).unwrap_or_default()
    }

    /// Has the next flow start after the first `count` steps.
    pub(crate) fn saved(&self, agent: &str, count: usize) {
        self.with(agent, |journal| {
            let saved = journal.steps.drain(..count.min(journal.steps.len())).map(|done| done.step);
            journal.conditions.extend(saved.filter(|step| step["action"] == "set"));
            journal.conditions.drain(..journal.conditions.len().saturating_sub(MAX_STEPS));
            journal.earlier_ports.append(&mut journal.ports);
            (journal.overflowed, journal.bytes) = (false, 0);
        });
    }

    /// The agent's next step starts a new journal.
    pub(super) fn end(&self, agent: &str) {
        self.with(agent, |journal| journal.ended = true);
    }

    fn with<T>(&self, agent: &str, work: impl FnOnce(&mut Journal) -> T) -> Option<T> {
        self.0.lock().iter_mut().find(|(name, _)| &**name == agent).map(|(_, journal)| work(journal))
    }
}

/// Typed text may be a password.
impl fmt::Debug for Journals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Journals(..)")
    }
}

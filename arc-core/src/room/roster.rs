//! The agents that have called in a room, and what each has spent in this turn.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde::Serialize;

use crate::event;

/// Past this many agents, the one that has been quiet for longest is forgotten.
const MAX_AGENTS: usize = 1000;

/// An agent that has called a tool in a room.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AgentStatus {
    /// Its name.
    pub name: String,
    /// The tool that it called last.
    pub last_tool: String,
    /// When it did, in RFC 3339.
    pub last_call: String,
    /// The tokens that it has spent in this turn. Counted only while the room has a budget.
    pub spent: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Roster(Mutex<BTreeMap<Arc<str>, Entry>>);

#[derive(Debug, Default)]
struct Entry {
    last_tool: &'static str,
    last_call: String,
    /// An agent that has ended is not listed, but coming back does not refill its budget.
    ended: bool,
    account: Arc<Account>,
}

/// One agent's spending in one turn.
#[derive(Debug, Default)]
pub(crate) struct Account {
    /// Held for the length of a budgeted call, which is what makes the budget exact.
    pub queue: tokio::sync::Mutex<()>,
    spent: AtomicUsize,
}

impl Account {
    pub(crate) fn spent(&self) -> usize {
        self.spent.load(Ordering::Relaxed)
    }

    pub(crate) fn charge(&self, tokens: usize) {
        self.spent.fetch_add(tokens, Ordering::Relaxed);
    }
}

impl Roster {
    /// Notes a call, and returns the account that pays for it.
    pub(crate) fn note_call(&self, agent: &Arc<str>, tool: &'static str) -> Arc<Account> {
        let mut agents = self.0.lock();
        if agents.len() >= MAX_AGENTS && !agents.contains_key(agent) {
            let quietest =
                agents.iter().min_by_key(|(_, entry)| &entry.last_call).map(|(name, _)| Arc::clone(name));
            agents.retain(|name, _| Some(name) != quietest.as_ref());
        }
        let entry = agents.entry(Arc::clone(agent)).or_default();
        (entry.last_tool, entry.last_call, entry.ended) = (tool, event::now(), false);
        Arc::clone(&entry.account)
    }

    /// Refills one agent's budget, or everyone's. A call in flight is charged to the turn that it began in.
    pub(crate) fn new_turn(&self, agent: Option<&str>) {
        self.0.lock().retain(|name, entry| {
            let concerned = agent.is_none_or(|agent| agent == &**name);
            if concerned {
                entry.account = Arc::default();
            }
            !(concerned && entry.ended)
        });
    }

    pub(crate) fn end(&self, agent: &str) {
        self.0.lock().retain(|name, entry| {
            entry.ended |= agent == &**name;
            !entry.ended || entry.account.spent() > 0
        });
    }

    pub(crate) fn list(&self) -> Vec<AgentStatus> {
        let status = |(name, entry): (&Arc<str>, &Entry)| AgentStatus {
            name: name.to_string(),
            last_tool: entry.last_tool.to_owned(),
            last_call: entry.last_call.clone(),
            spent: entry.account.spent(),
        };
        self.0.lock().iter().filter(|(_, entry)| !entry.ended).map(status).collect()
    }
}

//! The agents that have called in a room, and what each has spent in this turn.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Remedy, Result};
use crate::event;

/// Past this many agents, the one that has been quiet for longest is no longer listed.
const MAX_LISTED: usize = 1000;
/// To forget an account would refill it, so past this many a new name gets no budget.
const MAX_ACCOUNTS: usize = 100_000;

/// An agent that has called a tool in a room.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
pub(crate) struct Roster {
    listed: Mutex<BTreeMap<Arc<str>, LastCall>>,
    /// Outlive the listing, and end only with the turn.
    accounts: Mutex<HashMap<Arc<str>, Arc<Account>>>,
}

#[derive(Debug)]
struct LastCall {
    tool: &'static str,
    at: String,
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

pub(crate) fn budget_exhausted(message: impl Into<String>) -> Error {
    Error::new(Code::BudgetExhausted, message)
        .with_hint("answer with what you have")
        .with_remedy(Remedy::operator("start the next turn", "arc room new-turn"))
}

impl Roster {
    pub(crate) fn note_call(&self, agent: &Arc<str>, tool: &'static str) {
        let mut listed = self.listed.lock();
        if listed.len() >= MAX_LISTED && !listed.contains_key(agent) {
            let quietest = listed.iter().min_by_key(|(_, last)| &last.at).map(|(name, _)| Arc::clone(name));
            listed.retain(|name, _| Some(name) != quietest.as_ref());
        }
        listed.insert(Arc::clone(agent), LastCall { tool, at: event::now() });
    }

    /// The account that pays for the agent's calls in this turn.
    pub(crate) fn account(&self, agent: &Arc<str>) -> Result<Arc<Account>> {
        let mut accounts = self.accounts.lock();
        if accounts.len() >= MAX_ACCOUNTS && !accounts.contains_key(agent) {
            return Err(budget_exhausted(format!("{MAX_ACCOUNTS} agents have had a budget in this turn")));
        }
        Ok(Arc::clone(accounts.entry(Arc::clone(agent)).or_default()))
    }

    /// Refills one agent's budget, or everyone's. A call in flight is charged to the turn that it began in.
    pub(crate) fn new_turn(&self, agent: Option<&str>) {
        let mut accounts = self.accounts.lock();
        match agent {
            Some(agent) => drop(accounts.remove(agent)),
            None => *accounts = HashMap::new(),
        }
    }

    /// Stops listing the agent. Coming back does not refill its budget.
    pub(crate) fn end(&self, agent: &str) {
        self.listed.lock().remove(agent);
    }

    pub(crate) fn list(&self) -> Vec<AgentStatus> {
        let (listed, accounts) = (self.listed.lock(), self.accounts.lock());
        let status = |(name, last): (&Arc<str>, &LastCall)| AgentStatus {
            name: name.to_string(),
            last_tool: last.tool.to_owned(),
            last_call: last.at.clone(),
            spent: accounts.get(name).map_or(0, |account| account.spent()),
        };
        listed.iter().map(status).collect()
    }
}

//! What a tool declares about itself.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a tool declares about itself. Nothing is inferred from its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Spec {
    /// The name by which a model calls it.
    pub name: &'static str,
    /// All that a model is told, beside the schema. Every word costs every conversation.
    pub description: &'static str,
    /// What is checked before it runs.
    pub needs: Needs,
    /// What it can do to the world.
    pub effect: Effect,
    /// The value of the [`selector`](Self::selector) that chooses this request, if its tool has several.
    pub action: Option<&'static str>,
    /// The name of the argument that chooses among a tool's requests: `action`, unless it is set.
    pub selector: &'static str,
    /// The arguments, at any depth, whose values stay out of the record of calls.
    pub private: &'static [&'static str],
    /// Whether all that it starts stays in a sealed room's seal. Such a room refuses any other that needs Full Access.
    pub(crate) obeys_seal: bool,
}

impl Spec {
    /// A tool that is charged to the budget, and may do anything.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            description,
            needs: Needs::Budget,
            effect: Effect::Unbounded,
            action: None,
            selector: "action",
            private: &[],
            obeys_seal: false,
        }
    }

    /// Sets what is checked before it runs.
    pub const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    /// For a built-in tool that needs Full Access or a seal.
    pub(crate) const fn starts_processes(self) -> Self {
        Self { needs: Needs::FullAccess, obeys_seal: true, ..self }
    }

    /// Sets what it can do to the world.
    pub const fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Makes this request one action of its tool.
    ///
    /// A model sees the requests that share a name as one tool, with the first one's description, an
    /// `action` argument, and the arguments of them all. Each call is checked against its own action.
    pub const fn action(self, action: &'static str) -> Self {
        Self { action: Some(action), ..self }
    }

    /// Gives the argument that holds the [action](Self::action) another name. All of a tool's requests share it.
    pub const fn selector(self, selector: &'static str) -> Self {
        Self { selector, ..self }
    }

    /// Keeps the values of these arguments out of the record of calls.
    pub const fn private(self, private: &'static [&'static str]) -> Self {
        Self { private, ..self }
    }

    /// The argument that chooses this request, if its tool has several.
    pub(crate) fn selecting_argument(self) -> Map<String, Value> {
        Map::from_iter(self.action.map(|action| (self.selector.into(), action.into())))
    }
}

/// What a room must allow before a tool runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Needs {
    /// Nothing, and the reply is not charged to the budget.
    Nothing,
    /// Tokens left in the turn.
    Budget,
    /// Tokens, and the folder switched on.
    Folder,
    /// Tokens, the folder switched on, and a Git repository.
    Repository,
    /// Full Access. A sealed room will do for the built-in tools, and for no other. The reply is not charged to the budget.
    FullAccess,
}

/// What a tool can do to the world, for a client that decides whether to ask its user first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It changes nothing.
    ReadOnly,
    /// It stores or shows something, or tidies up after the agent itself, and destroys nothing.
    Additive,
    /// It runs a program or operates a page, which may do anything that they can.
    Unbounded,
}

//! What it takes to define a tool.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Call, Reply};
use crate::error::Result;

/// A request that [`Agent::call`](crate::Agent::call) can run.
///
/// Implement it for a type of your own, and pass that to [`HostBuilder::tool`](crate::HostBuilder::tool).
/// A request serialises to its arguments, which is how an observer learns what was asked.
pub trait Tool: Serialize + Send + Sized + 'static {
    /// The typed result, which is the envelope's `data` in JSON.
    type Output: Serialize + Send + 'static;

    /// Its name and description, and what it needs.
    const SPEC: Spec;

    /// How long the call may run before it gets `timeout`.
    fn deadline(&self) -> Duration {
        Duration::from_secs(120)
    }

    /// Does the work, once the room has allowed it. The future is dropped if the call is cancelled.
    fn run(self, call: Call) -> impl Future<Output = Result<Reply<Self::Output>>> + Send;
}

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
        }
    }

    /// Sets what is checked before it runs.
    pub const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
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
    /// Full Access. The reply is not charged to the budget.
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

/// Inside an `impl` of a request, writes a chaining setter for each of its `Option` fields.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = Some($field.into());
            self
        }
    )*};
}
pub(crate) use setters;

/// The same for fields that are lists of strings.
macro_rules! list_setters {
    ($($(#[$doc:meta])* $field:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: impl IntoIterator<Item = impl Into<String>>) -> Self {
            self.$field = Some($field.into_iter().map(Into::into).collect());
            self
        }
    )*};
}
pub(crate) use list_setters;

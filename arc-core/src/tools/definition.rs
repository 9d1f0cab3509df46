//! What it takes to define a tool.

use std::ops::Deref;
use std::time::Duration;

use serde::Serialize;

use super::Call;
use crate::error::Result;

/// A request that [`Agent::call`](crate::Agent::call) can run. Only Arc's own types implement it.
pub trait Tool: Send + Sized + 'static {
    /// The typed result, which is the envelope's `data` in JSON.
    type Output: Serialize + Send + 'static;

    #[doc(hidden)]
    const SPEC: Spec;

    /// How long the door lets the call run.
    #[doc(hidden)]
    fn deadline(&self) -> Duration {
        Duration::from_secs(120)
    }

    #[doc(hidden)]
    fn run(self, call: Call) -> impl Future<Output = Result<Reply<Self::Output>>> + Send;
}

/// What the catalog and the door know of a tool. Cannot be named outside the crate, which seals [`Tool`].
#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub(crate) name: &'static str,
    /// All that a model is told, beside the schema. Every word costs every conversation.
    pub(crate) description: &'static str,
    pub(crate) needs: Needs,
    pub(crate) effect: Effect,
}

/// What the door checks before a tool runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    /// Tokens left in the turn.
    Budget,
    /// Tokens, and the folder switch on.
    Folder,
    /// Tokens, the folder switch on, and a Git repository.
    Repository,
    FullAccess,
}

/// What a tool can do to the world, for a client that decides whether to ask its user first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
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

/// What a tool answered: words for a model or a person, and the same items typed.
///
/// It dereferences to its `data`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reply<T> {
    /// At most 6,000 tokens. The wording may change between releases.
    pub text: String,
    /// The items that `text` shows.
    pub data: T,
}

impl<T> Reply<T> {
    pub(crate) fn new(text: impl Into<String>, data: T) -> Self {
        Self { text: text.into(), data }
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reply<U> {
        Reply { text: self.text, data: convert(self.data) }
    }
}

impl<T> Deref for Reply<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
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

//! The record of a call, for the operator.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::invocation::{Invocation, Outcome};
use crate::error::Code;
use crate::text;

/// What an agent asked for, and how that ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallEvent {
    /// The agent's name.
    pub agent: String,
    /// The tool's name.
    pub tool: String,
    /// Whether it was done.
    pub ok: bool,
    /// Why it was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The tokens in the reply or the refusal.
    pub tokens: usize,
    /// How long it took, in milliseconds.
    pub ms: u64,
    /// The arguments, without typed text or the values of `env`.
    pub summary: String,
}

impl CallEvent {
    pub(crate) fn new(invocation: &Invocation, outcome: &Outcome<'_>) -> Self {
        Self {
            agent: invocation.agent.clone(),
            tool: text::inline(&invocation.tool, 80),
            ok: outcome.result.is_ok(),
            code: outcome.result.err().map(|error| error.code()),
            tokens: outcome.tokens,
            ms: outcome.elapsed.as_millis().try_into().unwrap_or(u64::MAX),
            summary: invocation.summary(),
        }
    }
}

/// One entry of [`Room::calls`](crate::Room::calls). It dereferences to its `call`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallRecord {
    /// When the call ended, in RFC 3339.
    pub at: String,
    /// The call. In JSON its fields are the record's own.
    #[serde(flatten)]
    pub call: CallEvent,
}

impl Deref for CallRecord {
    type Target = CallEvent;

    fn deref(&self) -> &CallEvent {
        &self.call
    }
}

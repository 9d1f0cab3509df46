//! A call as one value, and how it ended.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::error::Error;
use crate::text;

const MAX_SUMMARY_CHARS: usize = 400;
const MAX_VALUE_CHARS: usize = 120;

/// What an agent asked for, whether by a typed request or by JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Invocation {
    /// The room's id.
    pub room_id: String,
    /// The agent's name.
    pub agent: String,
    /// The tool's name, as the agent gave it.
    pub tool: String,
    /// A JSON object. `"…"` stands for the value of an argument that is
    /// [private](crate::tools::Spec::private), such as typed text, or that the tool does not know.
    pub arguments: Value,
}

/// How a call ended.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The reply's text, or the refusal. A call whose future was dropped ends as `cancelled`.
    pub result: Result<&'a str, &'a Error>,
    /// The tokens in that text or refusal.
    pub tokens: usize,
    /// How long it took.
    pub elapsed: Duration,
}

impl Invocation {
    /// The arguments on one line of bounded length, such as `path="plan.md" start_line=3`.
    pub fn summary(&self) -> String {
        let given = self.arguments.as_object().into_iter().flatten();
        let pairs = given.map(|(name, value)| match (name.as_str(), value) {
            ("action" | "verb" | "what", Value::String(word)) => text::shorten(word, MAX_VALUE_CHARS),
            _ => format!("{name}={}", text::shorten(&value.to_string(), MAX_VALUE_CHARS)),
        });
        text::inline(&pairs.collect::<Vec<_>>().join(" "), MAX_SUMMARY_CHARS)
    }
}

/// A function that the embedder wants called after each call.
#[derive(Clone)]
pub(crate) struct Observer(pub Arc<Observe>);

type Observe = dyn Fn(&Invocation, &Outcome<'_>) + Send + Sync;

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

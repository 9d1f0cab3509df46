use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::tools::{Note, Reply};

/// The answer to a JSON call, which is the same through the CLI, MCP and the C ABI.
///
/// ```json
/// {"ok": true, "text": "…", "data": {"path": "plan.md", "lines": [], "total_lines": 0}}
/// {"ok": false, "error": {"code": "stale_ref", "message": "…", "hint": "…"}}
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    ok: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    data: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl Envelope {
    /// The envelope of something that was done. `data` is a JSON object.
    pub fn done(text: impl Into<String>, data: Value) -> Self {
        let data = if data.is_null() { json!({}) } else { data };
        Self { ok: true, text: Some(text.into()), data, notes: Vec::new(), error: None }
    }

    /// Whether the call was done.
    pub fn is_ok(&self) -> bool {
        self.ok
    }

    /// What to give the model: the reply's text, or the refusal's code, message and hint.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        match &self.error {
            Some(error) => error.worded().into(),
            None => self.text.as_deref().unwrap_or_default().into(),
        }
    }

    /// The typed items, or `null` for a refusal.
    pub fn data(&self) -> &Value {
        &self.data
    }

    /// The last lines of the text as data, for an interface that words or places them in its own way.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Why the call was refused, if it was.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The envelope as a `Result`, for `?`.
    pub fn into_result(self) -> Result<Reply<Value>> {
        match self.error {
            Some(error) => Err(error),
            None if self.ok => {
                Ok(Reply { text: self.text.unwrap_or_default(), data: self.data, closing: self.notes })
            }
            None => Err(Error::internal("an envelope is not ok, and has no error")),
        }
    }
}

impl From<Error> for Envelope {
    fn from(error: Error) -> Self {
        Self { ok: false, text: None, data: Value::Null, notes: Vec::new(), error: Some(error) }
    }
}

impl<T: Serialize> From<Result<Reply<T>>> for Envelope {
    fn from(outcome: Result<Reply<T>>) -> Self {
        match outcome.and_then(Reply::into_json) {
            Ok(Reply { text, data, closing: notes }) => Self { notes, ..Self::done(text, data) },
            Err(error) => error.into(),
        }
    }
}

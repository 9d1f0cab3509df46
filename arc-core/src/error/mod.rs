//! The error of hosts and tools. Each engine has an error of its own, which converts into it.

mod code;
mod remedy;

use std::fmt;

pub use code::Code;
pub use remedy::Remedy;
use serde::{Deserialize, Serialize};

/// A result whose error is Arc's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a failure: a [`Code`] for programs, and words for a model or a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}{}", hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default())]
pub struct Error {
    code: Code,
    message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    remedies: Vec<Remedy>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step: Option<u32>,
}

impl Error {
    /// An error whose message says what happened.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, remedies: Vec::new(), step: None }
    }

    /// Sets the next step to take, in plain words. It replaces any remedies.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        (self.hint, self.remedies) = (Some(hint.into()), Vec::new());
        self
    }

    /// Adds a next step as data. [`hint`](Self::hint) then ends with it, worded for a model.
    #[must_use]
    pub fn with_remedy(mut self, remedy: Remedy) -> Self {
        if self.remedies.is_empty() {
            self.remedies.extend(self.hint.take().map(Remedy::advice));
        }
        self.remedies.push(remedy);
        self.hint = Some(self.remedies.iter().map(Remedy::to_string).collect::<Vec<_>>().join("; "));
        self
    }

    /// The same error with other words for what happened.
    #[must_use]
    pub(crate) fn with_message(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }

    /// The kind of error. Branch on this: the wording may change between releases.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, worded for a model.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The whole [`hint`](Self::hint) as data, for an interface that words it in its own way.
    ///
    /// If it is empty, the hint is plain words that suit every reader.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The code, the message and the hint, as a model reads them.
    pub(crate) fn worded(&self) -> String {
        let hint = self.hint().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        format!("{}: {}{hint}", self.code, self.message)
    }

    /// Which of a call's steps was refused, counted from 1.
    pub fn step(&self) -> Option<usize> {
        self.step.map(|step| step as usize)
    }

    /// The same error, as that of one step.
    #[must_use]
    pub(crate) fn with_step(self, step: usize) -> Self {
        Self { step: step.try_into().ok(), ..self }
    }

    /// An `invalid_argument` that reads "`name` problem".
    pub(crate) fn argument(name: &str, problem: impl fmt::Display) -> Self {
        Self::new(Code::InvalidArgument, format!("`{name}` {problem}"))
    }

    /// A fault in Arc itself.
    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, format!("internal error: {cause}"))
            .with_hint("this is a bug in Arc; other calls are not affected")
    }
}

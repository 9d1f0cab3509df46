//! What a tool answers.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Remedy, Result};

/// What a tool answered: words for a model or a person, and the same items typed.
///
/// It dereferences to its `data`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply<T> {
    /// At most 6,000 tokens and 38,000 bytes. The wording may change between releases.
    pub text: String,
    /// The items that `text` shows.
    pub data: T,
    /// Not public and not called `notes`, since that would hide a field of `data`.
    #[serde(rename = "notes", default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) closing: Vec<Note>,
}

impl<T> Reply<T> {
    /// A reply with no notes.
    pub fn new(text: impl Into<String>, data: T) -> Self {
        Self { text: text.into(), data, closing: Vec::new() }
    }

    /// Ends the text with a note.
    #[must_use]
    pub fn with_note(self, note: Note) -> Self {
        self.with_notes([note])
    }

    /// Ends the text with a line for each note.
    #[must_use]
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        for note in notes {
            let newline = if self.text.is_empty() { "" } else { "\n" };
            self.text.extend([newline, &note.to_string()]);
            self.closing.push(note);
        }
        self
    }

    /// The last lines of the text as data, one line for each.
    pub fn notes(&self) -> &[Note] {
        &self.closing
    }

    /// The text without its notes.
    pub fn body(&self) -> &str {
        let mut lines = self.text.rsplitn(self.closing.len() + 1, '\n');
        lines.nth(self.closing.len()).unwrap_or_default()
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reply<U> {
        Reply { text: self.text, data: convert(self.data), closing: self.closing }
    }

    pub(crate) fn into_json(self) -> Result<Reply<Value>>
    where
        T: Serialize,
    {
        let data = serde_json::to_value(&self.data).map_err(Error::internal)?;
        Ok(self.map(|_| data))
    }
}

impl<T> Deref for Reply<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

/// A remark on a reply that is no part of the answer, such as that more pages follow.
///
/// `Display` gives one line in square brackets, worded for a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// What is so.
    pub text: String,
    /// What the caller can do about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remedies: Vec<Remedy>,
}

impl Note {
    /// A note that names no tool, argument or command. Give those as remedies.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), remedies: Vec::new() }
    }

    /// Adds a next step.
    #[must_use]
    pub fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// The closing note of a page that has more.
    pub(crate) fn more(summary: impl Into<String>, cursor: &str) -> Self {
        Self::new(summary).with_remedy(Remedy::repeat("more", "cursor", cursor))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.text.clone()].into_iter().chain(self.remedies.iter().map(Remedy::to_string));
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        write!(f, "[{}]", parts.join("; ").replace('\n', " "))
    }
}

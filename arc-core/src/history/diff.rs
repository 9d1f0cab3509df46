//! How a document's text changed.

use std::ops::Range;

use super::align::{LineDiff, Replacement, Side, WordDiff};
use super::change::{Change, Version};
use super::error::{Error, Result};
use super::reader::Reader;
use super::words;
use crate::text;

/// How a [`Change`] altered its document's text, or why that cannot be shown.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diff {
    /// The text changed.
    Text(TextDiff),
    /// The bytes are the same. Only the path or the mode changed.
    SameContent,
    /// The bytes differ, and decode to the same text. An empty file that comes or goes is also this.
    SameText,
    /// One of the versions is not text.
    Binary,
    /// A partial clone lacks one of the versions.
    Missing,
    /// One of the versions is over the limit of size.
    TooLarge,
}

/// Two texts, to be compared by lines or by words.
///
/// ```
/// let diff = arc_core::history::TextDiff::new("Due on\n3 May\n", "Due on 9 May\n");
/// assert_eq!(diff.unified(), "@@ -1,2 +1 @@\n-Due on\n-3 May\n+Due on 9 May\n");
///
/// let edit = &diff.words()[0];
/// assert_eq!((&diff.before()[edit.before.clone()], &diff.after()[edit.after.clone()]), ("3", "9"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextDiff {
    before: String,
    after: String,
}

/// A part of the old text that was removed, and the part of the new one that was added there. Either may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes of [`TextDiff::before`] that were removed.
    pub before: Range<usize>,
    /// The bytes of [`TextDiff::after`] that were added.
    pub after: Range<usize>,
    /// The line on which `before` starts, counted from 1.
    pub before_line: usize,
    /// The line on which `after` starts.
    pub after_line: usize,
}

impl TextDiff {
    /// Compares nothing until it is asked to.
    pub fn new(before: impl Into<String>, after: impl Into<String>) -> Self {
        Self { before: before.into(), after: after.into() }
    }

    /// The old text. Empty for a document that was added.
    pub fn before(&self) -> &str {
        &self.before
    }

    /// The new text. Empty for a document that was deleted.
    pub fn after(&self) -> &str {
        &self.after
    }

    /// The runs of whole lines that changed, as Git would find them.
    pub fn lines(&self) -> Vec<Edit> {
        self.numbered(LineDiff::new(&self.before, &self.after).replacements())
    }

    /// The runs of words that changed. A word is what stands between spaces, so wrapping a text anew changes none.
    ///
    /// For a text of over 4 MiB, these are the [`lines`](Self::lines).
    pub fn words(&self) -> Vec<Edit> {
        if self.before.len().max(self.after.len()) > words::MAX_SPLIT_BYTES {
            return self.lines();
        }
        self.by_words(|diff| {
            let in_bytes = |words: &Replacement| Replacement {
                old: diff.old.bytes(&words.old),
                new: diff.new.bytes(&words.new),
            };
            self.numbered(diff.replacements.iter().map(in_bytes).collect())
        })
    }

    /// The hunks of a unified diff, with three lines of context and without the files' names.
    pub fn unified(&self) -> String {
        LineDiff::new(&self.before, &self.after).unified()
    }

    pub(super) fn by_words<T>(&self, work: impl FnOnce(&WordDiff<'_>) -> T) -> T {
        let [old, new] = [&self.before, &self.after].map(|text| words::between_spaces(text));
        let lines = LineDiff::new(&self.before, &self.after).replacements();
        work(&WordDiff::new(
            Side { text: &self.before, words: &old },
            Side { text: &self.after, words: &new },
            &lines,
        ))
    }

    fn numbered(&self, replacements: Vec<Replacement>) -> Vec<Edit> {
        let mut last = Edit { before: 0..0, after: 0..0, before_line: 1, after_line: 1 };
        let edit = |Replacement { old, new }| {
            let before_line = last.before_line + text::newlines(&self.before[last.before.start..old.start]);
            let after_line = last.after_line + text::newlines(&self.after[last.after.start..new.start]);
            last = Edit { before: old, after: new, before_line, after_line };
            last.clone()
        };
        replacements.into_iter().map(edit).collect()
    }
}

impl Reader {
    pub(super) fn diff(&mut self, change: &Change) -> Result<Diff> {
        if change.before().map(|old| old.blob) == change.after().map(|new| new.blob) {
            return Ok(Diff::SameContent);
        }
        let mut read =
            |side: Option<&Version>| side.map_or(Ok(Some(String::new())), |version| self.text(version));
        match read(change.after()).and_then(|after| Ok(read(change.before())?.zip(after))) {
            Ok(Some((before, after))) if before == after => Ok(Diff::SameText),
            Ok(Some((before, after))) => Ok(Diff::Text(TextDiff { before, after })),
            Ok(None) => Ok(Diff::Binary),
            Err(Error::Missing) => {
                self.gaps.missing = true;
                Ok(Diff::Missing)
            }
            Err(Error::TooLarge) => Ok(Diff::TooLarge),
            Err(error) => Err(error),
        }
    }
}

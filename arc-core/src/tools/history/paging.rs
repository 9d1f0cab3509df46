//! What the history tools share in filling a page and finding their place again.

use serde::{Deserialize, Serialize};

use crate::budget::cursor::fingerprint;
use crate::budget::{MAX_REPLY_TOKENS, Page};
use crate::error::{Code, Error, Remedy, Result};
use crate::history::{self, Change, Gaps};
use crate::room::budget_exhausted;
use crate::tools::{Call, Note};

/// As many tokens as the longest closing note has.
const CLOSING: &str = "[500 commits, then the time was up; more with cursor \
                       \"WyJhYmNkZWYwMTIzIiwxMjM0NTYsIjAxMjM0NWFiY2QiLFsxMjM0LDEyMzQ1Niw0Mjk0OTY3Mjk1XV1abc\"]";
/// As many tokens as one of the other notes has.
const REMARK: &str = "[this is a partial clone, so some changes or renames are left out; \
                      get the rest with: git fetch --refetch --no-filter]";

/// A place among changes: the index of a file, a byte in what is shown of it, and a fingerprint of its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position(usize, usize, u32);

impl Position {
    pub(super) fn new(index: usize, offset: usize, change: &Change) -> Self {
        Self(index, offset, fingerprint(change.path()))
    }

    /// The index and the byte to go on from. Under another scope, the file may have another index.
    pub(super) fn among(self, changes: &[Change]) -> Result<(usize, usize)> {
        let Self(index, offset, seen) = self;
        let is_it = |change: &Change| fingerprint(change.path()) == seen;
        let index =
            if changes.get(index).is_some_and(is_it) { Some(index) } else { changes.iter().position(is_it) };
        Ok((index.ok_or(history::Error::StaleBookmark)?, offset))
    }
}

/// What is left of an item after the pages before.
pub(super) fn rest_of(item: &str, offset: usize) -> Result<&str> {
    Ok(item.get(offset..).ok_or(history::Error::StaleBookmark)?)
}

/// A page with room kept for its closing note and, unless the budget is nearly spent, for others.
pub(super) fn page(call: &Call) -> Page {
    let mut page = call.page();
    let remarks = if page.limit() >= MAX_REPLY_TOKENS / 4 { 3 } else { 0 };
    page.reserve(&[CLOSING, &REMARK.repeat(remarks)].concat());
    page
}

/// What the repository could not tell.
pub(super) fn gap_notes(gaps: Gaps) -> Vec<Note> {
    let note = |text, advice| Note::new(text).with_remedy(Remedy::advice(advice));
    let notes = [
        gaps.shallow.then(|| {
            note("this is a shallow clone, so older history is cut off", "get it with: git fetch --unshallow")
        }),
        gaps.missing.then(|| {
            note(
                "this is a partial clone, so some changes or renames are left out",
                "get the rest with: git fetch --refetch --no-filter",
            )
        }),
        gaps.oversized.then(|| Note::new("versions of over 32 MiB were not compared or searched")),
    ];
    notes.into_iter().flatten().collect()
}

/// Notes as a reply's `data` has them.
pub(super) fn plain(notes: &[Note]) -> Vec<String> {
    notes
        .iter()
        .map(|note| note.to_string().trim_start_matches('[').trim_end_matches(']').to_owned())
        .collect()
}

/// The page's text, and the notes to end it with: those of `remarks` that fit, and then `closing`.
pub(super) fn finish(page: Page, mut remarks: Vec<Note>, closing: Option<Note>) -> (String, Vec<Note>) {
    if !remarks.is_empty() {
        let mut trial = page.clone();
        trial.reserve(&closing.as_ref().map(Note::to_string).unwrap_or_default());
        remarks.retain(|note| trial.push(&note.to_string()));
    }
    remarks.extend(closing);
    (page.finish(), remarks)
}

/// For a page on which not even the start of one item fits.
pub(super) fn no_room(page: &Page) -> Error {
    if page.limit() < MAX_REPLY_TOKENS {
        budget_exhausted("too few of this turn's tokens are left for the next item")
    } else {
        Error::new(Code::TooLarge, "a path in this commit is too long for a reply")
            .with_remedy(Remedy::repeat("narrow the call", "path", ()))
    }
}

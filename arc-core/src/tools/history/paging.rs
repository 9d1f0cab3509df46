//! What the history tools share in filling a page and finding their place again.

use serde::{Deserialize, Serialize};

use crate::budget::cursor::fingerprint;
use crate::budget::{MAX_REPLY_TOKENS, Page};
use crate::error::{Code, Error, Result};
use crate::history::{Delta, Gaps, HistoryError};
use crate::tools::Call;

const SHALLOW: &str =
    "this is a shallow clone, so older history is cut off; get it with: git fetch --unshallow";
const MISSING: &str = "this is a partial clone, so some changes or renames are left out; \
                       get the rest with: git fetch --refetch --no-filter";
const OVERSIZED: &str = "versions of over 32 MiB were not compared or searched";

/// As many tokens as the longest closing line has.
const FOOTER: &str = "[500 commits, then the time was up; more with cursor \
                      WyJhYmNkZWYwMTIzIiwxMjM0NTYsIjAxMjM0NWFiY2QiLFsxMjM0LDEyMzQ1Niw0Mjk0OTY3Mjk1XV1abc ]";

/// A place in a commit: the index of a file, a byte in what is shown of it, and a fingerprint of its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Spot(usize, usize, u32);

impl Spot {
    pub(super) fn new(index: usize, offset: usize, delta: &Delta) -> Self {
        Self(index, offset, fingerprint(delta.path().as_str()))
    }

    /// The index and the byte to go on from. Under another scope, the file may have another index.
    pub(super) fn among(self, deltas: &[Delta]) -> Result<(usize, usize)> {
        let Self(index, offset, seen) = self;
        let is_it = |delta: &Delta| fingerprint(delta.path().as_str()) == seen;
        let index =
            if deltas.get(index).is_some_and(is_it) { Some(index) } else { deltas.iter().position(is_it) };
        Ok((index.ok_or(HistoryError::StaleCursor)?, offset))
    }
}

/// What is left of an item after the pages before.
pub(super) fn rest_of(item: &str, offset: usize) -> Result<&str> {
    Ok(item.get(offset..).ok_or(HistoryError::StaleCursor)?)
}

/// A page with room kept for its closing line and, unless the budget is nearly spent, for notes.
pub(super) fn page(call: &Call) -> Page {
    let mut page = call.page();
    let notes = if page.limit() >= MAX_REPLY_TOKENS / 4 { MISSING } else { "" };
    page.reserve(&[FOOTER, notes, notes].concat());
    page
}

/// The page's text, and the notes on what the repository could not tell.
pub(super) fn finish(mut page: Page, gaps: Gaps, footer: &str) -> (String, Vec<String>) {
    let notes = [(gaps.shallow, SHALLOW), (gaps.missing, MISSING), (gaps.oversized, OVERSIZED)];
    let notes: Vec<_> = notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned()).collect();
    if !notes.is_empty() {
        page.reserve(footer);
    }
    for note in &notes {
        page.push(&format!("[{note}]"));
    }
    (page.finish(footer), notes)
}

/// For a page on which not even the start of one item fits.
pub(super) fn no_room(page: &Page) -> Error {
    if page.limit() < MAX_REPLY_TOKENS {
        Error::new(Code::BudgetExhausted, "too few of this turn's tokens are left for the next item")
            .with_hint("answer with what you have; the operator starts the next turn (arc room new-turn)")
    } else {
        Error::new(Code::TooLarge, "a path in this commit is too long for a reply")
            .with_hint("narrow the call with `path`")
    }
}

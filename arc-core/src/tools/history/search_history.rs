use std::ops::Not;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Commit, heading};
use super::listing::{self, Arguments, Lister, Listing, Put, Turn};
use super::paging::{self, Spot};
use crate::budget::{Page, Placed};
use crate::error::{Error, Result};
use crate::history::{self, Needle, Scan};
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

const MAX_TEXT_CHARS: usize = 10_000;

/// `search_history`: the commits that added or removed a line holding a text, newest first.
///
/// A line that was edited is both removed and added, so the text need only be a part of the line
/// that stayed the same: `Release` finds every change to `Release: 3 May`. Merges are left out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchHistory {
    /// Literal and case-sensitive. A part of the line that did not change shows both old and new
    text: String,
    /// A folder or a file
    path: Option<String>,
    /// Default 20, at most 500
    limit: Option<usize>,
    cursor: Option<String>,
    #[serde(skip)]
    time_limit: Option<Duration>,
}

impl SearchHistory {
    /// Looks for `text`, exactly as it is spelled, in the history of every document.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), path: None, limit: None, cursor: None, time_limit: None }
    }

    setters! {
        /// Narrows the search to a folder, or to one file under all the names that it has had.
        path: impl Into<String>,
        /// The most commits on one page: 20 unless set, and at most 500.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
        /// How long to search before answering with what was found and a cursor: 10 seconds unless
        /// set, and at most a minute.
        time_limit: Duration,
    }
}

/// The reply to [`SearchHistory`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HistoryMatches {
    /// The commits on this page, newest first.
    pub commits: Vec<HistoryMatch>,
    /// What could not be searched, as in a shallow or partial clone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remain, or the time was up before the end of the history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A commit that added or removed lines holding the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HistoryMatch {
    /// Who made it, when and why.
    #[serde(flatten)]
    pub commit: Commit,
    /// The lines, in the order of the commit's patch.
    pub lines: Vec<ChangedLine>,
    /// Whether the next page starts with more lines of this commit.
    #[serde(skip_serializing_if = "Not::not")]
    pub continues: bool,
}

/// A line as it stood before the commit if it was removed, and after the commit if it was added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChangedLine {
    /// The document that held it.
    pub path: String,
    /// Whether it was added or removed.
    pub sign: Sign,
    /// Its number, counted from 1.
    pub line: usize,
    /// Its text, without the line ending.
    pub text: String,
    /// Whether the line goes on in the first item of the next page.
    #[serde(skip_serializing_if = "Not::not")]
    pub continues: bool,
}

/// What a commit did with a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Sign {
    /// `+`
    #[serde(rename = "+")]
    Added,
    /// `-`
    #[serde(rename = "-")]
    Removed,
}

impl Tool for SearchHistory {
    type Output = HistoryMatches;

    const SPEC: Spec = Spec::new(
        "search_history",
        "Find who changed a line and when: the commits in which a line with this text came or \
                      went, with those lines.",
    )
    .needs(Needs::Repository)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<HistoryMatches>> {
        length_within("text", &self.text, 1..=MAX_TEXT_CHARS)?;
        if self.text.contains(['\n', '\r']) {
            return Err(Error::argument("text", "has more than one line").with_hint("search for one of them"));
        }
        call.blocking(move |call| {
            let Self { text, path, limit, cursor, time_limit } = self;
            let arguments = Arguments { path: path.as_deref(), limit, cursor: cursor.as_deref(), time_limit };
            let Listing { text, commits, notes, next_cursor } =
                listing::list(call, &arguments, (Self::SPEC.name, &text), &Needle::new(&text))?;
            Ok(Reply::new(text, HistoryMatches { commits, notes, next_cursor }))
        })
        .await
    }
}

impl Lister for Needle {
    type Entry = HistoryMatch;

    const NOTHING: &'static str = "no commit added or removed a line with that text; letter case counts";

    fn put(&self, page: &mut Page, scan: &mut Scan<'_, '_>, turn: Turn<'_>) -> Result<Put<HistoryMatch>> {
        let Turn { found, from, .. } = turn;
        // A long subject must leave room for a line.
        let title =
            heading(&found.commit, page.limit() / 10) + if from.is_some() { " [continued]\n" } else { "\n" };
        let mut draft = Draft { page: page.clone(), title, lines: Vec::new() };
        let (start, mut offset) = from.map(|spot| spot.among(&found.deltas)).transpose()?.unwrap_or_default();
        let mut rest = None;
        for (index, delta) in found.deltas.iter().enumerate().skip(start) {
            if let Some(offset) = draft.add(&scan.changed_lines(self, delta)?, std::mem::take(&mut offset))? {
                rest = Some(Spot::new(index, offset, delta));
                break;
            }
        }
        if rest.is_some() && (draft.lines.is_empty() || turn.may_wait(page)) {
            return Ok(Put::Nothing);
        }
        *page = draft.page;
        let entry =
            HistoryMatch { commit: Commit::of(&found.commit), lines: draft.lines, continues: rest.is_some() };
        Ok(match rest {
            Some(spot) => Put::Part(entry, spot),
            None => Put::Whole(entry),
        })
    }
}

/// One commit's lines on a copy of the page, which is dropped if the commit is left for the next.
struct Draft {
    page: Page,
    /// Empty once it is on the page.
    title: String,
    lines: Vec<ChangedLine>,
}

impl Draft {
    /// Adds one file's lines, and returns where the rest begins if not all of them fit. Offsets
    /// count the bytes of those lines, each with its newline.
    fn add(&mut self, changed: &[history::ChangedLine], offset: usize) -> Result<Option<usize>> {
        let mut end = 0;
        for line in changed {
            let start = end;
            end += line.text.len() + 1;
            if end > offset {
                let body = paging::rest_of(&line.text, offset.saturating_sub(start))?;
                if let Some(taken) = self.add_line(line, body) {
                    return Ok(Some(start.max(offset) + taken));
                }
            }
        }
        Ok(None)
    }

    /// Returns how many bytes of `body` fitted, unless all did.
    fn add_line(&mut self, changed: &history::ChangedLine, body: &str) -> Option<usize> {
        // The title and the path are part of a line's label, so neither is left alone at a page's end.
        let mut label = std::mem::take(&mut self.title);
        if self.lines.last().is_none_or(|last| last.path != changed.path.as_str()) {
            label += &format!("  {}\n", changed.path);
        }
        let (sign, mark) = if changed.added { (Sign::Added, '+') } else { (Sign::Removed, '-') };
        label += &format!("  {mark}{}: ", changed.line);

        let taken = match self.page.place(&label, body) {
            Placed::Whole => body.len(),
            Placed::Part(bytes) => bytes,
            Placed::Nothing => return Some(0),
        };
        let (path, continues) = (changed.path.as_str().to_owned(), taken < body.len());
        self.lines.push(ChangedLine {
            path,
            sign,
            line: changed.line,
            text: body[..taken].to_owned(),
            continues,
        });
        continues.then_some(taken)
    }
}

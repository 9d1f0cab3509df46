use std::ops::Not;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Commit, heading};
use super::listing::{self, Arguments, FoundBy, Lister, Listing, Put};
use super::paging::{self, Spot};
use crate::budget::{Page, Placed};
use crate::error::{Error, Result};
use crate::history::{self, Needle};
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

const MAX_TEXT_CHARS: usize = 10_000;

/// `search_history`: the commits that added or removed a line holding a text, newest first.
///
/// A line that was edited is both removed and added, so the text need only be a part of the line
/// that stayed the same: `Release` finds every change to `Release: 3 May`. Merges are left out.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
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

    const SPEC: Spec = Spec {
        name: "search_history",
        description: "Find who changed a line and when: the commits that added or removed a line holding the \
                      text, with those lines.",
        needs: Needs::Repository,
        effect: Effect::ReadOnly,
    };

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
    type Question = Self;
    type Entry = HistoryMatch;

    const NOTHING: &'static str = "no commit added or removed a line with that text; letter case counts";

    fn question(&self) -> &Self {
        self
    }

    fn put(
        &self,
        page: &mut Page,
        found: &FoundBy<Self>,
        from: Option<Spot>,
        first: bool,
    ) -> Result<Put<HistoryMatch>> {
        let (start, offset) =
            from.map(|spot| spot.among(&found.items, name)).transpose()?.unwrap_or_default();
        // A long subject must leave room for a line.
        let mut title = heading(&found.commit, page.limit() / 10);
        if from.is_some() {
            title += " [continued]";
        }
        let mut trial = page.clone();
        let (lines, rest) = put_lines(&mut trial, title, &found.items, (start, offset))?;
        if lines.is_empty() || (rest.is_some() && !first && paging::is_filled(page)) {
            return Ok(Put::Nothing);
        }
        *page = trial;
        let entry = HistoryMatch { commit: Commit::of(&found.commit), lines, continues: rest.is_some() };
        Ok(match rest {
            Some(spot) => Put::Part(entry, spot),
            None => Put::Whole(entry),
        })
    }
}

/// The lines that fit under `title`, and where the rest begins.
fn put_lines(
    page: &mut Page,
    title: String,
    all: &[history::ChangedLine],
    (start, mut offset): (usize, usize),
) -> Result<(Vec<ChangedLine>, Option<Spot>)> {
    let (mut lines, mut title) = (Vec::<ChangedLine>::new(), Some(title + "\n"));
    for (index, changed) in all.iter().enumerate().skip(start) {
        let offset = std::mem::take(&mut offset);
        let body = paging::rest_of(&changed.text, offset)?;
        // The title and the path are part of a line's label, so neither is left alone at a page's end.
        let mut label = title.take().unwrap_or_default();
        if lines.last().is_none_or(|last| last.path != changed.path.as_str()) {
            label += &format!("  {}\n", changed.path);
        }
        let (sign, mark) = if changed.added { (Sign::Added, '+') } else { (Sign::Removed, '-') };
        label += &format!("  {mark}{}: ", changed.line);

        let taken = match page.place(&label, body) {
            Placed::Whole => body.len(),
            Placed::Part(bytes) => bytes,
            Placed::Nothing => return Ok((lines, Some(Spot::new(index, offset, &name(changed))))),
        };
        let (path, continues) = (changed.path.as_str().to_owned(), taken < body.len());
        lines.push(ChangedLine { path, sign, line: changed.line, text: body[..taken].to_owned(), continues });
        if continues {
            return Ok((lines, Some(Spot::new(index, offset + taken, &name(changed)))));
        }
    }
    Ok((lines, None))
}

fn name(changed: &history::ChangedLine) -> String {
    format!("{} {} {}", changed.path, changed.added, changed.line)
}

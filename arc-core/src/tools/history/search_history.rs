use std::ops::Not;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Commit, heading};
use super::commit_page::{self, Arguments, CommitPage, Commits, Put, Slot};
use super::paging::{self, Position};
use crate::budget::{Page, Placed};
use crate::error::{Error, Remedy, Result};
use crate::history::{self, Bookmark, CommitId};
use crate::text;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, list_setters, setters};

const MAX_TEXT_CHARS: usize = 10_000;
const NO_MATCH: &str = "no commit added or removed a line with that text";

/// `search_history`: the commits that added or removed a line holding a text, newest first.
///
/// A line that was edited is both removed and added, so the text need only be a part of the line
/// that stayed the same: `Release` finds every change to `Release: 3 May`. A merge is found only for
/// what it added or dropped itself.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchHistory {
    /// Literal. An unchanged part of the line shows both old and new
    text: String,
    ignore_case: Option<bool>,
    path: Option<String>,
    glob: Option<Vec<String>>,
    since: Option<String>,
    until: Option<String>,
    author: Option<String>,
    #[schemars(range(min = 1, max = 500))]
    limit: Option<usize>,
    cursor: Option<String>,
    #[serde(skip)]
    time_limit: Option<Duration>,
}

impl SearchHistory {
    /// Looks for `text`, exactly as it is spelled, in the history of every document.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ignore_case: None,
            path: None,
            glob: None,
            since: None,
            until: None,
            author: None,
            limit: None,
            cursor: None,
            time_limit: None,
        }
    }

    setters! {
        /// Narrows the search to a folder, or to one file under all the names that it has had.
        path: impl Into<String>,
        /// Whether to match in any letter case.
        ignore_case: bool,
        /// Only commits made at or after this. See [`DateBound`](crate::history::DateBound) for its forms.
        since: impl Into<String>,
        /// Only commits made at or before this.
        until: impl Into<String>,
        /// Only commits with this in their author's name or address, in any letter case.
        author: impl Into<String>,
        /// The most commits on one page, at most 500. Unless set it is 20, or with `since` as many as fit.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
        /// How long to search before answering with what was found and a cursor: 10 seconds unless
        /// set, and at most a minute.
        time_limit: Duration,
    }

    list_setters! {
        /// Narrows it to the documents that these patterns choose. See [`Glob`](crate::Glob).
        glob,
    }
}

/// The reply to [`SearchHistory`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistoryMatches {
    /// The commits on this page, newest first.
    pub commits: Vec<HistoryMatch>,
    /// What could not be searched, as in a shallow or partial clone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remain, or the time was up before the end of the history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A commit that added or removed lines holding the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistoryMatch {
    /// Who made it, when and why.
    #[serde(flatten)]
    pub commit: Commit,
    /// The lines, in the order of the commit's patch.
    pub lines: Vec<ChangedLine>,
    /// Whether the commit changed no word of these lines, and only wrapped or spaced them anew.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub rewrapped: bool,
    /// Whether the next page starts with more lines of this commit.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub continues: bool,
}

/// A line as it stood before the commit if it was removed, and after the commit if it was added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Not::not")]
    pub continues: bool,
}

/// What a commit did with a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

    const SPEC: Spec =
        Spec::new("search_history", "Find the commits that added or removed a line with this text.")
            .needs(Needs::Repository)
            .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<HistoryMatches>> {
        length_within("text", &self.text, 1..=MAX_TEXT_CHARS)?;
        if self.text.contains(['\n', '\r']) {
            return Err(Error::argument("text", "has more than one line").with_hint("search for one of them"));
        }
        call.blocking(move |call| {
            let Self { text, ignore_case, path, glob, since, until, author, limit, cursor, time_limit } =
                self;
            let arguments =
                Arguments { path, glob, since, until, author, message: None, limit, cursor, time_limit };
            let (ignore_case, is_phrase) =
                (ignore_case.unwrap_or(false), text.split_whitespace().count() > 2);
            let search = |log: history::Log| log.search(&text).ignore_case(ignore_case);
            let CommitPage { text, commits, gaps, mut notes, next_cursor } =
                commit_page::list(call, &arguments, (Self::SPEC.name, &text, ignore_case), search)?;
            if let Some(miss) =
                notes.last_mut().filter(|note| note.text.starts_with(NO_MATCH) && !ignore_case)
            {
                miss.remedies.push(Remedy::repeat("try any letter case", "ignore_case", true));
            }
            if let Some(miss) = notes.last_mut().filter(|note| note.text.starts_with(NO_MATCH) && is_phrase) {
                miss.remedies.push(Remedy::advice("it may be wrapped, so try a few of its words"));
            }
            Ok(Reply::new(text, HistoryMatches { commits, notes: gaps, next_cursor }).with_notes(notes))
        })
        .await
    }
}

impl Commits for history::Search {
    type Found = history::Match;
    type Entry = HistoryMatch;

    fn id(found: &history::Match) -> CommitId {
        found.commit.id
    }

    fn bookmark(&self) -> Option<Bookmark> {
        self.bookmark()
    }

    fn time_limit(self, limit: Duration) -> Self {
        self.time_limit(limit)
    }

    fn put(page: &mut Page, found: &history::Match, slot: Slot) -> Result<Put<HistoryMatch>> {
        let (changes, rewrapped) = (&found.commit.changes, found.only_rewrapped()?);
        let title = [
            // A long subject must leave room for a line.
            &*heading(&found.commit, page.limit() / 10),
            if rewrapped { " [only rewrapped]" } else { "" },
            if slot.from.is_some() { " [continued]\n" } else { "\n" },
        ];
        let mut draft = Draft { page: page.clone(), title: title.concat(), lines: Vec::new() };
        let (start, mut offset) = slot.from.map(|from| from.among(changes)).transpose()?.unwrap_or_default();
        let mut rest = None;
        for (index, change) in changes.iter().enumerate().skip(start) {
            if let Some(offset) = draft.add(&found.lines_of(index)?, std::mem::take(&mut offset))? {
                rest = Some(Position::new(index, offset, change));
                break;
            }
        }
        if rest.is_some() && (draft.lines.is_empty() || slot.may_wait(page)) {
            return Ok(Put::Nothing);
        }
        *page = draft.page;
        let entry = HistoryMatch {
            commit: Commit::of(&found.commit),
            lines: draft.lines,
            rewrapped,
            continues: rest.is_some(),
        };
        Ok(match rest {
            Some(position) => Put::Part(entry, position),
            None => Put::Whole(entry),
        })
    }

    fn nothing_found(filtered: bool) -> Note {
        Note::new([NO_MATCH, if filtered { ", of those that pass these filters" } else { "" }].concat())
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
        if self.lines.last().is_none_or(|last| last.path != changed.path) {
            label += &format!("  {}\n", text::inline(&changed.path, usize::MAX));
        }
        let (sign, mark) = if changed.added { (Sign::Added, '+') } else { (Sign::Removed, '-') };
        label += &format!("  {mark}{}: ", changed.line);

        let taken = match self.page.place(&label, body) {
            Placed::Whole => body.len(),
            Placed::Part(bytes) => bytes,
            Placed::Nothing => return Some(0),
        };
        let (path, continues) = (changed.path.clone(), taken < body.len());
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

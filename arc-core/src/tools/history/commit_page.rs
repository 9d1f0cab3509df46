//! A page of commits, newest first: what `git_log` and `search_history` share.

use std::time::Duration;

use serde::Serialize;

use super::open;
use super::paging::{self, Position};
use crate::budget::{MAX_REPLY_TOKENS, Page, cursor};
use crate::error::{Error, Remedy, Result};
use crate::history::{self, Bookmark, CommitId, DateBound, Repository};
use crate::policy::{Glob, Scope, Selection};
use crate::text;
use crate::tools::arguments::{length_within, within};
use crate::tools::{Call, Note};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 500;
const MAX_FILTER_CHARS: usize = 1000;
/// Well inside the door's deadline, and inside the timeout of most MCP clients.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_TIME_LIMIT: Duration = Duration::from_secs(60);
/// How long a walk goes on before the caller is told of it.
const QUIET: Duration = Duration::from_millis(500);

/// The arguments that both tools take.
pub(super) struct Arguments {
    pub path: Option<String>,
    pub glob: Option<Vec<String>>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub author: Option<String>,
    pub message: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
    pub time_limit: Option<Duration>,
}

/// A log or a search, and how its commits are shown.
pub(super) trait Commits: Iterator<Item = history::Result<Self::Found>> + Sized {
    type Found;
    type Entry;

    fn id(found: &Self::Found) -> CommitId;

    fn bookmark(&self) -> Option<Bookmark>;

    fn time_limit(self, limit: Duration) -> Self;

    fn put(page: &mut Page, found: &Self::Found, slot: Slot) -> Result<Put<Self::Entry>>;

    /// What there is to say of a page with these entries.
    fn remark(_: &[Self::Entry]) -> Option<Note> {
        None
    }

    fn nothing_found(filtered: bool) -> Note;
}

/// Where on the page a commit goes.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Where the page before cut it.
    pub from: Option<Position>,
    pub first: bool,
}

impl Slot {
    /// Whether the page is full enough to end before a commit that does not fit, rather than inside it.
    pub(super) fn may_wait(self, page: &mut Page) -> bool {
        !self.first && page.room() <= MAX_REPLY_TOKENS / 6
    }
}

pub(super) enum Put<E> {
    Whole(E),
    /// The page is full, and the commit goes on at this position.
    Part(E, Position),
    Nothing,
}

pub(super) struct CommitPage<E> {
    pub text: String,
    pub commits: Vec<E>,
    /// What the repository could not tell, for the reply's `data`.
    pub gaps: Vec<String>,
    pub notes: Vec<Note>,
    pub next_cursor: Option<String>,
}

type Cursor = (Bookmark, Option<Position>);

/// `identity` is the tool's name and whatever else, beside `arguments`, a cursor is tied to.
pub(super) fn list<S: Commits>(
    call: &Call,
    arguments: &Arguments,
    identity: impl Serialize,
    source: impl FnOnce(history::Log) -> S,
) -> Result<CommitPage<S::Entry>> {
    // A period has an end of its own, and whoever asks for one wants all of it.
    let default_limit = if given(&arguments.since).is_some() { MAX_LIMIT } else { DEFAULT_LIMIT };
    let limit = within("limit", arguments.limit.unwrap_or(default_limit), 1..=MAX_LIMIT)?;
    let time_limit = arguments.time_limit.unwrap_or(DEFAULT_TIME_LIMIT).min(MAX_TIME_LIMIT);
    let selection = call.room.scope()?.selection(arguments.path.as_deref())?;
    let filters = arguments.filters();
    let mut identity = vec![serde_json::json!(identity), text::nfc(selection.as_str()).into()];
    identity.extend(filters.clone());
    let from: Option<Cursor> = cursor::decode_optional(&identity, arguments.cursor.as_deref())?;

    let repository = open::at(call, selection.as_str())?;
    let log = arguments.narrow(repository.log().path(selection.as_str()))?;
    let mut source = source(log.resume(from.clone().map(|from| from.0))).time_limit(time_limit.min(QUIET));
    let mut time_left = time_limit.checked_sub(QUIET);

    let (mut page, mut commits, mut timed_out) = (paging::page(call), Vec::new(), false);
    let rest: Option<Cursor> = loop {
        // One commit past the limit is looked for, so that a cursor is given only if more remain.
        let found = source.next().transpose().map_err(|error| open::with_suggestion(error, &repository))?;
        let Some(at) = source.bookmark().map(Bookmark::before_last) else { break None };
        let Some(found) = found else {
            let Some(time_left) = time_left.take() else {
                timed_out = true;
                break Some((at, None));
            };
            call.progress("reading the history");
            source = source.time_limit(time_left);
            continue;
        };
        if commits.len() == limit {
            break Some((at, None));
        }
        let cut_at = from.as_ref().filter(|from| from.0.is_at(S::id(&found))).and_then(|from| from.1);
        match S::put(&mut page, &found, Slot { from: cut_at, first: commits.is_empty() })? {
            Put::Whole(entry) => commits.push(entry),
            Put::Part(entry, position) => {
                commits.push(entry);
                break Some((at, Some(position)));
            }
            Put::Nothing if commits.is_empty() => return Err(paging::no_room(&page)),
            Put::Nothing => break Some((at, None)),
        }
    };

    let next_cursor = rest.map(|rest| cursor::encode(&identity, &rest));
    let count = text::counted(commits.len(), "commit");
    let closing = match &next_cursor {
        Some(next) if timed_out => Some(Note::more(format!("{count}, then the time was up"), next)),
        Some(next) => Some(Note::more(count, next)),
        None if !commits.is_empty() => None,
        None if from.is_some() => Some(Note::new("no more commits")),
        None if repository.head().is_none() => Some(Note::new("the repository has no commits yet")),
        None => Some(S::nothing_found(filters.is_some())),
    };
    let mut gaps = repository.gaps();
    // Until the last page, a shallow clone has kept nothing from the caller.
    gaps.shallow &= next_cursor.is_none();
    let mut remarks = paging::gap_notes(gaps);
    let gaps = paging::plain(&remarks);
    remarks.extend(nested_note(&repository).or_else(|| S::remark(&commits)));
    if commits.is_empty() && next_cursor.is_none() && from.is_none() {
        remarks.extend(unsearched_note(&call.scope()?, &repository, &selection));
    }
    let (text, notes) = paging::finish(page, remarks, closing);
    Ok(CommitPage { text, commits, gaps, notes, next_cursor })
}

/// A hash from an inner repository means nothing to the outer one.
pub(super) fn nested_note(repository: &Repository) -> Option<Note> {
    let folder = repository.nested_at()?;
    let note = Note::new(format!("{} is a repository of its own", text::inline(&folder, 200)));
    Some(note.with_remedy(
        Remedy::call("see one of its commits", "show_commit").with("commit", ()).with("path", folder),
    ))
}

/// Without this, a miss would seem to hold for the documents of a submodule too.
fn unsearched_note(scope: &Scope, repository: &Repository, selection: &Selection) -> Option<Note> {
    let is_apart = |folder: &String| {
        selection.covers(folder) && repository.inner_repository(folder).is_ok_and(|inner| inner.is_some())
    };
    let folder = Repository::find_inside(scope).find(is_apart)?;
    let note =
        Note::new(format!("{} is a repository of its own, and was not searched", text::inline(&folder, 100)));
    Some(note.with_remedy(Remedy::repeat("search it", "path", folder)))
}

impl Arguments {
    /// The filters as JSON, unless there are none.
    fn filters(&self) -> Option<serde_json::Value> {
        let words = [&self.since, &self.until, &self.author, &self.message].map(given);
        let glob = self.glob.as_deref().unwrap_or_default();
        (words != [None; 4] || !glob.is_empty()).then(|| serde_json::json!([words, glob]))
    }

    fn narrow(&self, mut log: history::Log) -> Result<history::Log> {
        let (since, until) = (bound("since", &self.since)?, bound("until", &self.until)?);
        if since.as_ref().zip(until.as_ref()).is_some_and(|(since, until)| since.is_after(until)) {
            return Err(Error::argument("since", "is later than `until`").with_hint("swap the two"));
        }
        if let Some(since) = since {
            log = log.since(since);
        }
        if let Some(until) = until {
            log = log.until(until);
        }
        if let Some(author) = given(&self.author) {
            length_within("author", author, 1..=MAX_FILTER_CHARS)?;
            log = log.author(author);
        }
        if let Some(message) = given(&self.message) {
            length_within("message", message, 1..=MAX_FILTER_CHARS)?;
            log = log.message(message);
        }
        Ok(log.glob(Glob::new(self.glob.iter().flatten())?))
    }
}

fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|words| !words.is_empty())
}

fn bound(name: &str, argument: &Option<String>) -> Result<Option<DateBound>> {
    given(argument).map(str::parse).transpose().map_err(|error: history::Error| {
        let message = format!("`{name}`: {error}");
        Error::from(error).with_message(message)
    })
}

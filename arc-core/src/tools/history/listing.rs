//! A page of commits, newest first: what `git_log` and `search_history` share.

use std::time::Duration;

use serde::Serialize;

use super::paging::{self, Spot};
use crate::budget::{MAX_REPLY_TOKENS, Page, cursor};
use crate::error::{Code, Error, Result};
use crate::history::{Bookmark, Changes, Found, Next, Question, Route, Scan, View};
use crate::policy::{Scope, Selection};
use crate::text;
use crate::tools::Call;
use crate::tools::arguments::within;

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 500;
/// Well inside the door's deadline, and inside the patience of most MCP clients.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_TIME_LIMIT: Duration = Duration::from_secs(60);
/// How long a scan goes on in silence.
const QUIET: Duration = Duration::from_millis(500);

/// The arguments that both tools take.
pub(super) struct Arguments<'a> {
    pub path: Option<&'a str>,
    pub limit: Option<usize>,
    pub cursor: Option<&'a str>,
    pub time_limit: Option<Duration>,
}

/// How one of the tools shows a commit.
pub(super) trait Lister: Question {
    type Entry;

    /// What to say when no commit has anything to show.
    const NOTHING: &'static str;

    fn put(&self, page: &mut Page, scan: &mut Scan<'_, '_>, turn: Turn<'_>) -> Result<Put<Self::Entry>>;
}

/// A commit whose turn it is to go on the page.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub found: &'a Found,
    /// Where the page before cut it.
    pub from: Option<Spot>,
    pub first: bool,
}

impl Turn<'_> {
    /// Whether the page is full enough to end before a commit that does not fit, rather than inside it.
    pub(super) fn may_wait(self, page: &mut Page) -> bool {
        !self.first && page.room() <= MAX_REPLY_TOKENS / 6
    }
}

pub(super) enum Put<E> {
    Whole(E),
    /// The page is full, and the commit goes on at this spot.
    Part(E, Spot),
    Nothing,
}

pub(super) struct Listing<E> {
    pub text: String,
    pub commits: Vec<E>,
    pub notes: Vec<String>,
    pub next_cursor: Option<String>,
}

type Position = (Bookmark, Option<Spot>);

/// Why a page ended before the history did.
enum Stop {
    Full(Position),
    OutOfTime(Bookmark),
}

/// `identity` is the tool's name and whatever else, beside the path, a cursor is tied to.
pub(super) fn list<L: Lister>(
    call: &Call,
    arguments: &Arguments<'_>,
    identity: impl Serialize,
    lister: &L,
) -> Result<Listing<L::Entry>> {
    let limit = within("limit", arguments.limit.unwrap_or(DEFAULT_LIMIT), 1..=MAX_LIMIT)?;
    let time_limit = arguments.time_limit.unwrap_or(DEFAULT_TIME_LIMIT).min(MAX_TIME_LIMIT);
    let scope = call.room.scope()?;
    let selection = scope.selection(arguments.path)?;
    let identity = (identity, text::nfc(selection.as_str()));
    let from: Option<Position> =
        arguments.cursor.map(|given| cursor::decode(&identity, given)).transpose()?;

    let mut view = call.room.history.view(scope, &call.cancel)?;
    let route = view.route(&selection)?;
    let (mut page, mut commits) = (paging::page(call), Vec::new());
    let Some(mut scan) = view.scan(&route, from.as_ref().map(|from| &from.0), time_limit)? else {
        let text = "[the repository has no commits yet]".into();
        return Ok(Listing { text, commits, notes: Vec::new(), next_cursor: None });
    };
    scan.after(QUIET, || call.progress("reading the history"));

    let stop = loop {
        // One commit past the limit is looked for, so that a cursor is given only if more remain.
        let found = match scan.next(lister)? {
            Next::End => break None,
            Next::Paused(at) => break Some(Stop::OutOfTime(at)),
            Next::Found(found) if commits.len() == limit => break Some(Stop::Full((found.at, None))),
            Next::Found(found) => found,
        };
        let spot = from.as_ref().filter(|from| from.0.is_at(found.commit.id)).and_then(|from| from.1);
        let turn = Turn { found: &found, from: spot, first: commits.is_empty() };
        match lister.put(&mut page, &mut scan, turn)? {
            Put::Whole(entry) => commits.push(entry),
            Put::Part(entry, spot) => {
                commits.push(entry);
                break Some(Stop::Full((found.at, Some(spot))));
            }
            Put::Nothing if commits.is_empty() => return Err(paging::no_room(&page)),
            Put::Nothing => break Some(Stop::Full((found.at, None))),
        }
    };
    let mut gaps = scan.gaps();
    drop(scan);

    let count = text::counted(commits.len(), "commit");
    let more = |summary: &str, position: Position| {
        let next = cursor::encode(&identity, &position);
        (cursor::footer(summary, &next), Some(next))
    };
    // Until the last page, a shallow clone has kept nothing from the caller.
    gaps.shallow &= stop.is_none();
    let (footer, next_cursor) = match stop {
        Some(Stop::Full(position)) => more(&count, position),
        Some(Stop::OutOfTime(at)) => more(&format!("{count}, then the time was up"), (at, None)),
        None if !commits.is_empty() => (String::new(), None),
        None if from.is_some() => ("[no more commits]".into(), None),
        None => {
            ensure_known(&mut view, &selection, &route, time_limit)?;
            (format!("[{}]", L::NOTHING), None)
        }
    };
    let (text, notes) = paging::finish(page, gaps, &footer);
    Ok(Listing { text, commits, notes, next_cursor })
}

/// Refuses a path that no commit has a document at, so that a typing error is not taken for an answer.
fn ensure_known(
    view: &mut View<'_>,
    selection: &Selection,
    route: &Route,
    time_limit: Duration,
) -> Result<()> {
    if selection.as_str().is_empty() {
        return Ok(());
    }
    let Some(mut scan) = view.scan(route, None, time_limit)? else { return Ok(()) };
    if !matches!(scan.next(&Changes)?, Next::End) {
        return Ok(());
    }
    let gaps = scan.gaps();
    drop(scan);
    if names_other_file(selection) || view.is_linked(selection.as_str())? {
        Err(selection.out_of_scope())
    } else if gaps.shallow || gaps.missing {
        Ok(())
    } else {
        let path = text::inline(selection.as_str(), 200);
        Err(Error::new(Code::NotFound, format!("no commit has a document at {path}"))
            .with_hint("it may not be committed yet; check the path with `list_files`"))
    }
}

/// Whether a path that matched no document looks like a file of another type. The name alone
/// decides, so the answer is the same whether or not there is such a file.
pub(super) fn names_other_file(selection: &Selection) -> bool {
    let name = selection.as_str().rsplit('/').next().unwrap_or_default();
    name.contains('.') && !Scope::has_document_name(name)
}

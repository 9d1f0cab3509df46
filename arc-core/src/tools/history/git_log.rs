use std::fmt::Write;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Change, Commit, heading};
use super::listing::{self, Arguments, Lister, Listing, Put, Turn};
use crate::budget::Page;
use crate::error::Result;
use crate::history::{Changes, Scan};
use crate::text;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

/// How many of its files, and characters of its subject, a commit shows: the first of these that fits.
const SIZES: [(usize, usize); 5] = [(20, usize::MAX), (5, usize::MAX), (1, 100), (1, 20), (0, 20)];

/// `git_log`: the commits that changed documents, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GitLog {
    /// A folder, or a file (followed through renames, even if deleted)
    path: Option<String>,
    /// Default 20, at most 500
    limit: Option<usize>,
    cursor: Option<String>,
    #[serde(skip)]
    time_limit: Option<Duration>,
}

impl GitLog {
    /// The last 20 commits that changed any document.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Narrows the log to a folder, or to one file under all the names that it has had.
        path: impl Into<String>,
        /// The most commits on one page: 20 unless set, and at most 500.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
        /// How long to look before answering with what was found and a cursor: 10 seconds unless
        /// set, and at most a minute.
        time_limit: Duration,
    }
}

/// The reply to [`GitLog`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Log {
    /// The commits on this page, newest first.
    pub commits: Vec<LogEntry>,
    /// What a shallow or partial clone could not tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A commit in a [`Log`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LogEntry {
    /// Who made it, when and why.
    #[serde(flatten)]
    pub commit: Commit,
    /// The first of the documents that it changed, at most 20. [`ShowCommit`](super::ShowCommit) has them all.
    pub files: Vec<Change>,
    /// How many documents it changed.
    pub total_files: usize,
}

impl Tool for GitLog {
    type Output = Log;

    const SPEC: Spec = Spec::new(
        "git_log",
        "List the commits that changed Markdown files, newest first, with author, date and files.",
    )
    .needs(Needs::Repository)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<Log>> {
        call.blocking(move |call| {
            let Self { path, limit, cursor, time_limit } = self;
            let arguments = Arguments { path: path.as_deref(), limit, cursor: cursor.as_deref(), time_limit };
            let Listing { text, commits, notes, next_cursor } =
                listing::list(call, &arguments, Self::SPEC.name, &Changes)?;
            Ok(Reply::new(text, Log { commits, notes, next_cursor }))
        })
        .await
    }
}

impl Lister for Changes {
    type Entry = LogEntry;

    const NOTHING: &'static str = "no commit changed a document";

    fn put(&self, page: &mut Page, _: &mut Scan<'_, '_>, turn: Turn<'_>) -> Result<Put<LogEntry>> {
        let found = turn.found;
        let total_files = found.deltas.len();
        for (most, chars) in SIZES {
            let files: Vec<_> = found.deltas.iter().take(most).map(Change::of).collect();
            let mut entry = heading(&found.commit, chars);
            for file in &files {
                let _ = write!(entry, "\n  {file}");
            }
            if files.len() < total_files {
                let _ =
                    write!(entry, "\n  … {} in all; see `show_commit`", text::counted(total_files, "file"));
            }
            if page.push(&entry) {
                return Ok(Put::Whole(LogEntry { commit: Commit::of(&found.commit), files, total_files }));
            } else if turn.may_wait(page) {
                break;
            }
        }
        Ok(Put::Nothing)
    }
}

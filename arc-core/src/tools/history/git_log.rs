use std::fmt::Write;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Change, Commit, heading};
use super::commit_page::{self, Arguments, CommitPage, Commits, Put, Slot};
use crate::budget::Page;
use crate::error::{Remedy, Result};
use crate::history::{self, Bookmark, CommitId};
use crate::text;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, list_setters, setters};

/// How many of its files, and characters of its subject, a commit shows: the first of these that fits.
const SIZES: [(usize, usize); 5] = [(20, usize::MAX), (5, usize::MAX), (1, 100), (1, 20), (0, 20)];

/// `git_log`: the commits that changed documents, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GitLog {
    /// A folder, or a file (followed through renames)
    path: Option<String>,
    glob: Option<Vec<String>>,
    /// A date or time, inclusive
    since: Option<String>,
    until: Option<String>,
    author: Option<String>,
    message: Option<String>,
    #[schemars(range(min = 1, max = 500))]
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
        /// Only commits made at or after this. See [`DateBound`](crate::history::DateBound) for its forms.
        since: impl Into<String>,
        /// Only commits made at or before this.
        until: impl Into<String>,
        /// Only commits with this in their author's name or address, in any letter case.
        author: impl Into<String>,
        /// Only commits with this in their message, in any letter case.
        message: impl Into<String>,
        /// The most commits on one page, at most 500. Unless set it is 20, or with `since` as many as fit.
        limit: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
        /// How long to look before answering with what was found and a cursor: 10 seconds unless
        /// set, and at most a minute.
        time_limit: Duration,
    }

    list_setters! {
        /// Narrows it to the documents that these patterns choose. See [`Glob`](crate::Glob).
        glob,
    }
}

/// The reply to [`GitLog`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Log {
    /// The commits on this page, newest first.
    pub commits: Vec<LogEntry>,
    /// What a shallow or partial clone could not tell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A commit in a [`Log`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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

    const SPEC: Spec = Spec::new("git_log", "List the commits that changed Markdown files, newest first.")
        .needs(Needs::Repository)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<Log>> {
        call.blocking(move |call| {
            let Self { path, glob, since, until, author, message, limit, cursor, time_limit } = self;
            let arguments =
                Arguments { path, glob, since, until, author, message, limit, cursor, time_limit };
            let CommitPage { text, commits, gaps, notes, next_cursor } =
                commit_page::list(call, &arguments, Self::SPEC.name, |log| log)?;
            Ok(Reply::new(text, Log { commits, notes: gaps, next_cursor }).with_notes(notes))
        })
        .await
    }
}

impl Commits for history::Log {
    type Found = history::Commit;
    type Entry = LogEntry;

    fn id(found: &history::Commit) -> CommitId {
        found.id
    }

    fn bookmark(&self) -> Option<Bookmark> {
        self.bookmark()
    }

    fn time_limit(self, limit: Duration) -> Self {
        self.time_limit(limit)
    }

    fn put(page: &mut Page, commit: &history::Commit, slot: Slot) -> Result<Put<LogEntry>> {
        let total_files = commit.changes.len();
        for (most, chars) in SIZES {
            let files: Vec<_> = commit.changes.iter().take(most).map(Change::of).collect();
            let mut entry = heading(commit, chars);
            for file in &files {
                let _ = write!(entry, "\n  {file}");
            }
            if files.len() < total_files {
                let _ = write!(entry, "\n  … {} in all", text::counted(total_files, "file"));
            }
            if page.push(&entry) {
                return Ok(Put::Whole(LogEntry { commit: Commit::of(commit), files, total_files }));
            } else if slot.may_wait(page) {
                break;
            }
        }
        Ok(Put::Nothing)
    }

    fn remark(entries: &[LogEntry]) -> Option<Note> {
        let cut = entries.iter().find(|entry| entry.files.len() < entry.total_files)?;
        let remedy = Remedy::call("see all of a commit's files", "show_commit");
        Some(Note::new("").with_remedy(remedy.with("commit", cut.commit.hash.get(..10))))
    }

    fn nothing_found(filtered: bool) -> Note {
        Note::new(if filtered { "no commit passes these filters" } else { "no commit changed a document" })
    }
}

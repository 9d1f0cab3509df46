use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::history::{Changes, CommitId, Delta, HistoryError, Next, Route, View};
use crate::policy::DocPath;
use crate::tools::lines::Range;
use crate::tools::{Call, Effect, Line, Needs, Reply, Spec, Tool, setters};

/// How long to look for a commit that has a file which the one asked for lacks.
const HINT_TIME_LIMIT: Duration = Duration::from_secs(5);
/// Stands between the pinned commit and the position in a cursor, and in neither of them.
const SEPARATOR: char = '.';

/// `file_at_commit`: a document's lines as a commit has them, even if it has since been deleted.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileAtCommit {
    path: String,
    /// A hash, HEAD or HEAD~n
    commit: String,
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    cursor: Option<String>,
}

impl FileAtCommit {
    /// Reads the document that was at `path` in `commit`: `HEAD`, `HEAD~n`, or 7 or more digits of a hash.
    pub fn new(path: impl Into<String>, commit: impl Into<String>) -> Self {
        Self { path: path.into(), commit: commit.into(), start_line: None, end_line: None, cursor: None }
    }

    setters! {
        /// The first line to read, counted from 1.
        start_line: usize,
        /// The last line to read.
        end_line: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`FileAtCommit`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileVersion {
    /// The path, relative to the work folder.
    pub path: String,
    /// The commit's full hash.
    pub commit: String,
    /// The lines on this page.
    pub lines: Vec<Line>,
    /// How many lines the document had.
    pub total_lines: usize,
    /// Set when the file's encoding had to be guessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set when more of the range remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for FileAtCommit {
    type Output = FileVersion;

    const SPEC: Spec =
        Spec::new("file_at_commit", "Read a Markdown file as it was at a commit, even if since deleted.")
            .needs(Needs::Repository)
            .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<FileVersion>> {
        call.blocking(move |call| self.read(call)).await
    }
}

impl FileAtCommit {
    fn read(&self, call: &Call) -> Result<Reply<FileVersion>> {
        let scope = call.room.scope()?;
        let path = scope.document(&self.path)?;
        let mut view = call.room.history.view(scope, &call.cancel)?;
        // HEAD may move between pages, so a cursor is the commit and then a position among its lines.
        let (commit, cursor) =
            match self.cursor.as_deref().and_then(|given| given.trim().split_once(SEPARATOR)) {
                Some((pin, position)) => (view.resolve_pin(pin)?, Some(position)),
                None => (view.resolve(&self.commit)?, self.cursor.as_deref()),
            };
        let (path, decoded) = view.read(commit, &path).map_err(|error| with_whereabouts(error, &mut view))?;

        let mut page = call.page();
        let note = decoded.note.map(|note| format!(" ({note})")).unwrap_or_default();
        page.push(&format!("{path} at {commit}{note}"));
        let range = Range { start_line: self.start_line, end_line: self.end_line, cursor };
        let identity = (Self::SPEC.name, path.as_str(), &self.commit, commit.to_string());
        let mut excerpt = range.excerpt(&decoded.text, page, &identity)?;
        if let Some(position) = &mut excerpt.next_cursor {
            let pin = format!("{commit}{SEPARATOR}");
            excerpt.text.insert_str(excerpt.text.rfind(position.as_str()).unwrap_or_default(), &pin);
            position.insert_str(0, &pin);
        }
        let data = FileVersion {
            path: path.as_str().to_owned(),
            commit: commit.in_full(),
            lines: excerpt.lines,
            total_lines: excerpt.total_lines,
            note: decoded.note.map(String::from),
            next_cursor: excerpt.next_cursor,
        };
        Ok(Reply::new(excerpt.text, data).with_notes(excerpt.note))
    }
}

/// The decoded text of a document at a commit, or `not_found` if the commit lacks it.
pub(crate) fn read_at(call: &Call, path: &DocPath, commit: &str) -> Result<String> {
    let mut view = call.room.history.view(call.room.scope()?, &call.cancel)?;
    let commit = view.resolve(commit)?;
    Ok(view.read(commit, path)?.1.text)
}

/// Tells a caller who asked the wrong commit, or by the wrong name, where the file is.
fn with_whereabouts(error: HistoryError, view: &mut View<'_>) -> Error {
    let HistoryError::Absent { path, commit } = &error else { return error.into() };
    match whereabouts(view, path, *commit) {
        Ok(Some(hint)) => Error::from(error).with_hint(hint),
        Err(refusal) if refusal.code() == Code::OutOfScope => refusal,
        _ => error.into(),
    }
}

fn whereabouts(view: &mut View<'_>, path: &DocPath, asked: CommitId) -> Result<Option<String>> {
    let Some(mut scan) = view.scan(&Route::File(path.clone()), None, HINT_TIME_LIMIT)? else {
        return Ok(None);
    };
    let mut log = Vec::new();
    let complete = loop {
        match scan.next(&Changes)? {
            Next::Found(found) => log.extend(found.deltas.into_iter().map(|delta| (found.commit.id, delta))),
            Next::Paused(_) => break false,
            Next::End => break !scan.gaps().missing,
        }
    };
    drop(scan);

    let mut hints = Vec::new();
    for (_, delta) in &log {
        if let Delta::Renamed(old, new) | Delta::Copied(old, new) = delta
            && let other = if old.path == *path { &new.path } else { &old.path }
            && view.has(asked, other)?
        {
            hints.push(format!("there its path is {other}"));
            break;
        }
    }
    let has_it = |delta: &Delta| delta.after().is_some_and(|new| new.path == *path);
    match log.first() {
        Some((removal, delta)) if !has_it(delta) => {
            let how = delta.after().map_or("deleted".into(), |new| format!("renamed to {}", new.path));
            let holder =
                view.parent_with(*removal, path)?.map(|parent| format!(", and {parent} still has it"));
            hints.push(format!("it was {how} in {removal}{}", holder.unwrap_or_default()));
        }
        Some(_) => {
            let oldest = log.iter().rev().find(|(_, delta)| has_it(delta));
            hints.extend(oldest.map(|(commit, _)| format!("commit {commit} has it at this path")));
        }
        None if view.is_linked(path.as_str())? => return Err(path.out_of_scope()),
        None if !complete => return Ok(None),
        None if view.is_shallow() => hints.push("no commit of this shallow clone has it".into()),
        None => hints.push("no commit has it; check the path with `list_files`".into()),
    }
    Ok(Some(hints.join("; ")))
}

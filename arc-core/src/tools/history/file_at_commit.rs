use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::open;
use crate::error::{Code, Error, Remedy, Result};
use crate::history::{self, Change, CommitId, Repository};
use crate::policy::DocPath;
use crate::text;
use crate::tools::documents::Lookup;
use crate::tools::lines::Range;
use crate::tools::{Call, Effect, Line, Needs, Note, Reply, Spec, Tool, setters};

/// How long to look for a commit that has a file which the one asked for lacks.
const HINT_TIME_LIMIT: Duration = Duration::from_secs(5);
/// Stands between the pinned commit and the position in a cursor, and in neither of them.
const SEPARATOR: char = '.';

/// `file_at_commit`: a document's lines as a commit has them, even if it has since been deleted.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FileAtCommit {
    path: String,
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set when more of the range remains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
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
        if let Err(refusal) = call.room.scope()?.document(&self.path) {
            // The same refusal, with the hint that `read_file` has for a slip.
            let lookup = Lookup::new(call)?;
            return Err(lookup.read(&self.path).err().map_or(refusal, |error| lookup.refusal(error)));
        }
        // HEAD may move between pages, so a cursor is the commit and then a position among its lines.
        let (pin, cursor) = match self.cursor.as_deref().and_then(|given| given.trim().split_once(SEPARATOR))
        {
            Some((pin, position)) => (Some(pin), Some(position)),
            None => (None, self.cursor.as_deref()),
        };
        let (repository, commit) = open::at_commit(call, &self.path, &self.commit, pin)?;
        let document =
            repository.read(commit, &self.path).map_err(|error| with_whereabouts(error, &repository))?;

        let mut page = call.page();
        let note = document.encoding_note.map(|note| format!(" ({note})")).unwrap_or_default();
        page.push(&format!("{} at {commit}{note}", text::inline(&document.path, usize::MAX)));
        let range = Range { start_line: self.start_line, end_line: self.end_line, cursor };
        let identity = (Self::SPEC.name, &document.path, &self.commit, commit.to_string());
        let mut excerpt = range.excerpt(&document.text, page, &identity)?;
        if let (Some(position), Some(note)) = (&mut excerpt.next_cursor, &mut excerpt.note) {
            position.insert_str(0, &format!("{commit}{SEPARATOR}"));
            *note = Note::more(&note.text, position);
        }
        let data = FileVersion {
            path: document.path,
            commit: commit.to_hex(),
            lines: excerpt.lines,
            total_lines: excerpt.total_lines,
            note: document.encoding_note.map(String::from),
            next_cursor: excerpt.next_cursor,
        };
        Ok(Reply::new(excerpt.text, data).with_notes(excerpt.note))
    }
}

/// The decoded text of a document at a commit, or `not_found` if the commit lacks it.
pub(crate) fn read_at(call: &Call, path: &DocPath, commit: &str) -> Result<String> {
    let (repository, commit) = open::at_commit(call, path.as_str(), commit, None)?;
    Ok(repository.read(commit, path.as_str())?.text)
}

/// Tells a caller who asked the wrong commit, or by the wrong name, where the file is.
fn with_whereabouts(error: history::Error, repository: &Repository) -> Error {
    let history::Error::NotInCommit { path, commit } = &error else { return error.into() };
    let absent = Error::new(Code::NotFound, error.to_string());
    match whereabouts(repository, path, *commit) {
        Ok(Some(hint)) => absent.with_hint(hint),
        Err(history::Error::UnknownPath(_)) => {
            absent.with_remedy(Remedy::call("no commit has it; check the path", "list_files"))
        }
        Err(reason) if matches!(reason.code(), Code::OutOfScope | Code::NotFound) => reason.into(),
        _ => error.into(),
    }
}

fn whereabouts(repository: &Repository, path: &str, asked: CommitId) -> history::Result<Option<String>> {
    let mut log = repository.log().path(path).time_limit(HINT_TIME_LIMIT);
    let commits = log.by_ref().collect::<history::Result<Vec<_>>>()?;
    let changes =
        || commits.iter().flat_map(|commit| commit.changes.iter().map(move |change| (commit, change)));
    let shown = |path: &str| text::inline(path, usize::MAX);

    let mut hints = Vec::new();
    for (_, change) in changes() {
        if let Change::Renamed(old, new) | Change::Copied(old, new) = change
            && let other = if old.path() == path { new.path() } else { old.path() }
            && repository.contains(asked, other)?
        {
            hints.push(format!("there its path is {}", shown(other)));
            break;
        }
    }
    let has_it = |change: &Change| change.after().is_some_and(|new| new.path() == path);
    match changes().next() {
        Some((removal, change)) if !has_it(change) => {
            let how =
                change.after().map_or("deleted".into(), |new| format!("renamed to {}", shown(new.path())));
            let holder = removal
                .parents
                .iter()
                .find(|&&parent| repository.contains(parent, path).is_ok_and(|has| has));
            let holder = holder.map(|parent| format!(", and {parent} still has it"));
            hints.push(format!("it was {how} in {}{}", removal.id, holder.unwrap_or_default()));
        }
        Some(_) => {
            let oldest = changes().rfind(|(_, change)| has_it(change));
            hints.extend(oldest.map(|(commit, _)| format!("commit {} has it at this path", commit.id)));
        }
        None if log.bookmark().is_some() || repository.gaps().missing => return Ok(None),
        None => hints.push("no commit of this shallow clone has it".into()),
    }
    Ok(Some(hints.join("; ")))
}

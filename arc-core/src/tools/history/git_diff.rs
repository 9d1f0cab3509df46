use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::open;
use super::paging::{self, Position};
use super::patches::{self, Detail, FilePatch, Style};
use super::work_folder;
use crate::budget::cursor::{self, fingerprint};
use crate::error::Result;
use crate::history::{Change, Diff, Repository};
use crate::policy::Glob;
use crate::text;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, list_setters, setters};

/// `git_diff`: how the documents differ between a commit and the work folder, or between two commits.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GitDiff {
    /// Default HEAD
    from: Option<String>,
    /// Default: the folder now
    to: Option<String>,
    path: Option<String>,
    glob: Option<Vec<String>>,
    /// Only the changed words
    words: Option<bool>,
    files_only: Option<bool>,
    cursor: Option<String>,
}

impl GitDiff {
    /// What has changed since the last commit, in files, in buffers and in new documents.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The commit to start at: `HEAD` unless set, `HEAD~n`, or 7 or more digits of a hash.
        from: impl Into<String>,
        /// The commit to compare it with, in place of the work folder.
        to: impl Into<String>,
        /// Only this file or folder.
        path: impl Into<String>,
        /// Whether a patch has only the changed words, as `[-removed-]{+added+}`, in a little context.
        words: bool,
        /// Whether to give each document's numbers of added and removed lines in the place of its patch.
        files_only: bool,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }

    list_setters! {
        /// Narrows it to the documents that these patterns choose. See [`Glob`].
        glob,
    }
}

/// The reply to [`GitDiff`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Differences {
    /// The full hash of the commit that it starts at. Absent before the first commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The full hash of the other commit. Absent for the work folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The documents on this page, in path order.
    pub files: Vec<FilePatch>,
    /// How many documents there are on all the pages.
    pub total_files: usize,
    /// What could not be compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// The two commits, where to go on, and a fingerprint of the document there.
type Cursor = (Option<String>, Option<String>, Position, u32);

impl Tool for GitDiff {
    type Output = Differences;

    const SPEC: Spec = Spec::new("git_diff", "Show uncommitted changes, or those between commits.")
        .needs(Needs::Repository)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<Differences>> {
        call.blocking(move |call| self.compare(call)).await
    }
}

impl GitDiff {
    fn compare(&self, call: &Call) -> Result<Reply<Differences>> {
        let selection = call.room.scope()?.selection(self.path.as_deref())?;
        let path = selection.as_str();
        let detail = match (self.files_only, self.words) {
            (Some(true), _) => Detail::Counts,
            (_, Some(true)) => Detail::Words,
            _ => Detail::Lines,
        };
        let glob = Glob::new(self.glob.iter().flatten())?;
        let [from, to] =
            [&self.from, &self.to].map(|given| given.as_deref().filter(|given| !given.is_empty()));
        let identity = (Self::SPEC.name, from, to, text::nfc(path), &self.glob, detail);
        let resumed: Option<Cursor> = cursor::decode_optional(&identity, self.cursor.as_deref())?;
        let (from_pin, to_pin) =
            resumed.as_ref().map_or((None, None), |at| (at.0.as_deref(), at.1.as_deref()));

        let repository = open::at(call, path)?;
        let from = match (from, to, repository.head()) {
            (None, None, None) => None,
            _ => Some(open::resolve(&repository, from.unwrap_or("HEAD"), from_pin)?),
        };
        let to = to.map(|to| open::resolve(&repository, to, to_pin)).transpose()?;
        let (changes, mut remarks) = match from.zip(to) {
            Some((from, to)) => {
                let changes = repository.select(repository.changes(from, to)?, path)?;
                if changes.is_empty() {
                    open::ensure_known(&repository, path)?;
                }
                (patches::matching(changes, &glob), Vec::new())
            }
            None => work_folder::changes(call, &repository, from, &selection, &glob)?,
        };

        if let Some((.., position, seen)) = resumed
            && state(&repository, &changes, position)? != seen
        {
            return Err(cursor::changed());
        }
        let (mut page, start) = (paging::page(call), resumed.as_ref().map(|at| at.2));
        let (files, rest) =
            patches::fill(&mut page, &repository, &changes, start, Style { detail, below_title: false })?;
        if rest.is_some() && files.is_empty() {
            return Err(paging::no_room(&page));
        }
        let next_cursor = rest.map(|rest| {
            let [from, to] = [from, to].map(|commit| commit.map(|commit| commit.to_string()));
            Result::<_>::Ok(cursor::encode(&identity, &(from, to, rest, state(&repository, &changes, rest)?)))
        });
        let next_cursor = next_cursor.transpose()?;
        let closing = match &next_cursor {
            Some(next) => Some(Note::more(patches::summary(&files, changes.len()), next)),
            None => changes.is_empty().then(|| Note::new("no document differs")),
        };
        remarks.extend(paging::gap_notes(repository.gaps()));
        let [from, to] = [from, to].map(|commit| commit.map(|commit| commit.to_hex()));
        let data = Differences {
            from,
            to,
            files,
            total_files: changes.len(),
            notes: paging::plain(&remarks),
            next_cursor,
        };
        let (text, notes) = paging::finish(page, remarks, closing);
        Ok(Reply::new(text, data).with_notes(notes))
    }
}

/// A fingerprint of the document whose patch a page cut. The rest of the patch would not fit another text.
fn state(repository: &Repository, changes: &[Change], position: Position) -> Result<u32> {
    let (index, offset) = position.among(changes)?;
    Ok(match (offset > 0).then(|| repository.diff(&changes[index])).transpose()? {
        Some(Diff::Text(diff)) => fingerprint(diff.after()),
        _ => 0,
    })
}

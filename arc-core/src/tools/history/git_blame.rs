use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Commit, heading};
use super::{commit_page, open, paging, work_folder};
use crate::budget::cursor::{self, fingerprint};
use crate::error::{Code, Error, Remedy, Result};
use crate::history::{self, Attribution};
use crate::text;
use crate::tools::documents::Lookup;
use crate::tools::lines::Range;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};

/// Enough of a subject to tell what the commit was for.
const SUBJECT_CHARS: usize = 80;
/// Each line takes memory while it is traced.
const MAX_LINES: usize = 100_000;

/// `git_blame`: who wrote each line of a document as it is now.
///
/// It goes by words and through renames. Wrapping lines anew, or changing only their markup, takes no credit.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct GitBlame {
    path: String,
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    cursor: Option<String>,
}

impl GitBlame {
    /// All the lines of the document at `path`, or of its buffer.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), start_line: None, end_line: None, cursor: None }
    }

    setters! {
        /// The first line, counted from 1.
        start_line: usize,
        /// The last line.
        end_line: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`GitBlame`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blame {
    /// The path, relative to the work folder.
    pub path: String,
    /// The lines on this page, in order.
    pub ranges: Vec<BlameRange>,
    /// How many lines the document has.
    pub total_lines: usize,
    /// What a shallow clone could not tell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// Lines in a row that one commit wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlameRange {
    /// The first of them, counted from 1.
    pub start_line: usize,
    /// The last of them.
    pub end_line: usize,
    /// The newest commit that changed a word of them. Absent if they are not committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
}

impl Tool for GitBlame {
    type Output = Blame;

    const SPEC: Spec = Spec::new("git_blame", "Show who wrote each line, ignoring reformatting.")
        .needs(Needs::Repository)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<Blame>> {
        call.blocking(move |call| self.blame(call)).await
    }
}

impl GitBlame {
    fn blame(&self, call: &Call) -> Result<Reply<Blame>> {
        let lookup = Lookup::new(call)?;
        let document = lookup.read(&self.path).map_err(|error| {
            let repository =
                (error.code() == Code::NotFound).then(|| open::at(call, &self.path).ok()).flatten();
            match repository.and_then(|repository| repository.log().path(&self.path).next()) {
                Some(Err(reason @ history::Error::SubmoduleMissing(_))) => reason.into(),
                Some(Ok(_)) => Error::new(Code::NotFound, error.to_string()).with_remedy(
                    Remedy::call("it is deleted or moved; see its history", "git_log")
                        .with("path", &*self.path),
                ),
                _ => lookup.refusal(error),
            }
        })?;
        let repository = open::at(call, document.path())?;
        let (path, content) = (document.path(), document.text());
        let total_lines = text::lines(content).count();
        let range =
            Range { start_line: self.start_line, end_line: self.end_line, cursor: self.cursor.as_deref() };
        let (first, last) = range.bounds(total_lines)?;
        let identity = (Self::SPEC.name, path);
        let first = match cursor::decode_optional::<(usize, u32)>(&identity, range.cursor)? {
            Some((_, seen)) if seen != fingerprint(content) => return Err(cursor::changed()),
            resumed => resumed.map_or(first, |(line, _)| line),
        };

        let committed_path = work_folder::committed_path(call, &repository, path, content)?;
        let (mut page, mut ranges, mut named) = (paging::page(call), Vec::new(), HashSet::new());
        let mut rest = first.checked_add(MAX_LINES).filter(|&next| next <= last);
        let last = rest.map_or(last, |next| next - 1);
        for Attribution { lines, commit } in repository.blame_text(&committed_path, content, first..=last)? {
            let (start_line, end_line) = lines.into_inner();
            let writer = match &commit {
                Some(commit) if named.insert(commit.id) => heading(commit, SUBJECT_CHARS),
                Some(commit) => format!("{} {}", commit.id, text::inline(&commit.author, SUBJECT_CHARS)),
                None => "not committed".into(),
            };
            let end = if end_line > start_line { format!("-{end_line}") } else { String::new() };
            if !page.push(&format!("{start_line}{end}: {writer}")) {
                rest = Some(start_line);
                break;
            }
            ranges.push(BlameRange { start_line, end_line, commit: commit.as_deref().map(Commit::of) });
        }
        if rest.is_some() && ranges.is_empty() {
            return Err(paging::no_room(&page));
        }

        let next_cursor = rest.map(|line| cursor::encode(&identity, &(line, fingerprint(content))));
        let closing = match rest.zip(next_cursor.as_ref()) {
            Some((line, next)) => {
                Some(Note::more(format!("lines {first}-{} of {total_lines}", line - 1), next))
            }
            None => (total_lines == 0).then(|| Note::new("the file is empty")),
        };
        let mut remarks = paging::gap_notes(repository.gaps());
        let data =
            Blame { path: path.to_owned(), ranges, total_lines, notes: paging::plain(&remarks), next_cursor };
        remarks.extend(commit_page::nested_note(&repository));
        let (text, notes) = paging::finish(page, remarks, closing);
        Ok(Reply::new(text, data).with_notes(notes))
    }
}

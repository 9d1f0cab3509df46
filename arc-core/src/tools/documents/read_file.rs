use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::{Lookup, shown};
use crate::budget::cursor::changed;
use crate::error::{Code, Result};
use crate::tools::lines::Range;
use crate::tools::{Call, Effect, Line, Needs, Reply, Spec, Tool, setters};
use crate::workspace::Document;

/// `read_file`: a document's lines, from the editor's buffer if it has one. Never waits for an index.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    cursor: Option<String>,
}

impl ReadFile {
    /// Reads the whole document, or as much of it as one reply holds.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), start_line: None, end_line: None, cursor: None }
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

/// The reply to [`ReadFile`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileLines {
    /// The path, relative to the work folder.
    pub path: String,
    /// The lines on this page.
    pub lines: Vec<Line>,
    /// How many lines the document has.
    pub total_lines: usize,
    /// Where the text came from.
    pub source: Source,
    /// Set when the file is not UTF-8 and its encoding was a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set when more of the range remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// Where a document's text came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The file.
    Disk,
    /// A buffer that the operator has opened, which may not have been saved.
    Editor,
}

/// What follows a document's path in a reply's text, if its text is not simply the file's.
pub(super) fn remark(document: &Document) -> String {
    let remark = document.note.or(document.is_buffer.then_some("as in the editor"));
    remark.map(|remark| format!(" ({remark})")).unwrap_or_default()
}

impl Tool for ReadFile {
    type Output = FileLines;

    const SPEC: Spec = Spec::new(
        "read_file",
        "Read a Markdown file as numbered lines, whole or from start_line to end_line.",
    )
    .needs(Needs::Folder)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<FileLines>> {
        call.blocking(move |call| {
            let document = match Lookup::new(call)?.document(&self.path) {
                Err(error) if error.code() == Code::NotFound && self.cursor.is_some() => {
                    return Err(changed());
                }
                found => found?,
            };
            let (path, mut page) = (&document.path, call.page());
            page.push(&(shown(path.as_str()) + &remark(&document)));
            let range = Range {
                start_line: self.start_line,
                end_line: self.end_line,
                cursor: self.cursor.as_deref(),
            };
            let excerpt = range.excerpt(&document.text, page, &(Self::SPEC.name, path.as_str()))?;
            let data = FileLines {
                path: path.as_str().to_owned(),
                lines: excerpt.lines,
                total_lines: excerpt.total_lines,
                source: if document.is_buffer { Source::Editor } else { Source::Disk },
                note: document.note.map(String::from),
                next_cursor: excerpt.next_cursor,
            };
            Ok(Reply::new(excerpt.text, data).with_notes(excerpt.note))
        })
        .await
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::wording::{remark, shown};
use crate::budget::cursor::changed;
use crate::error::{Code, Error, Remedy, Result};
use crate::policy::Scope;
use crate::text;
use crate::tools::lines::Range;
use crate::tools::{Call, Effect, Line, Needs, Note, Reply, Spec, Tool, setters};
use crate::workspace::Document;

/// `read_file`: a document's lines, from the editor's buffer if it has one. Never waits for an index.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    /// A heading or anchor.
    section: Option<String>,
    cursor: Option<String>,
}

impl ReadFile {
    /// Reads the whole document, or as much of it as one reply holds.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), start_line: None, end_line: None, section: None, cursor: None }
    }

    setters! {
        /// The first line to read, counted from 1.
        start_line: usize,
        /// The last line to read.
        end_line: usize,
        /// Reads only the section with this heading or anchor, and its subsections.
        section: impl Into<String>,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ReadFile`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The file.
    Disk,
    /// A buffer that the operator has opened, which may not have been saved.
    Editor,
}

impl Tool for ReadFile {
    type Output = FileLines;

    const SPEC: Spec = Spec::new("read_file", "Read a Markdown file as numbered lines.")
        .needs(Needs::Folder)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<FileLines>> {
        call.blocking(move |call| self.read(call)).await
    }
}

impl ReadFile {
    fn read(&self, call: &Call) -> Result<Reply<FileLines>> {
        let (path, anchor) = split_anchor(&self.path);
        let document = match Lookup::new(call)?.document(path) {
            Err(error) if error.code() == Code::NotFound && self.cursor.is_some() => return Err(changed()),
            found => found?,
        };
        let mut range =
            Range { start_line: self.start_line, end_line: self.end_line, cursor: self.cursor.as_deref() };
        let (mut page, section) =
            (call.page(), self.section.as_deref().or(anchor).filter(|name| !name.is_empty()));
        let namesakes = match section {
            Some(name) => narrow(&mut range, &document, name)?,
            None => None,
        };
        if let Some(note) = &namesakes {
            page.reserve(&format!(
                "{note}\n{}",
                Note::more("lines 99999-99999 of 99999", &"Zq7_".repeat(10))
            ));
        }
        page.push(&(shown(document.path()) + &remark(&document)));
        let excerpt = range.excerpt(document.text(), page, &(Self::SPEC.name, document.path()))?;
        let data = FileLines {
            path: document.path().to_owned(),
            lines: excerpt.lines,
            total_lines: excerpt.total_lines,
            source: if document.is_buffer() { Source::Editor } else { Source::Disk },
            note: document.encoding_note().map(String::from),
            next_cursor: excerpt.next_cursor,
        };
        Ok(Reply::new(excerpt.text, data).with_notes(namesakes).with_notes(excerpt.note))
    }
}

/// The path and the anchor of `plan.md#dates`.
fn split_anchor(given: &str) -> (&str, Option<&str>) {
    let mut splits = given.match_indices('#').map(|(at, _)| (&given[..at], Some(&given[at + 1..])));
    splits
        .find(|(path, _)| Scope::has_document_name(path) && !Scope::has_document_name(given))
        .unwrap_or((given, None))
}

/// Narrows the range to the first section of that name. The note is on the others.
fn narrow(range: &mut Range, document: &Document, name: &str) -> Result<Option<Note>> {
    let sections = document.sections_named(name);
    let overlaps = |lines: &&std::ops::RangeInclusive<usize>| {
        range.start_line.is_none_or(|start| start <= *lines.end())
            && range.end_line.is_none_or(|end| end >= *lines.start())
    };
    let Some(first) = sections.first() else {
        return Err(if range.cursor.is_some() { changed() } else { no_section(document, name) });
    };
    let lines = sections.iter().find(overlaps).ok_or_else(|| {
        let problem =
            format!("is lines {}-{}, outside the lines that were asked for", first.start(), first.end());
        Error::argument("section", problem).with_hint("give a section or a range of lines, not both")
    })?;
    range.start_line = range.start_line.max(Some(*lines.start()));
    range.end_line = Some(range.end_line.map_or(*lines.end(), |end| end.min(*lines.end())));
    let others = sections.iter().filter(|other| *other != lines).take(5);
    let others: Vec<_> = others.map(|other| format!("{}-{}", other.start(), other.end())).collect();
    Ok((!others.is_empty())
        .then(|| Note::new(format!("other sections of that name: lines {}", others.join(", ")))))
}

fn no_section(document: &Document, name: &str) -> Error {
    let (path, wanted) = (shown(document.path()), text::inline(name, 80));
    let error = Error::new(Code::NotFound, format!("{path} has no section \"{wanted}\""));
    let wanted = wanted.to_lowercase();
    let likeness = |heading: &str| {
        let heading = heading.to_lowercase();
        strsim::normalized_damerau_levenshtein(&wanted, &heading).max(if heading.contains(&wanted) {
            0.6
        } else {
            0.0
        })
    };
    let headings = document.headings().take(5000).map(|heading| text::inline(heading.text, 80));
    match headings.map(|heading| (likeness(&heading), heading)).rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((0.6.., nearest)) => error.with_hint(format!("did you mean \"{nearest}\"?")),
        _ => error.with_remedy(Remedy::call("see its headings", "list_files").with("path", path)),
    }
}

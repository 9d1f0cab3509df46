//! Putting documents and their headings on a page.

use serde::{Deserialize, Serialize};

use super::narrowing::Sort;
use super::overview::Subfolder;
use super::path_mark::PathMark;
use super::wording::{self, remark, shown};
use crate::budget::cursor::{changed, fingerprint};
use crate::budget::{Page, Placed};
use crate::error::Result;
use crate::text;
use crate::tools::{Note, Reply};
use crate::workspace::{self, Document, Skipped};

/// The reply to [`ListFiles`](crate::tools::ListFiles).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileList {
    /// The documents on this page.
    pub files: Vec<ListedFile>,
    /// How many documents there are on all pages, not counting the skipped ones.
    pub total: usize,
    /// What is in scope and could not be read. These come first, on as many pages as they need.
    pub skipped: Vec<SkippedFile>,
    /// On the first of several pages, the largest subfolders.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<Subfolder>,
    /// Set when more remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A document in a [`FileList`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedFile {
    /// Its path, relative to the work folder.
    pub path: String,
    /// How many words it has. In a script without spaces this is an estimate.
    pub words: usize,
    /// Its headings, in order, unless they were not asked for.
    pub headings: Vec<Heading>,
    /// Set when its encoding was a guess, its front matter is broken, or it has too many headings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether its headings go on in the first item of the next page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// Its [title](Document::title).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its [date](Document::date), as `2025-01-31`.
    #[serde(default)]
    pub date: String,
}

/// A heading, as CommonMark defines it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    /// Its text, without markup.
    pub text: String,
    /// The line on which it starts.
    pub line: usize,
    /// Whether its text goes on in the first heading of the next page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

/// A file or a folder that is left out of listing and searching.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkippedFile {
    /// Its path, relative to the work folder.
    pub path: String,
    /// Why, in words: it is binary, too large or unreadable.
    pub reason: String,
}

/// The next item, and how to go on with it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Position(PathMark, Resume);

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Resume {
    /// From its start; true if it is among the skipped.
    Whole(bool),
    /// From a heading and a byte in that, if the text still has this fingerprint.
    Within(usize, usize, u32),
}

/// A heading's index, and a byte in its text.
type Offset = (usize, usize);

#[derive(Clone)]
pub(super) struct FilePage<'a> {
    pub page: Page,
    pub list: FileList,
    /// In the order of `sort`.
    documents: &'a [Document],
    skipped: &'a [Skipped],
    sort: Sort,
    with_headings: bool,
    /// The index of the first document on the page.
    first: usize,
}

impl<'a> FilePage<'a> {
    pub(super) fn new(
        page: Page,
        documents: &'a [Document],
        skipped: &'a [Skipped],
        sort: Sort,
        with_headings: bool,
    ) -> Self {
        let list = FileList { total: documents.len(), ..FileList::default() };
        Self { page, list, documents, skipped, sort, with_headings, first: 0 }
    }

    /// Fills the page with at most `limit` documents, and returns where the next one starts.
    pub(super) fn fill(&mut self, from: Option<&Position>, limit: usize) -> Result<Option<Position>> {
        let Self { documents, skipped, sort, .. } = *self;
        let (mut first_skipped, mut offset) = (0, (0, 0));
        match from {
            None => {}
            Some(Position(mark, Resume::Whole(true))) => {
                first_skipped = mark.find(skipped, |s| (0, &s.path))?.0
            }
            Some(Position(mark, resume)) => {
                let (index, is_there) = mark.find(documents, |document| sort.key(document))?;
                (first_skipped, self.first) = (skipped.len(), index);
                if let &Resume::Within(heading, byte, seen) = resume {
                    documents
                        .get(index)
                        .filter(|d| is_there && fingerprint(d.text()) == seen)
                        .ok_or_else(changed)?;
                    offset = (heading, byte);
                }
            }
        }

        for Skipped { path, reason, .. } in &skipped[first_skipped..] {
            if !self.page.push(&format!("{} skipped: {reason}", shown(path))) {
                return Ok(Some(Position(PathMark::of((0, path)), Resume::Whole(true))));
            }
            self.list.skipped.push(SkippedFile { path: path.clone(), reason: reason.clone() });
        }
        for document in &documents[self.first..] {
            let is_full = self.list.files.len() == limit;
            let resume =
                match if is_full { Some((0, 0)) } else { self.add(document, std::mem::take(&mut offset)) } {
                    None => continue,
                    Some((0, 0)) => Resume::Whole(false),
                    Some((heading, byte)) => Resume::Within(heading, byte, fingerprint(document.text())),
                };
            return Ok(Some(Position(PathMark::of(sort.key(document)), resume)));
        }
        Ok(None)
    }

    /// The line that names a document. Without headings it is the bare path, which suits a pipe too.
    fn row(&self, document: &Document, file: &ListedFile, is_continued: bool) -> String {
        let (path, by_date) = (shown(&file.path), self.sort == Sort::Newest);
        if !self.with_headings {
            return if by_date { format!("{path} {}", wording::date(document)) } else { path };
        }
        let (words, again) =
            (text::counted(file.words, "word"), if is_continued { ", continued" } else { "" });
        let label = wording::label(document, document.headings().next().map(|first| first.text), by_date);
        let problems: String = problems(document).map(|problem| format!(" ({problem})")).collect();
        format!("{path} ({words}{again}){label}{}{problems}", remark(document))
    }

    /// Adds as much of a document as belongs on this page. If that is not all, says where to go on.
    fn add(&mut self, document: &Document, (first, byte): Offset) -> Option<Offset> {
        let notes: Vec<_> =
            document.encoding_note().map(String::from).into_iter().chain(problems(document)).collect();
        let mut file = ListedFile {
            path: document.path().to_owned(),
            words: document.word_count(),
            headings: Vec::new(),
            note: (!notes.is_empty()).then(|| notes.join("; ")),
            continues: false,
            title: wording::title(document),
            date: document.date().to_string(),
        };
        let title = self.row(document, &file, (first, byte) != (0, 0));
        let headings = document.headings().skip(first).take(if self.with_headings { usize::MAX } else { 0 });
        let rows = headings.clone().enumerate().map(|(index, heading)| {
            let body = heading.text.get(if index == 0 { byte } else { 0 }..).unwrap_or_default();
            (heading, format!("  {} {} ", heading.line, "#".repeat(heading.level.into())), body)
        });
        let item = |heading: workspace::Heading, text: &str, continues| Heading {
            level: heading.level,
            text: text.to_owned(),
            line: heading.line,
            continues,
        };

        // No heading takes less than a token.
        let whole = || rows.clone().fold(title.clone(), |all, (_, label, body)| all + "\n" + &label + body);
        if headings.len() < self.page.limit() && self.page.push(&whole()) {
            file.headings = rows.map(|(heading, _, body)| item(heading, body, false)).collect();
            self.list.files.push(file);
            return None;
        }
        let mut page = self.page.clone();
        let is_filled = page.room() * 6 < page.limit() && !self.list.files.is_empty();
        let mut rest = Some((first, byte));
        if is_filled || !page.push(&title) {
            return rest;
        }
        for (index, (heading, label, body)) in (first..).zip(rows) {
            let done = heading.text.len() - body.len();
            let (taken, next) = match page.place(&label, body) {
                Placed::Whole => (body.len(), (index + 1, 0)),
                Placed::Part(bytes) => (bytes, (index, done + bytes)),
                Placed::Nothing => break,
            };
            file.headings.push(item(heading, &body[..taken], taken < body.len()));
            rest = Some(next).filter(|_| next.0 < first + headings.len());
            if taken < body.len() {
                break;
            }
        }
        if !file.headings.is_empty() {
            (self.page, file.continues) = (page, rest.is_some());
            self.list.files.push(file);
        }
        rest
    }

    pub(super) fn finish(mut self, notes: Vec<Note>, next_cursor: Option<String>) -> Reply<FileList> {
        let (count, total) = (self.list.files.len(), self.list.total);
        let summary = match count {
            _ if count == total || count == 0 => text::counted(total, "document"),
            _ => format!("documents {}-{} of {total}", self.first + 1, self.first + count),
        };
        let last =
            next_cursor.as_ref().map_or_else(|| Note::new(&summary), |next| Note::more(&summary, next));
        self.list.next_cursor = next_cursor;
        Reply::new(self.page.finish(), self.list).with_notes(notes).with_note(last)
    }
}

/// What could not be parsed of a document.
fn problems(document: &Document) -> impl Iterator<Item = String> {
    let front_matter =
        document.front_matter_problem().map(|problem| format!("broken front matter: {problem}"));
    let headings = || format!("only its first {} headings are listed", document.headings().len());
    front_matter.into_iter().chain(document.has_more_headings().then(headings))
}

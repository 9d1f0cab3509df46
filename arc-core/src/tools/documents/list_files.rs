use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bookmark::{self, Bookmark};
use super::lookup::{Lookup, nothing_in, shown};
use super::overview::{self, Subfolder};
use super::read_file::remark;
use crate::budget::cursor::{changed, fingerprint};
use crate::budget::{Page, Placed, cursor};
use crate::error::Result;
use crate::text;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};
use crate::workspace::{self, Document, Snapshot};

/// `list_files`: the documents in path order, each with its length and its headings.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListFiles {
    /// A folder or a file.
    path: Option<String>,
    cursor: Option<String>,
}

impl ListFiles {
    /// Lists the whole work folder.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Narrows the list to a folder or a file.
        path: impl Into<String>,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ListFiles`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileList {
    /// The documents on this page.
    pub files: Vec<ListedFile>,
    /// How many documents there are on all pages, not counting the skipped ones.
    pub total: usize,
    /// What is in scope and could not be read. These come first, on as many pages as they need.
    pub skipped: Vec<SkippedFile>,
    /// On the first of several pages, the largest subfolders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<Subfolder>,
    /// Set when more remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A document in a [`FileList`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ListedFile {
    /// Its path, relative to the work folder.
    pub path: String,
    /// How many words it has. In a script without spaces this is an estimate.
    pub words: usize,
    /// Its headings, in order.
    pub headings: Vec<Heading>,
    /// Set when the file is not UTF-8 and its encoding was a guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether its headings go on in the first item of the next page.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

/// A heading, as CommonMark defines it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    /// Its text, without markup.
    pub text: String,
    /// The line on which it starts.
    pub line: usize,
    /// Whether its text goes on in the first heading of the next page.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

/// A file or a folder that is left out of listing and searching.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SkippedFile {
    /// Its path, relative to the work folder.
    pub path: String,
    /// Why, in words: it is binary, too large or unreadable.
    pub reason: String,
}

/// The next item, and how to go on with it.
#[derive(Debug, Serialize, Deserialize)]
struct Position(Bookmark, Resume);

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

impl Tool for ListFiles {
    type Output = FileList;

    const SPEC: Spec =
        Spec::new("list_files", "List the Markdown files in the work folder, with word counts and headings.")
            .needs(Needs::Folder)
            .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<FileList>> {
        call.blocking(move |call| {
            let lookup = Lookup::new(call)?;
            let selection = lookup.scope.selection(self.path.as_deref())?;
            let key = (Self::SPEC.name, selection.as_str());
            let from = self.cursor.map(|given| cursor::decode::<Position>(&key, &given)).transpose()?;
            let snapshot = lookup.snapshot(&selection)?;
            if snapshot.is_empty() {
                return Ok(Reply::new(nothing_in(&selection), FileList::default()));
            }

            let mut listing = Listing::new(call, &snapshot);
            let mut rest = listing.fill(from.as_ref())?;
            if rest.is_some() && from.is_none() {
                listing = Listing::new(call, &snapshot);
                let depth = selection.as_str().split_terminator('/').count();
                listing.list.folders = overview::write(&mut listing.page, &snapshot, depth);
                rest = listing.fill(None)?;
            }
            Ok(listing.finish(rest.map(|rest| cursor::encode(&key, &rest))))
        })
        .await
    }
}

struct Listing<'a> {
    snapshot: &'a Snapshot,
    page: Page,
    list: FileList,
    /// The index of the first document on the page.
    first: usize,
}

impl<'a> Listing<'a> {
    fn new(call: &Call, snapshot: &'a Snapshot) -> Self {
        let mut page = call.page();
        bookmark::reserve(&mut page, snapshot.documents.iter().map(|document| document.path.as_str()));
        Self {
            snapshot,
            page,
            list: FileList { total: snapshot.documents.len(), ..FileList::default() },
            first: 0,
        }
    }

    /// Fills the page, and returns where the next one starts.
    fn fill(&mut self, from: Option<&Position>) -> Result<Option<Position>> {
        let Snapshot { documents, skipped } = self.snapshot;
        let (mut first_skipped, mut offset) = (0, (0, 0));
        match from {
            None => {}
            Some(Position(mark, Resume::Whole(true))) => first_skipped = mark.find(skipped, |s| &s.path)?.0,
            Some(Position(mark, resume)) => {
                let (index, is_there) = mark.find(documents, |document| document.path.as_str())?;
                (first_skipped, self.first) = (skipped.len(), index);
                if let &Resume::Within(heading, byte, seen) = resume {
                    documents
                        .get(index)
                        .filter(|d| is_there && fingerprint(&d.text) == seen)
                        .ok_or_else(changed)?;
                    offset = (heading, byte);
                }
            }
        }

        for workspace::Skipped { path, fault } in &skipped[first_skipped..] {
            if !self.page.push(&format!("{} skipped: {fault}", shown(path))) {
                return Ok(Some(Position(Bookmark::of(path), Resume::Whole(true))));
            }
            self.list.skipped.push(SkippedFile { path: path.clone(), reason: fault.to_string() });
        }
        for document in &documents[self.first..] {
            let resume = match self.add(document, std::mem::take(&mut offset)) {
                None => continue,
                Some((0, 0)) => Resume::Whole(false),
                Some((heading, byte)) => Resume::Within(heading, byte, fingerprint(&document.text)),
            };
            return Ok(Some(Position(Bookmark::of(document.path.as_str()), resume)));
        }
        Ok(None)
    }

    /// Adds as much of a document as belongs on this page. If that is not all, says where to go on.
    fn add(&mut self, document: &Document, (first, byte): Offset) -> Option<Offset> {
        let words = text::words(&document.text);
        let again = if (first, byte) == (0, 0) { "" } else { ", continued" };
        let title = format!(
            "{} ({}{again}){}",
            shown(document.path.as_str()),
            text::counted(words, "word"),
            remark(document)
        );
        let headings = document.outline().headings.get(first..).unwrap_or_default();
        let rows = headings.iter().enumerate().map(|(index, heading)| {
            let body = heading.text.get(if index == 0 { byte } else { 0 }..).unwrap_or_default();
            (heading, format!("  {} {} ", heading.line, "#".repeat(heading.level.into())), body)
        });
        let item = |heading: &workspace::Heading, text: &str, continues| Heading {
            level: heading.level,
            text: text.to_owned(),
            line: heading.line as usize,
            continues,
        };
        let mut file = ListedFile {
            path: document.path.as_str().to_owned(),
            words,
            headings: Vec::new(),
            note: document.note.map(String::from),
            continues: false,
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

    fn finish(mut self, next_cursor: Option<String>) -> Reply<FileList> {
        let (count, total) = (self.list.files.len(), self.list.total);
        let summary = match count {
            _ if count == total || count == 0 => text::counted(total, "document"),
            _ => format!("documents {}-{} of {total}", self.first + 1, self.first + count),
        };
        let footer = next_cursor
            .as_ref()
            .map_or_else(|| format!("[{summary}]"), |next| cursor::footer(&summary, next));
        self.list.next_cursor = next_cursor;
        Reply::new(self.page.finish(&footer), self.list)
    }
}

//! How the document tools word paths, documents and remarks.

use crate::budget::Page;
use crate::error::Remedy;
use crate::text;
use crate::tools::Note;
use crate::workspace::Document;

/// A path may take this much of a page, and still leave it room to be filled.
const MAX_SHOWN_PATH_BYTES: usize = 1000;
const MAX_TITLE_CHARS: usize = 200;

/// A path as a reply's text has it: on one line, and without its middle if it is absurdly long.
pub(super) fn shown(path: &str) -> String {
    let mut line = text::inline(path, usize::MAX);
    if line.len() > MAX_SHOWN_PATH_BYTES {
        let half = MAX_SHOWN_PATH_BYTES / 2;
        line.replace_range(line.floor_char_boundary(half)..line.ceil_char_boundary(line.len() - half), "…");
    }
    line
}

/// What follows a document's path in a reply's text, if its text is not simply the file's.
pub(super) fn remark(document: &Document) -> String {
    let remark = document.encoding_note().or(document.is_buffer().then_some("as in the editor"));
    remark.map(|remark| format!(" ({remark})")).unwrap_or_default()
}

/// A document's title as a reply's data has it.
pub(super) fn title(document: &Document) -> Option<String> {
    document.title().map(|title| text::shorten(title, MAX_TITLE_CHARS))
}

/// A document's date as a reply's text has it. A file's time says less, so it is marked.
pub(super) fn date(document: &Document) -> String {
    document.stated_date().map_or_else(|| format!("modified {}", document.date()), |date| date.to_string())
}

/// Its title, status and date in brackets, as far as they tell something that the reader has not
/// `seen`. A date that is only the file's is given `with_date`.
pub(super) fn label(document: &Document, seen: Option<&str>, with_date: bool) -> String {
    let is_news = |title: &&str| Some(*title) != seen && !document.path().contains(*title);
    let title = document.title().filter(is_news).map(|title| format!("\"{}\"", text::inline(title, 80)));
    let status = document.property("status").find(|status| !status.is_empty());
    let status = status.map(|status| format!("status: {}", text::inline(status, 40)));
    let is_dated =
        document.property("date").any(|date| !date.is_empty()) && document.front_matter_problem().is_none();
    let date = (with_date || is_dated).then(|| date(document));
    let facts: Vec<_> = [title, status, date].into_iter().flatten().collect();
    if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) }
}

/// What a search says of the files that it could not look into.
pub(super) fn skipped(count: usize) -> Option<Note> {
    let note = || Note::new(format!("{} skipped", text::counted(count, "file")));
    (count > 0).then(|| note().with_remedy(Remedy::call("see why", "list_files")))
}

/// The note on the documents whose front matter cannot be used, which names the first.
pub(super) fn front_matter_problems<'a>(documents: impl Iterator<Item = &'a Document>) -> Option<Note> {
    let mut problems =
        documents.filter_map(|document| Some((document.path(), document.front_matter_problem()?)));
    let (path, problem) = problems.next()?;
    let others = match problems.count() {
        0 => String::new(),
        count => format!(", and that of {}", text::counted(count, "other document")),
    };
    Some(Note::new(format!("the front matter of {} is broken ({problem}){others}", text::inline(path, 200))))
}

/// Keeps room on the page for these notes, and for a closing one about as long as `last`.
pub(super) fn reserve(page: &mut Page, notes: &[Note], last: &Note) {
    page.reserve(&notes.iter().chain([last]).map(Note::to_string).collect::<Vec<_>>().join("\n"));
}

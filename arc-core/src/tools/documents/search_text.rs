use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bookmark::{self, Bookmark};
use super::lookup::{Lookup, nothing_in, shown, unsearched};
use super::search_documents::MAX_QUERY_CHARS;
use crate::budget::cursor::{changed, fingerprint};
use crate::budget::{Page, cursor};
use crate::error::{Error, Result};
use crate::search::{self, Literal};
use crate::text;
use crate::tools::arguments::{length_within, within};
use crate::tools::{Call, Effect, Line, Needs, Reply, Spec, Tool, setters};
use crate::workspace::{Document, Snapshot};

const MAX_CONTEXT_LINES: usize = 100;
/// A longer line is shown only around its match, in a window of the second size.
const MAX_WHOLE_LINE_BYTES: usize = 4000;
const WINDOW_BYTES: usize = 400;

/// `search_text`: every line that holds some exact text. Never waits for the index.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchText {
    text: String,
    /// A folder or a file.
    path: Option<String>,
    ignore_case: Option<bool>,
    /// Lines before and after.
    context: Option<usize>,
    cursor: Option<String>,
}

impl SearchText {
    /// Looks for text within one line, as it is: no character is special. NFC and NFD are alike.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), path: None, ignore_case: None, context: None, cursor: None }
    }

    setters! {
        /// Narrows the search to a folder or a file.
        path: impl Into<String>,
        /// Takes upper and lower case alike.
        ignore_case: bool,
        /// Also shows this many lines before and after each match, up to 100.
        context: usize,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`SearchText`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TextMatches {
    /// The matching lines on this page, in order of path and line.
    pub matches: Vec<TextMatch>,
    /// How many lines match, on all pages.
    pub total: usize,
    /// When none does, how many would with `ignore_case`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ignoring_case: Option<usize>,
    /// Set when more remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A line that holds the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TextMatch {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The line's number.
    pub line: usize,
    /// The line, or the part of a very long one that is around its first match.
    pub text: String,
    /// Whether `text` is only such a part.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub windowed: bool,
    /// The lines of context before it, but for those that an earlier match has. Very long ones are cut.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Line>,
    /// The lines of context after it, up to the next match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Line>,
}

/// The next document, how many of its matches have been shown, and if any have, its fingerprint.
type Position = (Bookmark, usize, u32);

impl Tool for SearchText {
    type Output = TextMatches;

    const SPEC: Spec =
        Spec::new("search_text", "Find every line of Markdown that contains this exact text (no regex).")
            .needs(Needs::Folder)
            .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<TextMatches>> {
        length_within("text", &self.text, 1..=MAX_QUERY_CHARS)?;
        if self.text.contains(['\n', '\r']) {
            return Err(Error::argument("text", "holds a line break, and a match lies within one line")
                .with_hint("search for one of its lines, or check a longer passage with `check_quotes`"));
        }
        let context = within("context", self.context.unwrap_or(0), 0..=MAX_CONTEXT_LINES)?;
        call.blocking(move |call| self.search(call, context)).await
    }
}

impl SearchText {
    fn search(&self, call: &Call, context: usize) -> Result<Reply<TextMatches>> {
        let (lookup, ignore_case) = (Lookup::new(call)?, self.ignore_case.unwrap_or(false));
        let selection = lookup.scope.selection(self.path.as_deref())?;
        let key = (Self::SPEC.name, &self.text, selection.as_str(), ignore_case);
        let from = self.cursor.as_ref().map(|given| cursor::decode::<Position>(&key, given)).transpose()?;
        let snapshot = lookup.snapshot(&selection)?;
        let (first, mut seen) = from.map_or(Ok((0, 0)), |from| resume(&snapshot, &from))?;
        if snapshot.is_empty() {
            return Ok(Reply::new(nothing_in(&selection), TextMatches::default()));
        }
        let literal = Literal::new(&self.text, ignore_case);
        let counts = literal.count(&snapshot, &call.cancel)?;
        let total = counts.iter().sum();
        if total == 0 {
            return self.no_matches(call, &snapshot);
        }

        let earlier = counts[..first].iter().sum::<usize>() + seen;
        let matching = snapshot.documents.iter().zip(counts).skip(first).filter(|(_, count)| *count > 0);
        let mut writer = Writer { page: call.page(), literal, context, matches: Vec::new() };
        bookmark::reserve(&mut writer.page, matching.clone().map(|(document, _)| document.path.as_str()));
        let next_cursor = matching.into_iter().find_map(|(document, _)| {
            let shown = writer.add(document, std::mem::take(&mut seen))?;
            let state = if shown > 0 { fingerprint(&document.text) } else { 0 };
            Some(cursor::encode(&key, &(Bookmark::of(document.path.as_str()), shown, state)))
        });

        let Writer { page, matches, .. } = writer;
        let summary = match matches.len() {
            0 => format!("none of {} here", text::counted(total, "match")),
            count => format!("matches {}-{} of {total}", earlier + 1, earlier + count),
        };
        let footer = match &next_cursor {
            Some(next) => cursor::footer(&summary, next),
            None if matches.len() == total => String::new(),
            None => format!("[{summary}]"),
        };
        Ok(Reply::new(
            page.finish(&footer),
            TextMatches { matches, total, total_ignoring_case: None, next_cursor },
        ))
    }

    fn no_matches(&self, call: &Call, snapshot: &Snapshot) -> Result<Reply<TextMatches>> {
        let has_case = self.ignore_case != Some(true) && self.text.to_lowercase() != self.text.to_uppercase();
        let count = || Ok(Literal::new(&self.text, true).count(snapshot, &call.cancel)?.into_iter().sum());
        let total_ignoring_case = has_case.then(count).transpose().map_err(|error: Error| error)?;
        let text = match total_ignoring_case {
            Some(count @ 1..) => format!("no matches; {} with `ignore_case`", text::counted(count, "match")),
            _ => {
                "no matches in any letter case; try shorter text, or `search_documents` for words".to_owned()
            }
        };
        let data = TextMatches { total_ignoring_case, ..TextMatches::default() };
        Ok(Reply::new(text + &unsearched(snapshot.skipped.len()), data))
    }
}

fn resume(snapshot: &Snapshot, (mark, shown, state): &Position) -> Result<(usize, usize)> {
    let (index, is_there) = mark.find(&snapshot.documents, |document| document.path.as_str())?;
    let is_same =
        || is_there && snapshot.documents.get(index).is_some_and(|d| fingerprint(&d.text) == *state);
    if *shown == 0 || is_same() { Ok((index, *shown)) } else { Err(changed()) }
}

struct Writer {
    page: Page,
    literal: Literal,
    context: usize,
    matches: Vec<TextMatch>,
}

impl Writer {
    /// Adds a document's matches after the first `seen`. If the page fills up, returns how many are shown by then.
    fn add(&mut self, document: &Document, seen: usize) -> Option<usize> {
        let (numbers, lines): (_, Vec<_>) =
            (self.literal.lines(document), text::lines(&document.text).collect());
        for (index, &number) in numbers.iter().enumerate().skip(seen) {
            // Each line of context is shown once, with the match before it if it is near enough.
            let taken =
                index.checked_sub(1).map_or(0, |before| (numbers[before] + self.context).min(number - 1));
            let next = numbers.get(index + 1).map_or(lines.len() + 1, |&next| next);
            let span = |context: usize| {
                number.saturating_sub(context).max(taken + 1)..(number + context + 1).min(next)
            };
            let mut size = (self.context, MAX_WHOLE_LINE_BYTES);
            while !self.push(document, &lines, number, span(size.0), size.1) {
                // It waits for the next page, unless that would leave this one too empty.
                let is_filled = self.page.room() * 5 < self.page.limit() && !self.matches.is_empty();
                size = match size {
                    _ if is_filled => return Some(index),
                    (context @ 1.., width) => (context / 2, width),
                    (0, MAX_WHOLE_LINE_BYTES) => (0, WINDOW_BYTES),
                    (0, width @ 50..) => (0, width / 2),
                    (0, _) => return Some(index),
                };
            }
        }
        None
    }

    /// Adds the lines in `span` around the match on line `number`, if they all fit.
    fn push(
        &mut self,
        document: &Document,
        lines: &[&str],
        number: usize,
        span: Range<usize>,
        width: usize,
    ) -> bool {
        let (path, mut rows) = (shown(document.path.as_str()), Vec::new());
        let mut found = TextMatch {
            path: document.path.as_str().to_owned(),
            line: number,
            text: String::new(),
            windowed: false,
            before: Vec::new(),
            after: Vec::new(),
        };
        let follows =
            |last: &TextMatch| last.path == found.path && last.line + last.after.len() + 1 == span.start;
        if self.context > 0 && self.matches.last().is_some_and(|last| !follows(last)) {
            rows.push("--".to_owned());
        }
        for (line, whole) in span.filter_map(|line| Some((line, *lines.get(line - 1)?))) {
            let part = if whole.len() <= width {
                0..whole.len()
            } else {
                let focus = self.literal.find(whole).unwrap_or(0..0);
                search::window(whole, focus.clone(), width.min(WINDOW_BYTES + focus.len()))
            };
            let (text, elided) = (&whole[part.clone()], search::elided(whole, part));
            if line == number {
                rows.push(format!("{path}:{line}: {elided}"));
                (found.text, found.windowed) = (text.to_owned(), text.len() < whole.len());
            } else {
                rows.push(format!("{line}-{}{elided}", if text.is_empty() { "" } else { " " }));
                if line < number { &mut found.before } else { &mut found.after }
                    .push(Line::whole(line, text));
            }
        }
        let fits = self.page.push(&rows.join("\n"));
        self.matches.extend(fits.then_some(found));
        fits
    }
}

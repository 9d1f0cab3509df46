//! Putting matching lines and their context on a page.

use serde::{Deserialize, Serialize};

use super::wording::shown;
use crate::budget::Page;
use crate::search::{LineMatch, Pattern};
use crate::text;
use crate::tools::Line;
use crate::workspace::Document;

/// A longer line is shown only around its match, in a window of the second size.
const MAX_WHOLE_LINE_BYTES: usize = 4000;
const WINDOW_BYTES: usize = 400;

/// A line that holds the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextMatch {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The line's number.
    pub line: usize,
    /// The line, or the part of a very long one that is around its first match.
    pub text: String,
    /// Whether `text` is only such a part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub windowed: bool,
    /// The lines of context before it, but for those that an earlier match has. Very long ones are cut.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Line>,
    /// The lines of context after it, up to the next match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Line>,
}

impl TextMatch {
    pub(super) fn new(path: &str, line: usize, text: &str) -> Self {
        Self {
            path: path.to_owned(),
            line,
            text: text.to_owned(),
            windowed: false,
            before: Vec::new(),
            after: Vec::new(),
        }
    }
}

pub(super) struct MatchRows<'a> {
    pub page: &'a mut Page,
    pub pattern: &'a Pattern,
    pub context: usize,
    /// Whether lines of context start with their path too.
    pub context_paths: bool,
    /// The most matches on the page.
    pub limit: usize,
    pub matches: Vec<TextMatch>,
}

impl MatchRows<'_> {
    /// Adds a document's matches after the first `seen`. If the page fills up, returns how many are shown by then.
    pub(super) fn add(&mut self, document: &Document, seen: usize) -> Option<usize> {
        let (mut matches, mut previous) = (self.pattern.lines(document).enumerate().peekable(), None);
        while let Some((index, found)) = matches.next() {
            // Each line of context is shown once, with the match before it if it is near enough.
            let taken =
                previous.replace(found.line).map_or(0, |line| (line + self.context).min(found.line - 1));
            if index < seen {
                continue;
            } else if self.matches.len() == self.limit {
                return Some(index);
            }
            let free = (
                found.line - 1 - taken,
                matches.peek().map_or(usize::MAX, |(_, next)| next.line - found.line - 1),
            );
            let (mut context, mut width) = (self.context, MAX_WHOLE_LINE_BYTES);
            while !self.push(document, &found, (free.0.min(context), free.1.min(context)), width) {
                // It waits for the next page, unless that would leave this one too empty.
                let is_filled = self.page.room() * 5 < self.page.limit() && !self.matches.is_empty();
                (context, width) = match (context, width) {
                    _ if is_filled => return Some(index),
                    (1.., _) => (context / 2, width),
                    (0, MAX_WHOLE_LINE_BYTES) => (0, WINDOW_BYTES),
                    (0, 50..) => (0, width / 2),
                    (0, _) => return Some(index),
                };
            }
        }
        None
    }

    /// Adds a match with that many lines before and after it, if they all fit.
    fn push(
        &mut self,
        document: &Document,
        found: &LineMatch,
        (before, after): (usize, usize),
        width: usize,
    ) -> bool {
        let (path, mut rows) = (shown(document.path()), Vec::new());
        let mut item = TextMatch::new(document.path(), found.line, "");
        let follows = |last: &TextMatch| {
            last.path == item.path && last.line + last.after.len() + 1 == found.line - before
        };
        if self.context > 0 && self.matches.last().is_some_and(|last| !follows(last)) {
            rows.push("--".to_owned());
        }
        let earlier = document.text()[..found.offset].rsplit_terminator('\n').take(before);
        let start = found.offset - earlier.map(|line| line.len() + 1).sum::<usize>();
        for (line, whole) in
            (found.line - before..=found.line + after).zip(text::lines(&document.text()[start..]))
        {
            let part = if whole.len() <= width {
                0..whole.len()
            } else {
                self.pattern.window(whole, WINDOW_BYTES, width)
            };
            let (text, elided) = (&whole[part.clone()], text::elided(whole, part));
            if line == found.line {
                rows.push(format!("{path}:{line}: {elided}"));
                (item.text, item.windowed) = (text.to_owned(), text.len() < whole.len());
            } else {
                let prefix = if self.context_paths { format!("{path}-") } else { String::new() };
                rows.push(format!("{prefix}{line}-{}{elided}", if text.is_empty() { "" } else { " " }));
                if line < found.line { &mut item.before } else { &mut item.after }
                    .push(Line::whole(line, text));
            }
        }
        let fits = self.page.push(&rows.join("\n"));
        self.matches.extend(fits.then_some(item));
        fits
    }
}

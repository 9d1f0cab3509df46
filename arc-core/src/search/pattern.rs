//! Finding the lines that hold a text or match a regular expression. It needs no index.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use regex::{Regex, RegexBuilder};

use super::error::{Error, Result};
use super::literal::{Literal, comparable, written_range};
use super::near_miss::{self, NearMiss};
use super::snippet;
use crate::cancel::Cancel;
use crate::text;
use crate::workspace::{Document, Documents, Filter, Skipped, Workspace, parallel};

/// About a millisecond of scanning, which is worth a thread.
const DOCUMENTS_PER_TASK: usize = 1024;
/// A regular expression can take minutes over one large document, so it is stopped between pieces of this size.
const PIECE_BYTES: usize = 64 << 10;
const MAX_NEAR_MISSES: usize = 3;

/// What to find within a line. NFC and NFD match each other.
#[derive(Debug, Clone)]
pub struct Pattern {
    options: PatternBuilder,
    matcher: Matcher,
}

/// Says how the text of a [`Pattern`] is meant.
#[derive(Debug, Clone)]
#[must_use]
pub struct PatternBuilder {
    text: String,
    ignore_case: bool,
    regex: bool,
    word: bool,
}

#[derive(Debug, Clone)]
enum Matcher {
    Literal(Box<Literal>),
    /// The first is tried on a whole text, which rules most out faster than going line by line.
    Regex {
        anywhere: Regex,
        in_line: Regex,
    },
}

/// A line that matches.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineMatch<'a> {
    /// Its number, counted from 1.
    pub line: usize,
    /// The whole line, without its ending.
    pub text: &'a str,
    /// Where the line starts in the document's text.
    pub offset: usize,
}

/// What a [`Pattern`] found in a workspace.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Matches {
    /// The documents that match, in path order, each with its number of matching lines.
    pub documents: Vec<(Document, usize)>,
    /// How many documents were searched.
    pub searched: usize,
    /// What could not be searched.
    pub skipped: Vec<Skipped>,
    /// If no line matches and letter case counted, how many would in any case.
    pub lines_ignoring_case: Option<usize>,
    /// If none would, the first few places that differ only in quotation marks, dashes, spaces,
    /// emphasis, links or wrapping.
    pub near_misses: Vec<NearMiss>,
}

impl PatternBuilder {
    /// Takes upper and lower case alike.
    pub fn ignore_case(self, ignore_case: bool) -> Self {
        Self { ignore_case, ..self }
    }

    /// Reads the text as a regular expression, in ripgrep's syntax. Matching takes linear time.
    pub fn regex(self, regex: bool) -> Self {
        Self { regex, ..self }
    }

    /// Matches only where no letter, digit or `_` is next to the match.
    pub fn word(self, word: bool) -> Self {
        Self { word, ..self }
    }

    /// Fails if the text is empty, has several lines, or is a bad regular expression.
    pub fn build(self) -> Result<Pattern> {
        if self.text.is_empty() {
            return Err(Error::EmptyPattern);
        } else if self.text.contains(['\n', '\r']) {
            return Err(Error::LineBreak);
        } else if !self.regex {
            let literal = Literal::new(&self.text, self.ignore_case, self.word);
            return Ok(Pattern { matcher: Matcher::Literal(literal.into()), options: self });
        }
        let compile = |source: &str| {
            let built = RegexBuilder::new(source).case_insensitive(self.ignore_case).multi_line(true).build();
            built.map_err(|error| Error::InvalidRegex(error.into()))
        };
        let source = text::nfc(&self.text);
        let whole = compile(&source)?;
        let in_line = if self.word {
            compile(&format!(r"\b{{start-half}}(?:{source})\b{{end-half}}"))?
        } else {
            whole.clone()
        };
        // These mean the ends of a line here, and of the whole text there.
        let anywhere = if [r"\A", r"\z", "(?-m"].iter().any(|sign| source.contains(sign)) {
            compile("")?
        } else {
            whole
        };
        Ok(Pattern { matcher: Matcher::Regex { anywhere, in_line }, options: self })
    }
}

impl Pattern {
    /// Exactly this text. No character is special.
    pub fn new(text: impl Into<String>) -> Result<Self> {
        Self::builder(text).build()
    }

    /// A pattern with options.
    pub fn builder(text: impl Into<String>) -> PatternBuilder {
        PatternBuilder { text: text.into(), ignore_case: false, regex: false, word: false }
    }

    /// Counts the matching lines of each document that passes the filter.
    pub fn search(&self, workspace: &Workspace, filter: &Filter) -> Result<Matches> {
        let (any_case, loose) = (OnceLock::new(), OnceLock::new());
        let any_case = || any_case.get_or_init(|| self.in_any_case()).as_ref();
        let loose = || loose.get_or_init(|| self.loosened()).as_ref();
        // Until something matches, what could explain a miss is wanted too.
        let has_matched = AtomicBool::new(false);
        let cancel = workspace.job(|job| job.cancel.clone());
        let wanted = |text: &str| {
            if self.count(text, false, &mut String::new(), &cancel) > 0 {
                has_matched.store(true, Ordering::Relaxed);
                return true;
            }
            let is_near = || match loose().filter(|_| self.options.text.is_ascii()) {
                Some(loose) => loose.is_match(text),
                None => {
                    any_case()
                        .is_some_and(|pattern| pattern.count(text, false, &mut String::new(), &cancel) > 0)
                        || loose().is_some_and(|loose| loose.is_match(&text::nfc(text)))
                }
            };
            !has_matched.load(Ordering::Relaxed) && is_near()
        };
        let (documents, searched) = workspace.scan(filter, &wanted)?;

        let mut matches = Matches { searched, skipped: documents.skipped().to_vec(), ..Matches::default() };
        matches.documents = self.count_each(workspace, &documents)?;
        if matches.documents.is_empty() {
            let counts = any_case().map(|pattern| pattern.count_each(workspace, &documents)).transpose()?;
            matches.lines_ignoring_case = counts.map(|counts| counts.iter().map(|(_, count)| count).sum());
            if let Some(loose) = loose().filter(|_| matches.lines_ignoring_case.unwrap_or(0) == 0) {
                let found = map(workspace, &documents, |_, document| near_miss::find(loose, document))?;
                matches.near_misses = found.into_iter().take(MAX_NEAR_MISSES).collect();
            }
        }
        Ok(matches)
    }

    /// The matching lines of one document, in order.
    pub fn lines<'a>(&self, document: &'a Document) -> impl Iterator<Item = LineMatch<'a>> + use<'a> {
        let mut scratch = String::new();
        let text = comparable(document.text(), document.is_nfc(), self.folds_case(), &mut scratch);
        // Folding changes offsets, and not lines.
        let (mut indexes, mut index, mut counted) = (Vec::new(), 0, 0);
        self.each_line(text, &Cancel::default(), |offset| {
            index += text::newlines(&text[std::mem::replace(&mut counted, offset)..offset]) as u32;
            indexes.push(index);
        });
        let (text, mut next) = (document.text(), 0);
        let mut starts =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        indexes.into_iter().filter_map(move |index| {
            let offset = starts.nth((index - std::mem::replace(&mut next, index + 1)) as usize)?;
            Some(LineMatch { line: index as usize + 1, text: text::lines(&text[offset..]).next()?, offset })
        })
    }

    /// Where the first match in a line is.
    pub fn find(&self, line: &str) -> Option<Range<usize>> {
        let mut scratch = String::new();
        let text = comparable(line, false, self.folds_case(), &mut scratch);
        let found = match &self.matcher {
            Matcher::Literal(literal) => literal.find(text, 0)?,
            Matcher::Regex { in_line, .. } => in_line.find(text)?.range(),
        };
        Some(written_range(line, found, self.folds_case()))
    }

    /// The part of a long line to show: its first match with about `margin` bytes around it, and at
    /// most `most` bytes in all. Without a match, its start.
    pub fn window(&self, line: &str, margin: usize, most: usize) -> Range<usize> {
        let focus = self.find(line).unwrap_or(0..0);
        snippet::window(line, focus.clone(), most.min(margin.saturating_add(focus.len())))
    }

    fn folds_case(&self) -> bool {
        self.options.ignore_case && !self.options.regex
    }

    /// Calls `each` with an offset in each matching line of a comparable text. It may end early once `cancel` is raised.
    fn each_line(&self, text: &str, cancel: &Cancel, mut each: impl FnMut(usize)) {
        let mut from = 0;
        match &self.matcher {
            Matcher::Literal(literal) => {
                while let Some(found) = literal.find(text, from) {
                    each(found.start);
                    let Some(length) = memchr::memchr(b'\n', &text.as_bytes()[found.end..]) else { return };
                    from = found.end + length + 1;
                }
            }
            Matcher::Regex { anywhere, in_line } => {
                while from < text.len() && (text.len() <= PIECE_BYTES || cancel.check().is_ok()) {
                    let least = text.len().min(from + PIECE_BYTES);
                    let end = memchr::memchr(b'\n', &text.as_bytes()[least..])
                        .map_or(text.len(), |at| least + at + 1);
                    if anywhere.is_match(&text[from..end]) {
                        for line in text::lines(&text[from..end]) {
                            if in_line.is_match(line) {
                                each(from);
                            }
                            from += line.len() + 1;
                        }
                    }
                    from = end;
                }
            }
        }
    }

    fn count(&self, text: &str, is_nfc: bool, scratch: &mut String, cancel: &Cancel) -> usize {
        let mut count = 0;
        self.each_line(comparable(text, is_nfc, self.folds_case(), scratch), cancel, |_| count += 1);
        count
    }

    fn count_each(&self, workspace: &Workspace, documents: &Documents) -> Result<Vec<(Document, usize)>> {
        let cancel = workspace.job(|job| job.cancel.clone());
        map(workspace, documents, |scratch, document| {
            let count = self.count(document.text(), document.is_nfc(), scratch, &cancel);
            (count > 0).then(|| (document.clone(), count))
        })
    }

    fn in_any_case(&self) -> Option<Self> {
        let PatternBuilder { text, ignore_case, .. } = &self.options;
        let has_case = !ignore_case && text.to_lowercase() != text.to_uppercase();
        has_case.then(|| self.options.clone().ignore_case(true).build().ok()).flatten()
    }

    fn loosened(&self) -> Option<Regex> {
        (!self.options.regex).then(|| near_miss::loosen(&self.options.text, self.options.word)).flatten()
    }
}

/// What `work` finds in each document, in order.
fn map<T: Send>(
    workspace: &Workspace,
    documents: &Documents,
    work: impl Fn(&mut String, &Document) -> Option<T> + Sync,
) -> Result<Vec<T>> {
    workspace.job(|job| {
        let cancel = job.cancel;
        // Looking for near misses can take long over one large document.
        let is_stopped = |document: &Document| document.text().len() > 64 << 10 && cancel.check().is_err();
        let work = |scratch: &mut String, document: &Document| {
            (!is_stopped(document)).then(|| work(scratch, document)).flatten()
        };
        let batches: Vec<_> = documents.chunks(DOCUMENTS_PER_TASK).collect();
        let each = |scratch: &mut String, batch: &&[Document]| {
            batch.iter().filter_map(|document| work(scratch, document)).collect::<Vec<_>>()
        };
        let found = parallel::map(&batches, cancel, String::new, each);
        cancel.check().map_err(Error::interrupted).map(|()| found.into_iter().flatten().collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regular_expression_is_stopped_within_a_document() {
        let (text, cancel, mut found) = ("a\n".repeat(PIECE_BYTES * 5), Cancel::default(), 0);
        Pattern::builder("a").regex(true).build().unwrap().each_line(&text, &cancel, |_| {
            found += 1;
            cancel.cancel();
        });
        assert_eq!(found, PIECE_BYTES / 2 + 1);
    }
}

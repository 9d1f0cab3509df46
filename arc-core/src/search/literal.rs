//! Finding exact text, with NFC and NFD alike.

use std::ops::Range;

use memchr::memmem::Finder;
use unicode_normalization::char::is_combining_mark;

use crate::text;

#[derive(Debug, Clone)]
pub(super) struct Literal {
    finder: Finder<'static>,
    ignore_case: bool,
    word: bool,
}

impl Literal {
    /// `needle` is not empty.
    pub(super) fn new(needle: &str, ignore_case: bool, word: bool) -> Self {
        let finder = Finder::new(comparable(needle, false, ignore_case, &mut String::new())).into_owned();
        Self { finder, ignore_case, word }
    }

    /// The first match from an offset on, in a text that is [`comparable`].
    pub(super) fn find(&self, text: &str, mut from: usize) -> Option<Range<usize>> {
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || is_combining_mark(c);
        loop {
            let start = from + self.finder.find(text.as_bytes().get(from..)?)?;
            let end = start + self.finder.needle().len();
            if !self.word || !(text[..start].ends_with(in_word) || text[end..].starts_with(in_word)) {
                return Some(start..end);
            }
            // No match can start before the word that this one starts in has ended.
            from = start + text[start..].find(|c| !in_word(c))? + 1;
        }
    }

    pub(super) fn is_in(&self, text: &str, scratch: &mut String) -> bool {
        self.find(comparable(text, false, self.ignore_case, scratch), 0).is_some()
    }
}

/// Where a range of the comparable form of a line is in the line as it is written.
pub(super) fn written_range(line: &str, range: Range<usize>, fold: bool) -> Range<usize> {
    let written = |mut offset: usize| {
        let (mut start, mut step, mut scratch) = (0, 1 << 16, String::new());
        while step > 0 && start < line.len() {
            let mut end = line.ceil_char_boundary(start + step);
            // A mark stays with its letter.
            end += line[end..].find(|c| !is_combining_mark(c)).unwrap_or(line.len() - end);
            match offset.checked_sub(comparable(&line[start..end], false, fold, &mut scratch).len()) {
                Some(rest) => (start, offset) = (end, rest),
                None => step /= 16,
            }
        }
        start
    };
    written(range.start)..written(range.end)
}

/// The text in NFC, and with its case folded if asked. It has the same lines as before.
pub(super) fn comparable<'a>(text: &'a str, is_nfc: bool, fold: bool, scratch: &'a mut String) -> &'a str {
    let normal = if is_nfc { text.into() } else { text::nfc(text) };
    if fold {
        scratch.clear();
        text::push_lowercase(&normal, scratch);
        return scratch;
    }
    match normal {
        std::borrow::Cow::Borrowed(text) => text,
        std::borrow::Cow::Owned(text) => {
            *scratch = text;
            scratch
        }
    }
}

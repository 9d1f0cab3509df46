//! Finding a quote in a text, however either is wrapped.

use memchr::memmem::Finder;

use crate::text;

/// A text in NFC with each run of white space as one space, and where its lines went.
#[derive(Debug)]
struct Flowed {
    text: String,
    line_starts: Vec<usize>,
}

/// A text made ready for quotes to be looked for in it.
#[derive(Debug)]
pub(crate) struct Quotable {
    written: Flowed,
    /// Without the `>` that a block quote has on each line, wherever it is wrapped.
    unmarked: Option<Flowed>,
}

impl Quotable {
    pub(crate) fn new(text: &str) -> Self {
        let has_marks = text::lines(text).any(|line| line.trim_start().starts_with('>'));
        Self { written: Flowed::new(text, false), unmarked: has_marks.then(|| Flowed::new(text, true)) }
    }

    /// The line nearest to `near` on which the quote starts.
    pub(crate) fn find(&self, quote: &str, near: usize) -> Option<usize> {
        let quote = text::normalize(quote.to_owned());
        let unmarked =
            self.unmarked.as_ref().and_then(|text| text.find(&Flowed::new(&quote, true).text, near));
        let found = [self.written.find(&Flowed::new(&quote, false).text, near), unmarked];
        found.into_iter().flatten().min_by_key(|line| line.abs_diff(near))
    }
}

impl Flowed {
    fn new(source: &str, drop_marks: bool) -> Self {
        let (mut text, mut line_starts) = (String::with_capacity(source.len()), Vec::new());
        let is_unspaced = |c: char| {
            text::unspaced(c).is_some() || matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}')
        };
        for line in text::lines(&text::nfc(source)) {
            line_starts.push(text.len());
            for word in line
                .trim_start_matches(|c: char| drop_marks && (c == '>' || c.is_whitespace()))
                .split_whitespace()
            {
                // Chinese and Japanese are wrapped where there never was a space.
                if !text.is_empty() && !text.ends_with(is_unspaced) && !word.starts_with(is_unspaced) {
                    text.push(' ');
                }
                text.push_str(word);
            }
        }
        Self { text, line_starts }
    }

    fn find(&self, quote: &str, near: usize) -> Option<usize> {
        if quote.is_empty() {
            return None;
        }
        let bytes = self.text.as_bytes();
        let from = self.line_starts.get(near.saturating_sub(1)).copied().unwrap_or(bytes.len());
        let after = Finder::new(quote).find(&bytes[from..]).map(|offset| from + offset);
        let before =
            memchr::memmem::rfind(&bytes[..bytes.len().min(from + quote.len() - 1)], quote.as_bytes());
        let line = |offset: usize| self.line_starts.partition_point(|&start| start <= offset);
        [before, after].into_iter().flatten().map(line).min_by_key(|line| line.abs_diff(near))
    }
}

//! The strings that were parsed out of a document. Nearly all stand in its text as they are, so they
//! are kept as offsets into that, and cost no copy.

use std::collections::HashMap;

use memchr::memmem;

/// How far past a hint a string is looked for.
const REACH: usize = 256;
const MAX_REMEMBERED: usize = 100_000;

/// A range in the document's text or, past its end, in the copies. A folder has millions, so it takes six bytes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span([u8; 6]);

impl Span {
    /// No string is longer than a parser's window or a front matter.
    const LENGTH_BITS: u32 = 20;

    /// Empty if it does not fit.
    fn new(start: usize, length: usize) -> Self {
        match ((start as u64) << Self::LENGTH_BITS | length as u64).to_le_bytes() {
            [packed @ .., 0, 0] if length >> Self::LENGTH_BITS == 0 => Self(packed),
            _ => Self::default(),
        }
    }

    pub(super) fn length(self) -> usize {
        self.start_and_length().1
    }

    fn start_and_length(self) -> (usize, usize) {
        let [a, b, c, d, e, f] = self.0;
        let packed = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
        ((packed >> Self::LENGTH_BITS) as usize, (packed % (1 << Self::LENGTH_BITS)) as usize)
    }
}

/// Copies of the strings that the text does not have as they are.
#[derive(Debug, Default)]
pub(super) struct Strings(Box<str>);

impl Strings {
    pub(super) fn get<'a>(&'a self, text: &'a str, span: Span) -> &'a str {
        let (start, length) = span.start_and_length();
        let (source, start) = start.checked_sub(text.len()).map_or((text, start), |start| (&self.0, start));
        source.get(start..start + length).unwrap_or_default()
    }
}

#[derive(Debug)]
pub(super) struct StringsBuilder<'a> {
    text: &'a str,
    copies: String,
    copied: HashMap<String, Span>,
}

impl<'a> StringsBuilder<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, copies: String::new(), copied: HashMap::new() }
    }

    /// `near` is an offset in the text at which the string may start, or shortly after which.
    pub(super) fn add(&mut self, string: &str, near: usize) -> Span {
        let (text, length) = (self.text.as_bytes(), string.len());
        let span = |start: usize| Span::new(start, length);
        let as_slice = string.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|&at| at < text.len());
        let nearby = || {
            let window = text.get(near..text.len().min(near + length + REACH))?;
            // Making a searcher takes far longer than looking where the string nearly always is.
            let is_at = |at: &usize| window[*at..].starts_with(string.as_bytes());
            let first = memchr::memchr(*string.as_bytes().first()?, window).filter(is_at);
            Some(near + first.or_else(|| memmem::find(window, string.as_bytes()))?)
        };
        if length == 0 {
            return Span::default();
        } else if let Some(found) =
            as_slice.or_else(nearby).map(span).or_else(|| self.copied.get(string).copied())
        {
            return found;
        }
        let copy = span(text.len() + self.copies.len());
        self.copies.push_str(string);
        // One definition may be referred to very many times.
        if self.copied.len() < MAX_REMEMBERED {
            self.copied.insert(string.to_owned(), copy);
        }
        copy
    }

    pub(super) fn finish(self) -> Strings {
        Strings(self.copies.into())
    }
}

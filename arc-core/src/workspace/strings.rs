//! The strings that were parsed out of a document. Nearly all stand in its text as they are, so they
//! are kept as offsets into that, and cost no copy.

use std::collections::HashMap;

use memchr::memmem;

/// How far past a hint a string is looked for.
const REACH: usize = 256;

/// A range in the document's text or, past its end, in the copies.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    length: u32,
}

/// Copies of the strings that the text does not have as they are.
#[derive(Debug, Default)]
pub(super) struct Strings(Box<str>);

impl Strings {
    pub(super) fn get<'a>(&'a self, text: &'a str, span: Span) -> &'a str {
        get(text, &self.0, span)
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
        let span = |start: usize| Span { start: start as u32, length: length as u32 };
        let as_slice = string.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|&at| at < text.len());
        let nearby = || {
            let window = text.get(near..text.len().min(near + length + REACH))?;
            Some(near + memmem::find(window, string.as_bytes())?)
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
        // One long definition may be referred to very many times.
        if length > 32 {
            self.copied.insert(string.to_owned(), copy);
        }
        copy
    }

    pub(super) fn finish(self) -> Strings {
        Strings(self.copies.into())
    }
}

fn get<'a>(text: &'a str, copies: &'a str, Span { start, length }: Span) -> &'a str {
    let (source, start) = match (start as usize).checked_sub(text.len()) {
        Some(start) => (copies, start),
        None => (text, start as usize),
    };
    source.get(start..start + length as usize).unwrap_or_default()
}

//! Finding exact text, with NFC and NFD alike. It needs no index.

use std::ops::Range;

use memchr::memmem::Finder;

use crate::cancel::Cancel;
use crate::error::Result;
use crate::text;
use crate::workspace::{Document, Snapshot, parallel};

/// About a millisecond of scanning, which is worth a thread.
const DOCUMENTS_PER_TASK: usize = 1024;

#[derive(Debug)]
pub(crate) struct Literal {
    finder: Finder<'static>,
    ignore_case: bool,
}

impl Literal {
    /// `needle` is not empty, and is one line.
    pub(crate) fn new(needle: &str, ignore_case: bool) -> Self {
        let mut scratch = String::new();
        Self {
            finder: Finder::new(comparable(needle, false, ignore_case, &mut scratch)).into_owned(),
            ignore_case,
        }
    }

    /// How many lines match in each of the snapshot's documents.
    pub(crate) fn count(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<Vec<usize>> {
        let count = |scratch: &mut String, document: &std::sync::Arc<Document>| {
            self.offsets(comparable(&document.text, document.is_nfc(), self.ignore_case, scratch)).count()
        };
        let counts =
            parallel::map_batched(&snapshot.documents, DOCUMENTS_PER_TASK, cancel, String::new, count)
                .collect();
        cancel.check().map(|()| counts)
    }

    /// The numbers of the lines that match.
    pub(crate) fn lines(&self, document: &Document) -> Vec<usize> {
        let mut scratch = String::new();
        let text = comparable(&document.text, document.is_nfc(), self.ignore_case, &mut scratch);
        let (mut line, mut counted) = (1, 0);
        let number = |offset: usize| {
            line += text::newlines(&text[std::mem::replace(&mut counted, offset)..offset]);
            line
        };
        self.offsets(text).map(number).collect()
    }

    pub(super) fn is_in(&self, text: &str, scratch: &mut String) -> bool {
        self.finder.find(comparable(text, false, self.ignore_case, scratch).as_bytes()).is_some()
    }

    /// Where in a line, as it is written, the first match is.
    pub(crate) fn find(&self, line: &str) -> Option<Range<usize>> {
        let mut scratch = String::new();
        let start = self.finder.find(comparable(line, false, self.ignore_case, &mut scratch).as_bytes())?;
        Some(self.written_offset(line, start)..self.written_offset(line, start + self.finder.needle().len()))
    }

    /// Undoes the change in length that normalising and folding made before `offset`.
    fn written_offset(&self, line: &str, mut offset: usize) -> usize {
        let (mut start, mut step, mut scratch) = (0, 1 << 16, String::new());
        while step > 0 && start < line.len() {
            let mut end = line.ceil_char_boundary(start + step);
            // A mark stays with its letter.
            end += line[end..].find(|c| !unicode_normalization::char::is_combining_mark(c)).unwrap_or(0);
            match offset
                .checked_sub(comparable(&line[start..end], false, self.ignore_case, &mut scratch).len())
            {
                Some(rest) => (start, offset) = (end, rest),
                None => step /= 16,
            }
        }
        start
    }

    /// The offset of the first match on each line that has one.
    fn offsets(&self, text: &str) -> impl Iterator<Item = usize> {
        let (bytes, mut from) = (text.as_bytes(), 0);
        std::iter::from_fn(move || {
            let found = from + self.finder.find(bytes.get(from..)?)?;
            from = memchr::memchr(b'\n', &bytes[found..]).map_or(usize::MAX, |end| found + end + 1);
            Some(found)
        })
    }
}

/// The text in NFC, and with its case folded if asked. It has the same lines as before.
fn comparable<'a>(text: &'a str, is_nfc: bool, fold: bool, scratch: &'a mut String) -> &'a str {
    let normal = if is_nfc { text.into() } else { text::nfc(text) };
    if fold {
        scratch.clear();
        for (ascii, other) in text::runs(&normal) {
            scratch.push_str(ascii);
            other.chars().for_each(|c| push_folded(c, scratch));
        }
        scratch.make_ascii_lowercase();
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

/// Unicode's case folding, which is lower case but for a few letters.
fn push_folded(c: char, folded: &mut String) {
    match c {
        'ß' | 'ẞ' => folded.push_str("ss"),
        'ς' => folded.push('σ'),
        'ſ' => folded.push('s'),
        'İ' => folded.push('i'),
        'µ' => folded.push('μ'),
        '\u{2e00}'..='\u{a63f}' => folded.push(c),
        _ => folded.extend(c.to_lowercase()),
    }
}

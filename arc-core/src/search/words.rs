//! Cutting text into chunks, and chunks into their parts. Knows nothing of any language.
//!
//! A *chunk* is a run of letters, digits and the punctuation that joins them: `launch`,
//! `TICKET-0412`, `v2.4.1`, `C++`. An *atom* is a run of letters and digits within a chunk.

use std::borrow::Cow;
use std::num::NonZero;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use crate::text;

/// The bytes that are classed at once. Each class has a lane of that many bits, one for each byte.
const LANE: usize = 32;
const SEPARATOR: u64 = 1;
const LETTER: u64 = 1 << LANE;
const JOINER: u64 = 0;

static CLASSES: [u64; 256] = {
    let (mut classes, mut byte) = ([SEPARATOR; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | 0x80.. => LETTER,
            b'_' | b'-' | b'.' | b'+' | b'#' | b'\\' => JOINER,
            _ => SEPARATOR,
        };
        byte += 1;
    }
    classes
};

/// Calls `each` with every chunk and its offset.
pub(super) fn chunks<'a>(text: &'a str, mut each: impl FnMut(usize, &'a str)) {
    let is_ascii = text.is_ascii();
    runs(text.as_bytes(), |run| {
        let (start, run) = (run.start, &text[run]);
        if is_ascii || run.is_ascii() {
            return each(start, run);
        }
        for chunk in run.split(|c: char| !c.is_ascii() && !is_in_chunk(c)).filter(|chunk| !chunk.is_empty()) {
            each(chunk.as_ptr().addr() - text.as_ptr().addr(), chunk);
        }
    });
}

/// Calls `each` with every run from a letter up to a separator. Every byte of a folder passes through here,
/// and a loop over bytes would mispredict both ends of each word, so the ends are found in masks of bits.
fn runs(bytes: &[u8], mut each: impl FnMut(Range<usize>)) {
    let (blocks, rest) = bytes.as_chunks::<LANE>();
    let (mut last, mut open) = ([b' '; LANE], None);
    last[..rest.len()].copy_from_slice(rest);
    for (block, offset) in blocks.iter().chain([&last]).zip((0..).step_by(LANE)) {
        let classes = (0..LANE).fold(0, |classes, at| classes | CLASSES[usize::from(block[at])] << at);
        let (mut letters, separators) = ((classes >> LANE) as u32, classes as u32);
        while letters != 0 || open.is_some() {
            let from = if open.is_some() { 0 } else { letters.trailing_zeros() };
            let start = *open.get_or_insert(offset + from as usize);
            let Some(ends) = NonZero::new(separators & u32::MAX << from) else { break };
            (letters, open) = (letters & u32::MAX << ends.trailing_zeros(), None);
            each(start..offset + ends.trailing_zeros() as usize);
        }
    }
}

fn is_in_chunk(c: char) -> bool {
    is_letter(c) || is_invisible(c) || matches!(c, '\u{2010}' | '\u{2011}' | '－' | '．' | '＿' | '＋' | '＃')
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && (is_paired(c) || c.is_alphanumeric() || is_combining_mark(c)))
}

/// A soft hyphen, a joiner or a variation selector.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}')
}

/// Whether the letter's script is indexed by letters and pairs of letters. Korean has spaces, but
/// its particles are written as part of the word.
pub(super) fn is_paired(c: char) -> bool {
    text::unspaced(c).is_some() || matches!(c, '\u{ac00}'..='\u{d7a3}')
}

/// The chunk in NFKC, without Markdown's escapes and invisible characters.
pub(super) fn clean(chunk: &str) -> Cow<'_, str> {
    let mut chunk = Cow::Borrowed(chunk);
    if !chunk.is_ascii() {
        let visible = chunk.chars().filter(|&c| !is_invisible(c));
        chunk = visible.nfkc().map(|c| if c == '\u{2010}' { '-' } else { c }).collect();
    }
    if chunk.contains('\\') {
        let is_escape = |at: usize| chunk[at + 1..].starts_with(['_', '-', '.', '+', '#']);
        chunk = chunk.char_indices().filter(|&(at, c)| c != '\\' || !is_escape(at)).map(|(_, c)| c).collect();
    }
    chunk
}

/// The atoms of a clean chunk. An atom is either all of a paired script or has none of it.
pub(super) fn atoms(chunk: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + chunk[at..].find(is_letter)?;
        let paired = chunk[start..].starts_with(is_paired);
        let length = chunk[start..].find(|c| !is_letter(c) || is_paired(c) != paired);
        at = length.map_or(chunk.len(), |length| start + length);
        Some(start..at)
    })
}

/// The words of `parseHTTPHeader`. Empty for a plain word, and for noise such as base64.
pub(super) fn humps(atom: &str) -> Vec<&str> {
    let bytes = atom.as_bytes();
    let starts_word = |&at: &usize| {
        let ends_acronym = || {
            let is_plural = bytes[at + 1..] == *b"s";
            bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && !is_plural
        };
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym())
    };
    let (mut words, mut start) = (Vec::new(), 0);
    for at in (1..bytes.len()).filter(starts_word) {
        words.push(&atom[std::mem::replace(&mut start, at)..at]);
    }
    if words.is_empty() || (words.len() + 1) * 5 > atom.len() * 2 {
        return Vec::new();
    }
    words.push(&atom[start..]);
    words
}

/// A lower-case word without Latin and Greek accents or optional vowel marks. Other marks, such
/// as Japanese voicing marks, make other letters and stay.
pub(super) fn unaccented(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return Cow::Borrowed(word);
    }
    let mut plain = String::with_capacity(word.len());
    for c in word.chars() {
        match c {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ё' => plain.push('е'),
            // The vowel marks of Hebrew and Arabic, which most text leaves out, and Arabic's stretching.
            '\u{591}'..='\u{5c7}' | '\u{610}'..='\u{6ed}' if is_combining_mark(c) || c == '\u{640}' => {}
            '\u{c0}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' => {
                decompose_canonical(c, |part| {
                    plain.extend(Some(part).filter(|&part| !is_combining_mark(part)))
                });
            }
            _ => plain.push(c),
        }
    }
    Cow::Owned(plain)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn masks_find_the_runs_that_a_loop_over_bytes_does(text in "([ (._-]{0,3}[aZ7é._-]{0,40}){0,6}") {
            let mut found = Vec::new();
            runs(text.as_bytes(), |run| found.push(&text[run]));
            let plain = text.split([' ', '(']).map(|run| run.trim_start_matches(['.', '_', '-']));
            prop_assert_eq!(found, plain.filter(|run| !run.is_empty()).collect::<Vec<_>>());
        }
    }
}

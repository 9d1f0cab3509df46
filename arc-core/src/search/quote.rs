//! Finding a quote in a text, however either is wrapped.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use memchr::memmem::Finder;

use super::prose;
use crate::text;

/// A near passage is shown with the rest of its lines, as far as this on each side.
const MARGIN_BYTES: usize = 80;

/// A text made ready for quotes to be looked for in it.
///
/// White space, line breaks, the normal form and a block quote's `>` marks may differ. Nothing else may.
#[derive(Debug)]
pub struct QuoteFinder<'a> {
    text: Cow<'a, str>,
    written: Unwrapped,
    /// Without the `>` that a block quote has on each line, wherever it is wrapped.
    unmarked: Option<Unwrapped>,
}

/// A text with each run of white space as one space, and where its lines went.
#[derive(Debug)]
struct Unwrapped {
    text: String,
    line_starts: Vec<u32>,
}

impl<'a> QuoteFinder<'a> {
    /// `text` has lines that end in `\n`, as a document's has.
    pub fn new(text: &'a str) -> Self {
        let text = text::nfc(text);
        let has_marks = text::lines(&text).any(|line| line.trim_start().starts_with('>'));
        Self {
            written: Unwrapped::new(&text, false),
            unmarked: has_marks.then(|| Unwrapped::new(&text, true)),
            text,
        }
    }

    /// The line on which the quote starts. Of several, the nearest to `line`.
    pub fn find(&self, quote: &str, line: usize) -> Option<usize> {
        let quote = text::normalize(text::nfc(quote).into_owned());
        let unmarked =
            self.unmarked.as_ref().and_then(|text| text.find(&Unwrapped::new(&quote, true).text, line));
        let found = [self.written.find(&Unwrapped::new(&quote, false).text, line), unmarked];
        found.into_iter().flatten().min_by_key(|found| found.abs_diff(line))
    }

    /// The first line and the text of the passage most like the quote, if one has most of its words in order.
    pub fn nearest(&self, quote: &str, line: usize) -> Option<(usize, String)> {
        let (quote, mut ids) = (text::nfc(quote), HashMap::new());
        let mut intern = |word: &str| {
            let next = ids.len();
            *ids.entry(text::fold_case(word)).or_insert(next)
        };
        let wanted: Vec<_> = words(&quote).map(|range| intern(&quote[range])).collect();
        let passage = self.densest(&wanted, &ids, line)?;

        let text = &*self.text;
        let id = |range: Range<usize>| ids.get(&text::fold_case(&text[passage.clone()][range])).copied();
        let found: Vec<_> = words(&text[passage.clone()]).map(id).collect();
        let edits =
            strsim::generic_levenshtein(&wanted.iter().copied().map(Some).collect::<Vec<_>>(), &found);
        if edits * 2 > wanted.len() {
            return None;
        }
        let before =
            &text[text.ceil_char_boundary(passage.start.saturating_sub(MARGIN_BYTES))..passage.start];
        let after = &text[passage.end..text.floor_char_boundary(passage.end + MARGIN_BYTES)];
        let is_first = before.len() == passage.start;
        let lead = before.rfind('\n').map(|end| end + 1).or(is_first.then_some(0)).or(before.find(' '));
        let is_last = passage.end + after.len() == text.len();
        let tail = after.find('\n').or(is_last.then_some(after.len())).or(after.rfind(' '));
        let shown = &text
            [passage.start - before.len() + lead.unwrap_or(0)..passage.end + tail.unwrap_or(after.len())];
        Some((text::newlines(&text[..passage.start]) + 1, Unwrapped::new(shown, shown.contains("\n>")).text))
    }

    /// From the first to the last wanted word, in the run of as many words as are wanted that has most of them.
    fn densest(&self, wanted: &[usize], ids: &HashMap<String, usize>, near: usize) -> Option<Range<usize>> {
        let mut lacking = vec![0_isize; ids.len()];
        wanted.iter().for_each(|&id| lacking[id] += 1);
        // The wanted words in the run: each one's place among all words, its id and its bytes.
        let mut run = VecDeque::<(usize, usize, Range<usize>)>::new();
        let (mut shared, mut line, mut counted, mut best) = (0, 1, 0, None);
        for (place, range) in words(&self.text).enumerate() {
            let Some(&id) = ids.get(&text::fold_case(&self.text[range.clone()])) else { continue };
            lacking[id] -= 1;
            shared += usize::from(lacking[id] >= 0);
            run.push_back((place, id, range.clone()));
            // A word that the run has too often can go too, so that it starts where the passage does.
            while let Some((_, id, _)) =
                run.pop_front_if(|(first, id, _)| *first + wanted.len() <= place || lacking[*id] < 0)
            {
                lacking[id] += 1;
                shared -= usize::from(lacking[id] > 0);
            }
            let start = run.front()?.2.start;
            line += text::newlines(&self.text[std::mem::replace(&mut counted, start)..start]);
            let merit = (shared, std::cmp::Reverse(line.abs_diff(near)));
            if shared * 5 >= wanted.len() * 3 && best.as_ref().is_none_or(|(other, _)| merit > *other) {
                best = Some((merit, start..range.end));
            }
        }
        best.map(|(_, passage)| passage)
    }
}

/// Runs of letters and digits outside the targets of links. In a script without spaces each letter is one.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut targets) = (0, prose::targets(text).peekable());
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(char::is_alphanumeric)?;
            if let Some(target) = targets.next_if(|target| target.start <= start) {
                at = at.max(target.end);
                continue;
            }
            let length = text[start..].find(|c: char| !c.is_alphanumeric() || text::unspaced(c).is_some());
            at = text.ceil_char_boundary(length.map_or(text.len(), |length| start + length.max(1)));
            return Some(start..at);
        }
    })
}

impl Unwrapped {
    fn new(source: &str, drop_marks: bool) -> Self {
        let (mut text, mut line_starts) = (String::with_capacity(source.len()), Vec::new());
        let is_unspaced = |c: char| {
            text::unspaced(c).is_some() || matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}')
        };
        for line in text::lines(source) {
            line_starts.push(text.len() as u32);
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
        let from = self.line_starts.get(near.saturating_sub(1)).map_or(bytes.len(), |&start| start as usize);
        let after = Finder::new(quote).find(&bytes[from..]).map(|offset| from + offset);
        let before =
            memchr::memmem::rfind(&bytes[..bytes.len().min(from + quote.len() - 1)], quote.as_bytes());
        let line = |offset: usize| self.line_starts.partition_point(|&start| start as usize <= offset);
        [before, after].into_iter().flatten().map(line).min_by_key(|line| line.abs_diff(near))
    }
}

//! The lines of a section that show why it matched.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::analyzer::STOP_MARK;
use super::query::Query;
use super::{prose, words};
use crate::text;

const MAX_LINES: usize = 3;
/// A line this short leaves the others their full width.
const SHORT_LINE_BYTES: usize = 80;

/// A place where one of the query's terms stands.
#[derive(Debug, Clone, Copy)]
struct Occurrence {
    line: usize,
    offset: usize,
    term: usize,
}

/// Lines of a section, by their index in it, about `bytes` long in all.
pub(super) fn of(query: &mut Query, section: &str, bytes: usize) -> Vec<(usize, String)> {
    let readable: Vec<_> = text::lines(section).map(prose::without_targets).collect();
    let lines: Vec<&str> = readable.iter().map(|line| &**line).collect();
    let occurrences = query.occurrences(&lines);
    let chosen = query.choose(&lines, &occurrences, bytes);
    let long = chosen.keys().filter(|&&line| lines[line].len() > SHORT_LINE_BYTES).count();
    let width = (bytes / long.max(1)).max(bytes * 2 / 3);
    let shown = |(line, offset): (usize, usize)| {
        let whole = lines[line].trim_end();
        (line, text::elided(whole, window(whole, offset..offset, width)).trim().to_owned())
    };
    chosen.into_iter().map(shown).collect()
}

impl Query {
    /// The lines to show, each with the offset that matters in it. First come those that between
    /// them have most of the query.
    fn choose(&self, lines: &[&str], occurrences: &[Occurrence], bytes: usize) -> BTreeMap<usize, usize> {
        let (mut chosen, mut unshown) = (BTreeMap::new(), occurrences.to_vec());
        let has_room = |chosen: &BTreeMap<usize, usize>, room: usize| {
            let used: usize = chosen.keys().map(|&line| lines[line].len().min(bytes / 2)).sum();
            chosen.len() < MAX_LINES && used < room
        };
        while has_room(&chosen, bytes)
            && let Some(best) = self.densest(&unshown, bytes / 2)
        {
            let (line, terms) = (best[0].line, best.iter().map(|found| found.term).collect::<Vec<_>>());
            chosen.insert(line, best[0].offset);
            unshown.retain(|other| other.line != line && !terms.contains(&other.term));
        }
        // A heading, or one line of wrapped prose, says little by itself.
        let first = chosen.keys().next().copied().unwrap_or(0);
        let matching = occurrences.iter().map(|found| (found.line, found.offset));
        let following = (first..lines.len()).filter(|&line| lines[line].contains(char::is_alphanumeric));
        for (line, offset) in matching.chain(following.map(|line| (line, 0))) {
            if !has_room(&chosen, bytes / 2) {
                break;
            }
            chosen.entry(line).or_insert(offset);
        }
        if chosen.is_empty() && !lines.is_empty() {
            chosen.insert(0, 0);
        }
        chosen
    }

    fn occurrences(&mut self, lines: &[&str]) -> Vec<Occurrence> {
        let Self { analyzer, terms, .. } = self;
        let prefilter = Prefilter::new(terms.iter().map(|term| term.text.as_str()));
        let (mut found, mut seen) =
            (Vec::new(), HashMap::<_, Vec<_>, foldhash::fast::RandomState>::default());
        for (line, text) in lines.iter().enumerate() {
            words::chunks(text, |offset, chunk| {
                if !prefilter.passes(chunk) {
                    return;
                }
                let matched = seen.entry(chunk).or_insert_with(|| {
                    let mut matched = Vec::new();
                    analyzer.terms(chunk, &mut |text, _| {
                        matched.extend(terms.iter().position(|term| term.text == text))
                    });
                    matched.sort_unstable();
                    matched.dedup();
                    // In text without spaces, a chunk can be longer than the snippet.
                    let within = |term: usize| {
                        if chunk.is_ascii() { 0 } else { chunk.find(&terms[term].text).unwrap_or(0) }
                    };
                    let mut matched: Vec<_> = matched.into_iter().map(|term| (within(term), term)).collect();
                    matched.sort_unstable();
                    matched
                });
                found.extend(matched.iter().map(|&(within, term)| Occurrence {
                    line,
                    offset: offset + within,
                    term,
                }));
            });
        }
        found
    }

    /// The first stretch of at most `bytes` of one line whose distinct terms weigh most.
    fn densest<'a>(&self, occurrences: &'a [Occurrence], bytes: usize) -> Option<&'a [Occurrence]> {
        let (mut counts, mut start) = (vec![0_u32; self.terms.len()], 0);
        let (mut weight, mut best) = (0.0, (0.0, None));
        let worth = |term: usize| f64::from(self.terms[term].weight + self.terms[term].floor);
        for (end, last) in occurrences.iter().enumerate() {
            counts[last.term] += 1;
            weight += if counts[last.term] == 1 { worth(last.term) } else { 0.0 };
            while occurrences[start].line != last.line || occurrences[start].offset + bytes < last.offset {
                let term = occurrences[start].term;
                (counts[term], start) = (counts[term] - 1, start + 1);
                weight -= if counts[term] == 0 { worth(term) } else { 0.0 };
            }
            if weight > best.0 * 1.000_001 {
                best = (weight, Some(&occurrences[start..=end]));
            }
        }
        best.1
    }
}

/// Spares analysing most chunks: a word starts with the same letters as its stem.
struct Prefilter([u64; 64]);

impl Prefilter {
    fn new<'a>(terms: impl Iterator<Item = &'a str>) -> Self {
        let mut bits = [0; 64];
        let mut set = |slot: usize| bits[slot / 64] |= 1 << (slot % 64);
        for term in terms.map(|term| term.trim_start_matches(STOP_MARK).as_bytes()) {
            match *term {
                // "dying" has the stem "die".
                [first, b'i', b'e'] => b"iy".iter().for_each(|&second| set(Self::slot(first, second))),
                [first, second, ..] => set(Self::slot(first, second)),
                [first] => set(Self::slot(first, 0)),
                [] => {}
            }
        }
        Self(bits)
    }

    /// Letters in either case share a slot, and so does all that is no letter or digit.
    fn slot(first: u8, second: u8) -> usize {
        let code = |byte: u8| {
            if byte.is_ascii_alphanumeric() { usize::from(byte.to_ascii_lowercase() % 64) } else { 0 }
        };
        code(first) * 64 + code(second)
    }

    fn passes(&self, chunk: &str) -> bool {
        let bytes = chunk.as_bytes();
        let may_start =
            |at: usize| at == 0 || !bytes[at].is_ascii_lowercase() || !bytes[at - 1].is_ascii_alphabetic();
        let is_set = |at: usize| {
            let slot = Self::slot(bytes[at], bytes.get(at + 1).copied().unwrap_or(0));
            self.0[slot / 64] >> (slot % 64) & 1 == 1
        };
        !chunk.is_ascii() || (0..bytes.len()).any(|at| may_start(at) && is_set(at))
    }
}

/// About `bytes` of a line, or all of a shorter one, around `focus`. It ends at spaces if some are near.
pub(super) fn window(line: &str, focus: Range<usize>, bytes: usize) -> Range<usize> {
    if line.len() <= bytes {
        return 0..line.len();
    }
    let lead = bytes.saturating_sub(focus.len()) / if focus.is_empty() { 4 } else { 2 };
    let start = line.floor_char_boundary(focus.start.saturating_sub(lead).min(line.len() - bytes));
    let end = line.floor_char_boundary(start + bytes);
    let reach = (lead / 2).min(20);
    let spaces = |range: Range<usize>| range.filter(|&at| line.as_bytes()[at] == b' ');
    let first = spaces(start..start + reach).next().filter(|_| start > 0).map_or(start, |space| space + 1);
    let last = spaces(end.saturating_sub(reach).max(first)..end).next_back().filter(|_| end < line.len());
    first..last.unwrap_or(end)
}

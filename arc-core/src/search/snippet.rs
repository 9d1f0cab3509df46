//! The lines of a section that show why it matched.

use std::collections::HashMap;
use std::ops::Range;

use super::analyzer::STOP_MARK;
use super::{Query, Ranked, words};
use crate::text;

const MAX_LINES: usize = 3;
/// Less than this of a line says nothing.
const MIN_WINDOW_BYTES: usize = 80;

/// A place where one of the query's terms stands.
#[derive(Debug, Clone, Copy)]
struct Occurrence {
    line: usize,
    offset: usize,
    term: usize,
}

impl Query {
    /// Numbered lines of the hit, about `bytes` long in all: those with most of the query in them,
    /// and then, if there is room, what follows.
    pub(crate) fn snippet(&mut self, hit: &Ranked, bytes: usize) -> String {
        let lines: Vec<_> = text::lines(hit.document.text_of(&hit.section)).collect();
        let mut occurrences = self.occurrences(&lines);
        let mut chosen: Vec<(usize, usize)> = Vec::new();
        let size = |chosen: &[(usize, usize)]| {
            chosen.iter().map(|&(line, _)| lines[line].len().min(bytes / 2)).sum::<usize>()
        };
        let everywhere = occurrences.clone();
        while chosen.len() < MAX_LINES && size(&chosen) < bytes {
            let Some(best) = self.densest(&occurrences, bytes / 2) else { break };
            chosen.push((best[0].line, best[0].offset));
            let best = best.to_vec();
            occurrences.retain(|other| {
                best.iter().all(|shown| shown.term != other.term && shown.line != other.line)
            });
        }
        // A heading, or a line of wrapped prose, says little by itself.
        let after = chosen.first().map_or(0, |&(line, _)| line + 1);
        for line in (after..lines.len()).filter(|&line| lines[line].contains(char::is_alphanumeric)) {
            if chosen.len() == MAX_LINES || size(&chosen) >= bytes / 2 {
                break;
            } else if chosen.iter().all(|&(other, _)| other != line) {
                chosen.push((
                    line,
                    everywhere.iter().find(|found| found.line == line).map_or(0, |found| found.offset),
                ));
            }
        }
        if chosen.is_empty() {
            chosen.push((0, 0));
        }

        chosen.sort_unstable();
        let is_long =
            |&&(line, _): &&(usize, usize)| lines.get(line).is_some_and(|line| line.len() > MIN_WINDOW_BYTES);
        let width = (bytes / chosen.iter().filter(is_long).count().max(1)).max(bytes * 2 / 3);
        let shown = |&(line, offset): &(usize, usize)| {
            let whole = lines.get(line).copied().unwrap_or_default().trim_end();
            let part = window(whole, offset..offset, width);
            let (before, after) =
                (if part.start > 0 { "…" } else { "" }, if part.end < whole.len() { "…" } else { "" });
            format!("{}: {before}{}{after}", hit.section.start_line as usize + line, whole[part].trim())
        };
        chosen.iter().map(shown).collect::<Vec<_>>().join("\n")
    }

    fn occurrences(&mut self, lines: &[&str]) -> Vec<Occurrence> {
        let Self { analyzer, terms, .. } = self;
        let sieve = Sieve::new(terms.iter().map(|term| term.text.as_str()));
        let (mut found, mut seen) =
            (Vec::new(), HashMap::<_, Vec<_>, foldhash::fast::RandomState>::default());
        for (line, text) in lines.iter().enumerate() {
            words::chunks(text, |offset, chunk| {
                if !sieve.passes(chunk) {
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
struct Sieve([u64; 64]);

impl Sieve {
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
pub(crate) fn window(line: &str, focus: Range<usize>, bytes: usize) -> Range<usize> {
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

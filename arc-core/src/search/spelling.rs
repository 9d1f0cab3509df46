//! What a caller may have meant: the nearest words in the index, and the nearest paths.

use std::collections::BTreeSet;

use super::analyzer::{Analyzer, STOP_MARK};
use super::query::Unknown;
use super::{Index, Query, words};
use crate::text;

const MAX_UNKNOWN_WORDS: usize = 5;
const MAX_SUGGESTIONS: usize = 3;
/// How many near stems are looked up in the text, to learn how they are written.
const MAX_STEMS: usize = 12;

impl Index {
    /// The query's words that no section has, each with the nearest spellings that some section has.
    /// Looking for those reads the whole dictionary, so it is done only if asked to `suggest`.
    pub(crate) fn unknown_words(&self, query: &mut Query, suggest: bool) -> Vec<(String, Vec<String>)> {
        let Query { unknown, analyzer, .. } = query;
        let mut nearest = |word| if suggest { self.nearest_words(word, analyzer) } else { Vec::new() };
        unknown.iter().take(MAX_UNKNOWN_WORDS).map(|word| (word.written.clone(), nearest(word))).collect()
    }

    fn nearest_words(&self, unknown: &Unknown, analyzer: &mut Analyzer) -> Vec<String> {
        let plain = |word: &str| words::unaccented(&words::clean(word).to_lowercase()).into_owned();
        let typed = Near::new(&plain(&unknown.written));
        let (stem, reach) = (Near::new(&unknown.term), if typed.length > 4 { 2 } else { 1 });
        // A slip in its ending keeps a word from being stemmed, so a stem may be near its start.
        let starts: Vec<_> =
            (typed.text.char_indices().skip(4)).map(|(at, _)| Near::new(&typed.text[..at])).collect();
        let distance = |term: &str| {
            let sketch = Sketch::of(term);
            let start =
                starts.get(sketch.length.wrapping_sub(4)).filter(|_| sketch.length + 7 >= typed.length);
            let by_start =
                start.and_then(|start| start.distance(term, sketch, 1)).map(|distance| distance + 1);
            [typed.distance(term, sketch, reach), stem.distance(term, sketch, reach), by_start]
                .into_iter()
                .flatten()
                .min()
        };
        let terms =
            self.blocks().flat_map(|(_, block)| block.terms()).filter(|term| !term.starts_with(STOP_MARK));
        let near: BTreeSet<_> = terms.filter_map(|term| Some((distance(term)?, term))).collect();
        let mut near: Vec<_> = (near.into_iter())
            .map(|(distance, term)| (distance, std::cmp::Reverse(self.frequency(term)), term))
            .filter(|(_, frequency, _)| frequency.0 > 0)
            .collect();
        near.sort_unstable();

        let mut spellings = Vec::new();
        for (by_stem, frequency, term) in near.into_iter().take(MAX_STEMS) {
            let forms = self.forms(term, analyzer).into_iter();
            let nearest = forms.map(|form| (strsim::osa_distance(&typed.text, &plain(&form)), form)).min();
            let is_near = |(distance, _): &(usize, String)| {
                *distance <= reach || (by_stem <= 1 && *distance <= typed.length / 2)
            };
            spellings.extend(nearest.filter(is_near).map(|(distance, form)| (distance, frequency, form)));
        }
        spellings.sort_unstable();
        let nearest = spellings.first().map_or(0, |(distance, ..)| *distance);
        spellings.retain(|(distance, ..)| *distance <= nearest + 1);
        let mut seen = BTreeSet::new();
        spellings
            .into_iter()
            .map(|(.., form)| form)
            .filter(|form| seen.insert(plain(form)))
            .take(MAX_SUGGESTIONS)
            .collect()
    }

    /// How a term is written in the first few sections that have it. The index holds only stems.
    fn forms(&self, term: &str, analyzer: &mut Analyzer) -> BTreeSet<String> {
        let mut sections: Vec<_> = (self.blocks())
            .flat_map(|(segment, block)| {
                block
                    .postings(term)
                    .sections
                    .iter()
                    .filter_map(move |&index| segment.section(block, index.into()))
            })
            .collect();
        let kept = sections.len().min(4);
        if kept < sections.len() {
            sections.select_nth_unstable_by_key(kept, |(document, number)| (&document.path, *number));
        }
        let mut candidates = BTreeSet::new();
        for &(document, number) in &sections[..kept] {
            for text in [document.text_of(&document.outline().sections[number]), document.path.as_str()] {
                words::chunks(text, |_, chunk| _ = candidates.insert(chunk));
            }
        }
        let mut has_term = |text: &str| {
            let mut has = false;
            analyzer.terms(text, &mut |other, _| has |= other == term);
            has
        };
        let mut forms = BTreeSet::new();
        for chunk in candidates.into_iter().map(words::clean) {
            if has_term(&chunk) {
                let atoms = words::atoms(&chunk).map(|atom| &chunk[atom]);
                let parts = atoms.flat_map(|atom| words::humps(atom).into_iter().chain([atom]));
                let form = parts.chain([term]).find(|part| chunk.contains(part) && has_term(part));
                forms.insert(text::inline(form.unwrap_or(chunk.trim_end_matches(['.', '-', '_'])), 80));
            }
        }
        forms
    }
}

/// The paths most like `given`: the same name elsewhere, or a few slips away.
pub(crate) fn nearest_paths<'a>(given: &str, paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const MAX_COMPARED_BYTES: usize = 256;
    fn name(path: &str) -> &str {
        let name = path.rsplit('/').next().unwrap_or(path);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
    let fold = |path: &str| {
        text::nfc(&path[path.ceil_char_boundary(path.len().saturating_sub(MAX_COMPARED_BYTES))..])
            .to_lowercase()
    };
    let given = fold(given);
    let wanted = Near::new(name(&given));
    let likeness = |path: &'a str| {
        let folded = fold(path);
        let name = name(&folded);
        let is_part = wanted.length >= 4 && name.contains(&wanted.text);
        let slips = wanted
            .distance(name, Sketch::of(name), (wanted.length / 3).clamp(1, 4))
            .or(is_part.then_some(5))?;
        Some((slips, folded, path))
    };
    let mut near: Vec<_> = paths.filter_map(likeness).collect();
    near.sort_unstable();
    let by_whole_path = |(slips, folded, path): (usize, String, &'a str)| {
        (slips + strsim::osa_distance(&given, &folded), path)
    };
    let mut near: Vec<_> = near.into_iter().take(2000).map(by_whole_path).collect();
    near.sort_unstable();
    near.into_iter().take(MAX_SUGGESTIONS).map(|(_, path)| path).collect()
}

/// A text to measure many others against.
struct Near {
    text: String,
    length: usize,
    letters: u64,
}

/// A text's length and, roughly, its set of letters: enough to rule out most as too far.
#[derive(Clone, Copy)]
struct Sketch {
    length: usize,
    letters: u64,
}

impl Sketch {
    fn of(text: &str) -> Self {
        let add = |sketch: Self, c: char| Self {
            length: sketch.length + 1,
            letters: sketch.letters | 1 << (c as u32 % 64),
        };
        text.chars().fold(Self { length: 0, letters: 0 }, add)
    }
}

impl Near {
    fn new(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(256)];
        let Sketch { length, letters } = Sketch::of(text);
        Self { text: text.to_owned(), length, letters }
    }

    /// The number of slips between the two, if it is at most `reach` and leaves something in common.
    fn distance(&self, other: &str, sketch: Sketch, reach: usize) -> Option<usize> {
        let lacking =
            (self.letters & !sketch.letters).count_ones().max((sketch.letters & !self.letters).count_ones());
        (self.length.abs_diff(sketch.length) <= reach && lacking as usize <= reach)
            .then(|| strsim::osa_distance(&self.text, other))
            .filter(|&distance| distance <= reach && distance < self.length.max(sketch.length))
    }
}

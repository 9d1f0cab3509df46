//! What a caller may have meant: the nearest words in the index, and the nearest paths.

use std::collections::BTreeSet;

use super::analyzer::{Analyzer, STOP_MARK};
use super::query::Unknown;
use super::segments::Segments;
use super::words;
use crate::text;

const MAX_SUGGESTIONS: usize = 3;
/// How many near stems are looked up in the text, to learn how they are written.
const MAX_STEMS: usize = 12;

/// The nearest spellings that some section has.
pub(super) fn nearest_words(index: &Segments, unknown: &Unknown, analyzer: &mut Analyzer) -> Vec<String> {
    let plain = |word: &str| words::unaccented(&words::clean(word).to_lowercase()).into_owned();
    let typed = Near::new(&plain(&unknown.written));
    let (stem, reach) = (Near::new(&unknown.term), if typed.length > 4 { 2 } else { 1 });
    // A slip in its ending keeps a word from being stemmed, so a stem may be near its start.
    let starts: Vec<_> =
        (typed.text.char_indices().skip(4)).map(|(at, _)| Near::new(&typed.text[..at])).collect();
    let distance = |term: &str| {
        let signature = Signature::of(term);
        let start =
            starts.get(signature.length.wrapping_sub(4)).filter(|_| signature.length + 7 >= typed.length);
        let by_start =
            start.and_then(|start| start.distance(term, signature, 1)).map(|distance| distance + 1);
        [typed.distance(term, signature, reach), stem.distance(term, signature, reach), by_start]
            .into_iter()
            .flatten()
            .min()
    };
    let terms =
        index.blocks().flat_map(|(_, block)| block.terms()).filter(|term| !term.starts_with(STOP_MARK));
    let near: BTreeSet<_> = terms.filter_map(|term| Some((distance(term)?, term))).collect();
    let mut near: Vec<_> = (near.into_iter())
        .map(|(distance, term)| (distance, std::cmp::Reverse(index.frequency(term)), term))
        .filter(|(_, frequency, _)| frequency.0 > 0)
        .collect();
    near.sort_unstable();

    let mut spellings = Vec::new();
    for (by_stem, frequency, term) in near.into_iter().take(MAX_STEMS) {
        let written = forms(index, term, analyzer).into_iter();
        let nearest = written.map(|form| (strsim::osa_distance(&typed.text, &plain(&form)), form)).min();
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
fn forms(index: &Segments, term: &str, analyzer: &mut Analyzer) -> BTreeSet<String> {
    let mut sections = Vec::new();
    for (segment, block) in index.blocks() {
        for &row in block.postings(term).sections {
            let part = block.part_of(row);
            let number = (part.first_section + u32::from(row) - part.rows.start) as usize;
            sections.extend(segment.document(part).map(|document| (document, number)));
        }
    }
    let kept = sections.len().min(4);
    if kept < sections.len() {
        sections.select_nth_unstable_by_key(kept, |&(document, number)| (document.path(), number));
    }
    let mut candidates = BTreeSet::new();
    for &(document, number) in &sections[..kept] {
        for text in [
            document.text_of(&document.sections()[number]),
            document.path(),
            document.title().unwrap_or_default(),
        ] {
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

/// Up to three paths most like `given`, best first: the same name elsewhere, or a few slips away.
pub fn nearest_paths<'a>(given: &str, paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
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
            .distance(name, Signature::of(name), (wanted.length / 3).clamp(1, 4))
            .or(is_part.then_some(5))?;
        Some((slips, folded, path))
    };
    let mut near: Vec<_> = paths.into_iter().filter_map(likeness).collect();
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
struct Signature {
    length: usize,
    letters: u64,
}

impl Signature {
    fn of(text: &str) -> Self {
        let add = |signature: Self, c: char| Self {
            length: signature.length + 1,
            letters: signature.letters | 1 << (c as u32 % 64),
        };
        text.chars().fold(Self { length: 0, letters: 0 }, add)
    }
}

impl Near {
    fn new(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(256)];
        let Signature { length, letters } = Signature::of(text);
        Self { text: text.to_owned(), length, letters }
    }

    /// The number of slips between the two, if it is at most `reach` and leaves something in common.
    fn distance(&self, other: &str, signature: Signature, reach: usize) -> Option<usize> {
        let lacking = (self.letters & !signature.letters)
            .count_ones()
            .max((signature.letters & !self.letters).count_ones());
        (self.length.abs_diff(signature.length) <= reach && lacking as usize <= reach)
            .then(|| strsim::osa_distance(&self.text, other))
            .filter(|&distance| distance <= reach && distance < self.length.max(signature.length))
    }
}

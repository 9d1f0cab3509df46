//! What a query asks for, and what each of its terms is worth in an index.

use std::collections::HashMap;

use super::analyzer::{Analyzer, Role};
use super::literal::Literal;
use super::score::{K1, Term};
use super::segments::Segments;
use super::words::{self, is_paired};

/// What the parts of an identifier weigh when the whole of it can be found.
const PART_WEIGHT: f32 = 0.2;
/// What a hyphenated word weighs beside its parts, among other words.
const HYPHENATED_WEIGHT: f32 = 0.25;
/// A query of more words than this is prose, in which nothing is looked for letter by letter.
const MAX_LOOKUP_WORDS: usize = 4;
const MAX_PHRASES: usize = 4;
/// What the bonus of several phrases is multiplied by if one line has them all.
const ON_ONE_LINE: f32 = 1.1;

pub(super) struct Query {
    pub analyzer: Analyzer,
    /// Those that some section has, in the order of the query.
    pub terms: Vec<Term>,
    /// What the index holds only in pieces, such as `"two words"`, `fs::read` or 東京都, with the bonus for a
    /// section that has it whole.
    pub phrases: Vec<(Literal, f32)>,
    /// The chunks that no section has as they are.
    pub unknown: Vec<Unknown>,
}

#[derive(Debug)]
pub(super) struct Unknown {
    pub written: String,
    pub term: String,
}

/// A chunk of the query, with the terms that count.
struct Chunk<'a> {
    offset: usize,
    written: &'a str,
    terms: Vec<(String, Role)>,
}

impl Query {
    pub(super) fn new(text: &str, index: &Segments) -> Self {
        let mut analyzer = Analyzer::new(index.language);
        let chunks = read(text, &mut analyzer);
        let mut query = Self { analyzer, terms: Vec::new(), phrases: Vec::new(), unknown: Vec::new() };
        let (sections, mut known) = (index.section_count as f32, HashMap::new());
        let mut rarity = |term: &str| {
            *known.entry(term.to_owned()).or_insert_with(|| match index.frequency(term) as f32 {
                0.0 => 0.0,
                frequency => (1.0 + (sections - frequency + 0.5) / (frequency + 0.5)).ln(),
            })
        };
        let ceilings: Vec<_> =
            chunks.iter().map(|chunk| query.add(chunk, chunks.len() == 1, &mut rarity)).collect();
        for phrase in phrases(text, &chunks).take(MAX_PHRASES) {
            let inside = chunks.iter().zip(&ceilings).filter(|(chunk, _)| is_part_of(chunk, phrase));
            query.phrases.push((Literal::new(phrase, true, false), inside.map(|(_, ceiling)| ceiling).sum()));
        }
        query
    }

    /// What a section gains by the phrases that it has whole.
    pub(super) fn bonus(&self, section: &str, scratch: &mut String) -> f32 {
        let found = self.phrases.iter().filter(|(phrase, _)| phrase.is_in(section, scratch));
        let (count, bonus) = found.fold((0, 0.0), |(count, sum), (_, bonus)| (count + 1, sum + bonus));
        let has_all = |line: &str| self.phrases.iter().all(|(phrase, _)| phrase.is_in(line, scratch));
        if count > 1 && count == self.phrases.len() && section.lines().any(has_all) {
            self.greatest_bonus()
        } else {
            bonus
        }
    }

    pub(super) fn greatest_bonus(&self) -> f32 {
        let sum: f32 = self.phrases.iter().map(|(_, bonus)| bonus).sum();
        if self.phrases.len() > 1 { sum * ON_ONE_LINE } else { sum }
    }

    /// Adds a chunk's terms, and returns the most that a section could score with them.
    fn add(&mut self, chunk: &Chunk, is_alone: bool, rarity: &mut impl FnMut(&str) -> f32) -> f32 {
        let terms: Vec<_> = chunk.terms.iter().map(|(text, role)| (text, *role, rarity(text))).collect();
        let is_whole = |role: Role| role == Role::Identifier || (role == Role::Hyphenated && is_alone);
        let has_whole = terms.iter().any(|&(_, role, rarity)| is_whole(role) && rarity > 0.0);
        let weight = |role: Role| match role {
            _ if is_whole(role) => 1.0,
            _ if has_whole => PART_WEIGHT,
            Role::Hyphenated => HYPHENATED_WEIGHT,
            _ => 1.0,
        };
        // Longer compounds come later, so that each stands above all that it is made of.
        let mut order: Vec<_> = terms.iter().filter(|(_, _, rarity)| *rarity > 0.0).collect();
        order.sort_by_key(|(text, role, _)| is_whole(*role).then_some(text.len()));
        let (mut saturated, mut floors) = (0.0, 0.0);
        for &(text, role, rarity) in order {
            let (weight, floor) = (rarity * weight(role), if is_whole(role) { saturated } else { 0.0 });
            (saturated, floors) = (saturated + weight * (K1 + 1.0), floors + floor);
            match self.terms.iter_mut().find(|term| term.text == *text) {
                Some(term) => (term.weight, term.floor) = (term.weight + weight, term.floor + floor),
                None => self.terms.push(Term { text: text.clone(), weight, floor }),
            }
        }

        let longest = terms.iter().filter(|(_, role, _)| is_whole(*role)).max_by_key(|(text, ..)| text.len());
        let absent =
            longest.or(terms.first().filter(|_| saturated == 0.0)).filter(|(.., rarity)| *rarity == 0.0);
        let written = chunk.written.trim_end_matches(['.', '-', '_', '\\']);
        if let Some((term, ..)) = absent.filter(|_| self.unknown.iter().all(|other| other.written != written))
        {
            self.unknown.push(Unknown { written: written.to_owned(), term: term.to_string() });
        }
        saturated + floors
    }
}

/// The parts of the query that are meant letter for letter, and that the index has only in pieces.
fn phrases<'a>(text: &'a str, chunks: &[Chunk]) -> impl Iterator<Item = &'a str> {
    let quoted = text.split(['"', '“', '”']).skip(1).step_by(2);
    let has_only_stop_words =
        chunks.iter().flat_map(|chunk| &chunk.terms).all(|(_, role)| *role == Role::Stop);
    let is_lookup = text.split_whitespace().count() <= MAX_LOOKUP_WORDS;
    let words = text.split_whitespace().filter(move |word| is_lookup && !word.contains(['\'', '’', '"']));
    let is_in_pieces = |phrase: &&str| {
        chunks.iter().filter(|chunk| is_part_of(chunk, phrase)).count() > 1
            || phrase.chars().filter(|&c| is_paired(c)).count() > 1
    };
    (quoted.chain(has_only_stop_words.then_some(text)).chain(words))
        .map(|phrase| phrase.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(is_in_pieces)
}

/// Both are slices of the query.
fn is_part_of(chunk: &Chunk, phrase: &str) -> bool {
    phrase.as_bytes().as_ptr_range().contains(&chunk.written.as_ptr())
}

/// A stop word counts if the query has nothing else (`The Who`), or if its capitals show that it is
/// a name (`IT`, `ask Will`).
fn read<'a>(text: &'a str, analyzer: &mut Analyzer) -> Vec<Chunk<'a>> {
    let mut chunks = Vec::new();
    words::chunks(text, |offset, written| {
        let mut terms = Vec::new();
        analyzer.terms(written, &mut |term, role| terms.push((term.to_owned(), role)));
        chunks.push(Chunk { offset, written, terms });
    });
    let is_shouted = chunks.len() > 3 && !text.chars().any(char::is_lowercase);
    let is_stop = |role: Role| role == Role::Stop || (role == Role::Capitals && is_shouted);
    if chunks.iter().flat_map(|chunk| &chunk.terms).all(|(_, role)| is_stop(*role)) {
        return chunks;
    }
    for Chunk { offset, written, terms } in &mut chunks {
        let before = text[..*offset].trim_end();
        let starts_sentence = before.is_empty() || before.ends_with(['.', '?', '!', ':']);
        let is_name = terms.len() == 1 && written.starts_with(char::is_uppercase) && *written != "I";
        if starts_sentence || is_shouted || !is_name {
            terms.retain(|(_, role)| !is_stop(*role));
        }
    }
    chunks
}

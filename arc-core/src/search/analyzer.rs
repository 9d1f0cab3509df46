//! The terms of a chunk. Documents and queries go through the same rules.

use std::borrow::Cow;
use std::ops::Range;

use bm25::{DefaultTokenizer, Tokenizer};

use super::interner::Interner;
use super::words::{self, is_paired, unaccented};
use crate::policy::Language;

/// Longer words are cut, and longer compounds are known only by their parts.
const MAX_TERM_BYTES: usize = 128;
/// Real text has far fewer distinct words. Past this the stems are forgotten, to bound their memory.
const MAX_MEMOIZED_WORDS: usize = 400_000;
/// Keeps the stop word "will" apart from the stem of "wills".
pub(super) const STOP_MARK: char = '~';

/// Why a chunk has a term, which decides what the term weighs in a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A stem, a number, or a letter of a script without spaces. Only these add to a section's length.
    Word,
    /// A pair of such letters, or another stem of an accented word.
    Extra,
    Stop,
    /// A stop word in capitals, such as `IT`.
    Capitals,
    /// Parts that name one thing: `TICKET-0412`, `load_user`, `loadUser`, `2.4.1`, `C++`.
    Identifier,
    /// Words that may as well be written apart: `boundary-layer`, `e.g.`.
    Hyphenated,
}

pub(super) struct Analyzer {
    /// It drops stop words. Its own normalisation is off, since that transliterates.
    stemmer: DefaultTokenizer,
    /// Stemming is slow, so each distinct word is stemmed once: word `n` has the stem `stem_of[n]`.
    words: Interner,
    stem_of: Vec<Option<u32>>,
    stems: Interner,
}

type Emit<'a> = dyn FnMut(&str, Role) + 'a;

impl Analyzer {
    pub(super) fn new(language: Language) -> Self {
        let stemmer =
            DefaultTokenizer::builder().language_mode(stemmer_for(language)).normalization(false).build();
        Self { stemmer, words: Interner::default(), stem_of: Vec::new(), stems: Interner::default() }
    }

    pub(super) fn terms(&mut self, chunk: &str, emit: &mut Emit) {
        if self.words.len() > MAX_MEMOIZED_WORDS {
            (self.words, self.stem_of, self.stems) = Default::default();
        }
        let chunk = words::clean(chunk);
        let mut joined = Vec::new();
        for mut atom in words::atoms(&chunk) {
            if chunk[atom.clone()].starts_with(is_paired) {
                compounds(&chunk, &std::mem::take(&mut joined), emit);
                letters_and_pairs(&chunk[atom], emit);
                continue;
            }
            atom.start += usize::from(is_version_prefix(&chunk[atom.start..]));
            let word = &chunk[atom.clone()];
            let signs = signs(&chunk[atom.end..]);
            if signs > 0 && word.len() < MAX_TERM_BYTES {
                emit(&chunk[atom.start..atom.end + signs].to_lowercase(), Role::Identifier);
            }
            // `C` is no part of `C++`, but `Notepad` is one of `Notepad++`.
            if signs == 0 || word.len() > 1 {
                self.atom(&word[..word.floor_char_boundary(MAX_TERM_BYTES)], emit);
            }
            joined.push(atom);
        }
        compounds(&chunk, &joined, emit);
    }

    fn atom(&mut self, atom: &str, emit: &mut Emit) {
        let humps = words::humps(atom);
        self.word(atom, if humps.is_empty() { Role::Word } else { Role::Identifier }, emit);
        humps.into_iter().for_each(|hump| self.word(hump, Role::Word, emit));
    }

    fn word(&mut self, word: &str, role: Role, emit: &mut Emit) {
        let lower = lowercase(word);
        let plain = unaccented(&lower);
        if lower.bytes().any(|byte| byte.is_ascii_digit()) {
            return emit(&plain, role);
        }
        let Some(stem) = self.stem(&lower) else {
            if word.chars().count() > 1 && word.chars().all(char::is_uppercase) {
                emit(word, Role::Capitals);
            }
            return emit(&format!("{STOP_MARK}{plain}"), Role::Stop);
        };
        emit(self.stems.get(stem), role);
        // Stemmers go by accents, and a query may have been typed without them.
        if plain != lower {
            match self.stem(&plain) {
                Some(other) if other == stem => {}
                Some(other) => emit(self.stems.get(other), Role::Extra),
                None => emit(&format!("{STOP_MARK}{plain}"), Role::Stop),
            }
        }
    }

    /// `None` for a stop word.
    fn stem(&mut self, word: &str) -> Option<u32> {
        let id = self.words.intern(word) as usize;
        if id == self.stem_of.len() {
            let stem = unaccented(&self.stemmer.tokenize(word).concat()).into_owned();
            self.stem_of.push((!stem.is_empty()).then(|| self.stems.intern(&stem)));
        }
        self.stem_of[id]
    }
}

fn lowercase(word: &str) -> Cow<'_, str> {
    let is_lower = word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { word.into() } else { word.to_lowercase().into() }
}

fn letters_and_pairs(run: &str, emit: &mut Emit) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        emit(&run[at..at + c.len_utf8()], Role::Word);
        if let Some(before) = previous.replace(at) {
            emit(&run[before..at + c.len_utf8()], Role::Extra);
        }
    }
}

/// Whether the text starts as `v2.4` does.
fn is_version_prefix(text: &str) -> bool {
    let Some(number) = text.strip_prefix(['v', 'V']) else { return false };
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < number.len() && matches!(rest.as_bytes(), [b'.', b'0'..=b'9', ..])
}

/// How many bytes after an atom belong to its name, as in `C++` and `C#` but not `page#anchor`.
fn signs(after: &str) -> usize {
    match after.as_bytes() {
        [b'+', b'+', ..] => 2,
        [b'#', next, ..] if next.is_ascii_alphabetic() => 0,
        [b'#', ..] => 1,
        _ => 0,
    }
}

/// Emits joined atoms as a whole, and those stretches of them that people look for by themselves:
/// `load_user` in `api.load_user`, the date in `2026-03-09T10`, the ticket in `TICKET-0412-login`.
fn compounds(chunk: &str, atoms: &[Range<usize>], emit: &mut Emit) {
    let [first, .., last] = atoms else { return };
    let digits = |atom: &Range<usize>| chunk[atom.clone()].bytes().take_while(u8::is_ascii_digit).count();
    let is_number = |atom: &Range<usize>| digits(atom) == atom.len();
    let gap = |a: &Range<usize>, b: &Range<usize>| &chunk[a.end..b.start];

    let mut spans = Vec::new();
    spans.push((first.start, last.end));
    let mut add_runs = |joins: &dyn Fn(&Range<usize>, &Range<usize>) -> bool, only_digits: bool| {
        for run in atoms.chunk_by(|a, b| joins(a, b)) {
            if let [first, .., last] = run {
                spans.push((first.start, if only_digits { last.start + digits(last) } else { last.end }));
            }
        }
    };
    add_runs(&|a, b| matches!(gap(a, b), "_" | "__"), false);
    add_runs(&|a, b| gap(a, b) == "-", false);
    let ends_number =
        |b: &Range<usize>| is_number(b) || (digits(b) == 2 && chunk[b.start + 2..].starts_with('T'));
    for joiner in ["-", "."] {
        add_runs(&|a, b| gap(a, b) == joiner && is_number(a) && ends_number(b), true);
    }
    for (a, b) in atoms.iter().zip(&atoms[1..]) {
        if gap(a, b) == "-" && digits(a) == 0 && is_number(b) {
            spans.push((a.start, b.end));
        }
    }

    spans.sort_unstable();
    spans.dedup();
    for compound in
        spans.into_iter().map(|(start, end)| &chunk[start..end]).filter(|c| c.len() <= MAX_TERM_BYTES)
    {
        let is_prose = compound.chars().all(|c| c == '-' || c.is_alphabetic())
            || compound
                .split('.')
                .all(|part| part.len() == 1 && part.bytes().all(|b| b.is_ascii_alphabetic()));
        emit(&unaccented(&lowercase(compound)), if is_prose { Role::Hyphenated } else { Role::Identifier });
    }
}

fn stemmer_for(language: Language) -> bm25::Language {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match language {
                $(Language::$name => bm25::Language::$name,)*
            }
        };
    }
    same_name!(Arabic Danish Dutch English French German Greek Hungarian Italian Norwegian Portuguese
        Romanian Russian Spanish Swedish Tamil Turkish)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let (mut analyzer, mut terms) = (Analyzer::new(Language::English), Vec::new());
        words::chunks(text, |_, chunk| analyzer.terms(chunk, &mut |term, _| terms.push(term.to_owned())));
        terms.join(" ")
    }

    #[test]
    fn a_chunk_gives_its_parts_and_its_wholes() {
        for (text, expected) in [
            ("_Launched_, it's IT.", "launch ~it ~s IT ~it"),
            ("TICKET-0412-login", "ticket 0412 login ticket-0412 ticket-0412-login"),
            (r"api.load\_user", "api load user api.load_user load_user"),
            ("parseHTTPHeader URLs", "parsehttphead pars http header url"),
            ("v2.4.1", "2 4 1 2.4.1"),
            ("2026-03-09T10:30", "2026 03 09t10 2026-03-09 2026-03-09t10 30"),
            ("C/C++, C# and F#.", "c c++ c# ~and f#"),
            ("re\u{301}sume\u{301} ﬁle", "resume resum file"),
            ("ガスをＡＰＩで", "ガ ス ガス を スを api で"),
        ] {
            assert_eq!(terms(text), expected, "{text}");
        }
    }
}

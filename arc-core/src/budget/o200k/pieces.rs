//! Splits text into the pieces that o200k encodes one by one: words, numbers, punctuation and space.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Upper,
    Lower,
    /// A letter of a script without case. It stands for either.
    Caseless,
    /// A combining mark, which is both part of a word and punctuation.
    Mark,
    Number,
    Newline,
    Space,
    Symbol,
}

use Class::*;

fn class(c: char) -> Class {
    match c {
        'a'..='z' => Lower,
        'A'..='Z' => Upper,
        '0'..='9' => Number,
        '\r' | '\n' => Newline,
        _ if c.is_whitespace() => Space,
        _ if c.is_ascii() => Symbol,
        _ => match get_general_category(c) {
            Category::UppercaseLetter | Category::TitlecaseLetter => Upper,
            Category::LowercaseLetter => Lower,
            Category::ModifierLetter | Category::OtherLetter => Caseless,
            Category::NonspacingMark | Category::SpacingMark | Category::EnclosingMark => Mark,
            Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Number,
            _ => Symbol,
        },
    }
}

pub(super) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = word(text, first).or_else(|| number(text)).or_else(|| symbols(text));
        let piece;
        (piece, text) = text.split_at(length.unwrap_or_else(|| space(text)));
        Some(piece)
    })
}

/// The bytes at the start of `text` whose characters are of these classes.
fn run(text: &str, classes: &[Class]) -> usize {
    text.find(|c| !classes.contains(&class(c))).unwrap_or(text.len())
}

/// A word, with the space or the symbol before it, and with an English contraction after it.
fn word(text: &str, first: char) -> Option<usize> {
    let lead = matches!(class(first), Space | Symbol | Mark).then_some(first.len_utf8());
    let shapes: [fn(&str) -> Option<usize>; 2] = [ending_in_lower_case, all_capitals];
    let end = shapes.into_iter().find_map(|shape| {
        lead.into_iter().chain([0]).find_map(|start| shape(&text[start..]).map(|length| start + length))
    })?;
    Some(end + contraction(&text[end..]))
}

fn ending_in_lower_case(text: &str) -> Option<usize> {
    let capitals = run(text, &[Upper, Caseless, Mark]);
    match run(&text[capitals..], &[Lower, Caseless, Mark]) {
        0 => {
            Some(text[..capitals].trim_end_matches(|c| class(c) == Upper).len()).filter(|&length| length > 0)
        }
        lower => Some(capitals + lower),
    }
}

fn all_capitals(text: &str) -> Option<usize> {
    Some(run(text, &[Upper, Caseless, Mark])).filter(|&length| length > 0)
}

fn contraction(text: &str) -> usize {
    let Some(rest) = text.strip_prefix('\'') else { return 0 };
    let follows =
        |ending: &&str| rest.get(..ending.len()).is_some_and(|start| start.eq_ignore_ascii_case(ending));
    ["s", "t", "re", "ve", "m", "ll", "d", "ſ"].into_iter().find(follows).map_or(0, |ending| 1 + ending.len())
}

fn number(text: &str) -> Option<usize> {
    text.chars().take(3).take_while(|&c| class(c) == Number).map(char::len_utf8).reduce(|a, b| a + b)
}

/// Symbols, with one space before them, and with the newlines and slashes after them.
fn symbols(text: &str) -> Option<usize> {
    let start = usize::from(text.starts_with(' '));
    let end = start + run(&text[start..], &[Symbol, Mark]);
    (end > start).then(|| text.len() - text[end..].trim_start_matches(['\r', '\n', '/']).len())
}

/// White space up to its last newline. Without one, its last character is left to lead the next piece.
fn space(text: &str) -> usize {
    let blank = &text[..run(text, &[Space, Newline])];
    match (blank.rfind(['\r', '\n']), blank.char_indices().next_back()) {
        (Some(newline), _) => newline + 1,
        (None, Some((last, _))) if last > 0 && blank.len() < text.len() => last,
        (None, _) => blank.len(),
    }
}

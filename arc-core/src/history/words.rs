//! A text as a sequence of words, so that two versions can be compared whatever their layout.

use std::hash::BuildHasher;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::text;

/// Inline HTML that only styles text. Any other tag may be a component or a type's parameter, and counts as words.
const STYLE_TAGS: [&str; 9] = ["b", "br", "code", "em", "i", "kbd", "strong", "tt", "u"];
/// The parser's tree can be fifty times the size of its text.
const MAX_PARSED_BYTES: usize = 2 << 20;
/// The parser's time grows with the square of the lines in a link's title, which only a blank line is sure to end.
const MAX_UNBROKEN_LINES: usize = 10_000;
/// Its words can be twenty-four times the size of a text. A longer one has none, and is compared by lines alone.
pub(super) const MAX_SPLIT_BYTES: usize = 4 << 20;

#[derive(Debug, Clone)]
pub(super) struct Word {
    /// Where it is in the text.
    pub bytes: Range<usize>,
    pub hash: u64,
    /// For the first word of a link, a hash of where that leads.
    pub link: Option<u64>,
    pub ends_sentence: bool,
}

impl Word {
    fn new(word: &str, bytes: Range<usize>) -> Self {
        let ends_sentence = word.ends_with(['.', '!', '?', ':', '。']);
        Self { bytes, hash: hash(word), link: None, ends_sentence }
    }
}

fn hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(if text.is_ascii() {
        text.into()
    } else {
        text::nfc(text)
    })
}

/// What stands between spaces, markup and all. Wrapping a text anew changes none of these.
pub(super) fn between_spaces(text: &str) -> Vec<Word> {
    if text.len() > MAX_SPLIT_BYTES {
        return Vec::new();
    }
    let (mut words, mut start, mut was_quoted) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        // Each further line of a quotation repeats its marks, so wrapping moves them among the words.
        let marks = line.len() - line.trim_start_matches(['>', ' ']).len();
        let is_quoted = line[..marks].contains('>');
        let skipped = if is_quoted && was_quoted { marks } else { 0 };
        split(
            &line[skipped..],
            |_| true,
            |word, at| {
                words.push(Word::new(word, start + skipped + at..start + skipped + at + word.len()));
            },
        );
        (start, was_quoted) = (start + line.len(), is_quoted);
    }
    words
}

/// The words and punctuation that a reader of the Markdown sees. Changing only markup changes none of these.
pub(super) fn without_markup(text: &str) -> Vec<Word> {
    if text.len() > MAX_SPLIT_BYTES {
        return Vec::new();
    }
    let (mut words, mut link) = (Vec::new(), None);
    let mut add = |shown: &str, source: Range<usize>, link: &mut Option<u64>| {
        // An entity such as `&amp;` is not as long as its source.
        let is_verbatim = shown.len() == source.len();
        split(shown, char::is_alphanumeric, |word, at| {
            let bytes =
                if is_verbatim { source.start + at..source.start + at + word.len() } else { source.clone() };
            words.push(Word { link: link.take(), ..Word::new(word, bytes) });
        });
    };
    if text.len() > MAX_PARSED_BYTES || has_too_many_unbroken_lines(text) {
        add(text, 0..text.len(), &mut None);
        return words;
    }

    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    for (event, source) in events.by_ref() {
        match event {
            Event::Text(shown) => add(&shown, source, &mut link),
            Event::Code(_) => {
                let ticks = text[source.clone()].bytes().take_while(|&byte| byte == b'`').count();
                let inner = source.start + ticks..source.end.saturating_sub(ticks);
                add(text.get(inner.clone()).unwrap_or_default(), inner, &mut link);
            }
            Event::InlineHtml(tag) if STYLE_TAGS.contains(&tag.trim_matches(['<', '>', '/', ' '])) => {}
            Event::Html(_) | Event::InlineHtml(_) => add(&text[source.clone()], source, &mut link),
            // A reference's address belongs to the line that defines it.
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
                link = Some(hash(&dest_url))
            }
            // An image is its address, whatever its description says.
            Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, .. }) => {
                add(&dest_url, source.start..source.start + 1, &mut link);
            }
            _ => {}
        }
    }
    for (_, definition) in events.reference_definitions().iter() {
        add(&text[definition.span.clone()], definition.span.clone(), &mut None);
    }
    words.sort_by_key(|word| word.bytes.start);
    words
}

fn has_too_many_unbroken_lines(text: &str) -> bool {
    let mut unbroken = 0;
    text.split('\n').any(|line| {
        unbroken = if line.trim_ascii().is_empty() { 0 } else { unbroken + 1 };
        unbroken > MAX_UNBROKEN_LINES
    })
}

/// Calls `found` with each word and its offset. A word is a run of characters that `joins`, or one other character.
fn split(text: &str, joins: impl Fn(char) -> bool, mut found: impl FnMut(&str, usize)) {
    let mut run = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        // Scripts without spaces may be wrapped between any two characters.
        let stands_alone = !c.is_ascii()
            && (text::unspaced(c).is_some()
                || matches!(c, '\u{3000}'..='\u{30ff}' | '\u{ff00}'..='\u{ff65}'));
        if !c.is_whitespace() && !stands_alone && joins(c) {
            run.get_or_insert(at);
            continue;
        }
        if let Some(start) = run.take() {
            found(&text[start..at], start);
        }
        if !c.is_whitespace() {
            found(&text[at..at + c.len_utf8()], at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hashes(words: Vec<Word>) -> Vec<u64> {
        words.iter().map(|word| word.hash).collect()
    }

    #[test]
    fn wrapping_changes_no_word() {
        for (old, new) in
            [("a b\nc", "a\n  b c\n"), ("> a b\n> c", "> a\n> b c"), ("今日は、\n晴れ", "今日\nは、晴れ")]
        {
            assert_eq!(hashes(between_spaces(old)), hashes(between_spaces(new)), "{old}");
        }
    }

    #[test]
    fn markup_is_no_word_but_punctuation_and_code_are() {
        let same = |old, new| hashes(without_markup(old)) == hashes(without_markup(new));
        for (old, new) in [
            ("Title\n=====\n\n* *a*, b\n* c", "# Title\n\n1. __a__, `b`\n2. <b>c</b>"),
            ("a_b & http://c.d", r"a\_b &amp; <http://c.d>"),
            ("    let x;\n", "```rust\nlet x;\n```\n"),
            ("a|b\n-|-\nc|d", "| a | b |\n|---|:-:|\n| c | [d](e.md) |"),
        ] {
            assert!(same(old, new), "{old}");
        }
        for (old, new) in [
            ("It is 5", "It is -5"),
            ("`a * b`", "`a _ b`"),
            ("- [ ] a", "- [x] a"),
            ("![](a.png)", "![](b.png)"),
        ] {
            assert!(!same(old, new), "{old}");
        }
    }

    #[test]
    fn a_very_long_paragraph_is_not_parsed() {
        let words = |line: &str| without_markup(&line.repeat(MAX_UNBROKEN_LINES + 1)).len();
        assert_eq!(words("*a*\n"), 3 * words("*a*\n\n"));
    }
}

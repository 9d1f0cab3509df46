//! Finding what a reader would take for a text, where the text itself is not there.

use regex::{Regex, RegexBuilder};

use crate::text;
use crate::workspace::Document;

/// A longer text makes too large an expression.
const MAX_CHARS: usize = 500;
const MAX_SHOWN_CHARS: usize = 300;
/// Emphasis, escapes, soft hyphens, and the brackets and target of a link.
const MARKUP: &str = r"(?:\]\([^)\s]*\)|[*_`~\\\[\]\u{ad}\u{200b}])*";
/// White space, and the marks that a block quote has at the start of each line.
const GAP: &str = r"(?:\s|&nbsp;|\n[ \t>]+)";

/// A passage that is nearly what was looked for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The line on which it starts.
    pub line: usize,
    /// The passage as it is written, with a space for each line break.
    pub text: String,
}

/// An expression for the text in any letter case, typeset or wrapped in any way.
pub(super) fn loosen(wanted: &str, word: bool) -> Option<Regex> {
    let wanted = text::nfc(wanted).replace("...", "…").replace("---", "-").replace("--", "-");
    if wanted.chars().count() > MAX_CHARS || !wanted.contains(char::is_alphanumeric) {
        return None;
    }
    let (mut source, mut previous, mut gap, mut marked) = (String::new(), None::<char>, false, false);
    for c in wanted.chars() {
        if c.is_whitespace() {
            gap = true;
            continue;
        } else if matches!(c, '*' | '_' | '`' | '~' | '\\' | '[' | ']' | '\u{ad}' | '\u{200b}') {
            marked = true;
            continue;
        }
        let is_spaced_letter = |c: char| c.is_alphanumeric() && text::unspaced(c).is_none();
        match previous {
            None => {}
            Some(before) if is_spaced_letter(before) && is_spaced_letter(c) => match (gap, marked) {
                (true, _) => source.extend([MARKUP, GAP, "+", MARKUP]),
                (false, true) => source.push_str(MARKUP),
                (false, false) => {}
            },
            // Punctuation is spaced in several ways, and Chinese and Japanese are wrapped anywhere.
            Some(_) => source.extend([MARKUP, GAP, "*", MARKUP]),
        }
        match c {
            '\'' | '‘' | '’' | 'ʼ' | '‚' | '′' | '"' | '“' | '”' | '„' | '«' | '»' | '″' => {
                source.push_str("['‘’ʼ‚′\"“”„«»″]")
            }
            '-' | '\u{2010}'..='\u{2014}' | '−' => source.push_str(r"[-\u{2010}-\u{2014}−]{1,3}"),
            '…' => source.push_str(r"(?:…|\.\.\.)"),
            '&' => source.push_str("&(?:amp;)?"),
            _ => source.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
        }
        (previous, gap, marked) = (Some(c), false, false);
    }
    // A Unicode boundary would put the search on the engine's slow path.
    let source = if word { format!(r"(?-u:\b{{start-half}}){source}(?-u:\b{{end-half}})") } else { source };
    RegexBuilder::new(&source).case_insensitive(true).build().ok()
}

pub(super) fn find(loose: &Regex, document: &Document) -> Option<NearMiss> {
    let text = if document.is_nfc() { document.text().into() } else { text::nfc(document.text()) };
    let found = loose.find(&text)?;
    Some(NearMiss {
        path: document.path().to_owned(),
        line: text::newlines(&text[..found.start()]) + 1,
        text: text::shorten(found.as_str(), MAX_SHOWN_CHARS).replace('\n', " "),
    })
}

//! How a page's words stand among Arc's own.

use std::borrow::Cow;
use std::fmt::Write;

use crate::text;

/// A page's text as a JSON string of at most `max` characters, which can end no line, hide nothing,
/// and spell no ref.
pub(crate) fn quoted(text: &str, max: usize) -> String {
    let mut shown = String::from('"');
    for (count, (at, c)) in text.char_indices().enumerate() {
        match c {
            _ if count == max => {
                shown.push('…');
                break;
            }
            '"' | '\\' => shown.extend(['\\', c]),
            '\n' => shown.push_str("\\n"),
            '\t' => shown.push_str("\\t"),
            _ if is_deceptive(c) || starts_with_ref(&text[at..]) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(shown, "\\u{unit:04x}");
                }
            }
            _ => shown.push(c),
        }
    }
    shown + "\""
}

/// A URL that a page chose, as one word that spells no ref.
pub(crate) fn address(url: &str, max: usize) -> String {
    let mut shown = String::new();
    let url = text::inline(url, max);
    for (at, c) in url.char_indices() {
        if c == '"' || c.is_whitespace() || is_deceptive(c) || starts_with_ref(&url[at..]) {
            shown.extend(c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A page's text as lines that follow a `| `, which can hide nothing and spell no ref. It gives how each character
/// is shown, with its offset.
pub(crate) fn block(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    text.char_indices().map(|(at, c)| {
        let shown = match c {
            '\n' if at + 1 < text.len() => "\n| ".into(),
            '\n' | '\r' if c == '\n' || text[at + 1..].starts_with('\n') => "".into(),
            _ if (is_deceptive(c) && c != '\t') || starts_with_ref(&text[at..]) => {
                format!("\\u{:04x}", u32::from(c)).into()
            }
            _ => text[at..at + c.len_utf8()].into(),
        };
        (at, shown)
    })
}

fn starts_with_ref(text: &str) -> bool {
    matches!(text.as_bytes(), [b'@', b'e', b'0'..=b'9', ..])
}

/// Controls, line separators, overrides of direction, and the tag characters that no font draws.
fn is_deceptive(c: char) -> bool {
    c.is_control() || text::is_layout_control(c) || matches!(c, '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_json_on_one_line_with_no_ref() {
        let text = "a\" @e12\nbutton \\ \u{2028}\u{202e}\u{e0041} me@example.invalid 日本";
        let shown = quoted(text, 100);
        assert_eq!(shown, r#""a\" \u0040e12\nbutton \\ \u2028\u202e\udb40\udc41 me@example.invalid 日本""#);
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
        assert_eq!(quoted("日本語", 2), "\"日本…\"");
    }

    #[test]
    fn an_address_is_one_word_with_no_ref() {
        assert_eq!(address("/a b\"?@e1", 100), "/a%20b%22?%40e1");
    }
}

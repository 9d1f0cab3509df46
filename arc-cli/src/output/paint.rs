//! Colour for a terminal. It goes by the look of a line, so a wrong guess costs only a colour.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

pub const QUIET: Style = Style::new().dimmed();
const PLACE: Style = AnsiColor::Magenta.on_default();
const NUMBER: Style = AnsiColor::Green.on_default();
const HASH: Style = AnsiColor::Yellow.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const MARK: Style = AnsiColor::Cyan.on_default();

/// Whether a character could drive a terminal, or reorder what it shows.
pub fn is_harmful(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with those spelled out, so that a file or a page cannot mislead the person at the terminal.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_harmful) {
        return text.into();
    }
    text.chars().map(|c| if is_harmful(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn paint(text: &str) -> String {
    text.lines().map(paint_line).collect::<Vec<_>>().join("\n")
}

fn paint_line(line: &str) -> String {
    let content = line.trim_start();
    let (indent, first) =
        (&line[..line.len() - content.len()], content.split(' ').next().unwrap_or_default());
    let (style, length) = match first {
        _ if line.starts_with('[') && line.ends_with(']') => (QUIET, content.len()),
        "@@" => (MARK, content.len()),
        _ if first.starts_with('+') => (ADDED, content.len()),
        _ if first.starts_with('-') => (REMOVED, content.len()),
        _ if first.strip_suffix([':', '-']).is_some_and(|number| number.parse::<u64>().is_ok()) => {
            (NUMBER, first.len())
        }
        _ if first.len() >= 7 && first.bytes().all(|byte| byte.is_ascii_hexdigit()) => (HASH, first.len()),
        _ if first.to_ascii_lowercase().contains(".md") => (PLACE, first.len()),
        _ => return line.split(' ').map(paint_ref).collect::<Vec<_>>().join(" "),
    };
    format!("{indent}{style}{}{style:#}{}", &content[..length], &content[length..])
}

fn paint_ref(word: &str) -> Cow<'_, str> {
    let is_ref = word.strip_prefix("@e").is_some_and(|number| number.parse::<u64>().is_ok());
    if is_ref { format!("{MARK}{word}{MARK:#}").into() } else { word.into() }
}

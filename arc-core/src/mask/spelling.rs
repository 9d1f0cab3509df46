//! Finds a secret however it is spelled.
//!
//! Encoders disagree on which characters they escape, so each character is compared by itself.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

/// The bytes with which an escaped character starts.
pub(super) const ESCAPES: [u8; 3] = *b"\\%&";
/// How many bytes one byte may become when it is escaped, as in `\u003c` or `&quot;`.
pub(super) const MAX_GROWTH: usize = 6;
/// How many of a secret's first characters count as the secret: before an ellipsis, at the end of a
/// line, and anywhere. A path or a URL shares its start with others, so the end of a line is no sign for it.
const BEFORE_ELLIPSIS: usize = 6;
const AT_LINE_END: usize = 12;
const ANYWHERE: usize = 100;
/// The backslashes before a quote that has been escaped three times.
const MAX_BACKSLASHES: usize = 7;

/// How many bytes at the start of `text` spell the secret, or enough of its start.
pub(super) fn length(secret: &str, text: &str) -> Option<usize> {
    // A secret may itself hold what looks like an escape, so every reading of the text is followed.
    let (mut ends, mut matched, mut after_gap) = (BTreeSet::new(), 0, false);
    for wanted in secret.chars() {
        if is_gap(wanted) {
            after_gap = true;
            continue;
        }
        let ends_from = |start: usize| after(&text[start..], wanted).map(|rest| text.len() - rest.len());
        let mut next = BTreeSet::new();
        match matched {
            0 => next.extend(ends_from(0)),
            _ => next.extend(starts(text, ends.clone(), after_gap).flat_map(ends_from)),
        }
        if next.is_empty() {
            return ends.into_iter().rfind(|&end| is_cut(secret, matched, &text[end..]));
        }
        (ends, matched, after_gap) = (next, matched + 1, false);
    }
    ends.pop_last()
}

/// Whether what lies between these texts is no part of a longer word, name or path.
pub(super) fn stands_alone(before: &str, after: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric() || "/_-".contains(c);
    let ends_in_escape = [2, 3, 6].into_iter().any(|length| {
        let tail = before.len().checked_sub(length).and_then(|at| before.get(at..));
        tail.and_then(unescape).is_some_and(|(_, rest)| rest.is_empty())
    });
    let (before, after) =
        (before.strip_suffix('.').unwrap_or(before), after.strip_prefix('.').unwrap_or(after));
    (ends_in_escape || !before.ends_with(joins)) && !after.starts_with(joins)
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

/// Where a character may start, if the one before it ends at one of `ends`. Pages and logs reflow white space,
/// and a log may break a line anywhere.
fn starts(text: &str, mut ends: BTreeSet<usize>, after_gap: bool) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let start = ends.pop_first()?;
        let rest = &text[start..];
        let skipped = if after_gap {
            let escaped = unescape(rest).filter(|(c, _)| is_gap(*c)).map(|(_, rest)| rest);
            escaped.or_else(|| without_backslashes(rest).strip_prefix(|c| is_gap(c) || c == '+'))
        } else {
            rest.strip_prefix('\n').filter(|_| !text[..start].ends_with('\n'))
        };
        ends.extend(skipped.map(|rest| text.len() - rest.len()));
        Some(start)
    })
}

/// What follows each spelling of a character with which the text starts.
fn after(text: &str, wanted: char) -> impl Iterator<Item = &str> {
    let escaped = unescape(text).filter(|(found, _)| *found == wanted).map(|(_, rest)| rest);
    let backslashes = text.len() - without_backslashes(text).len();
    (0..=backslashes).filter_map(move |skipped| text[skipped..].strip_prefix(wanted)).chain(escaped)
}

/// Whether `rest` shows that the secret was cut short after this many characters.
fn is_cut(secret: &str, matched: usize, rest: &str) -> bool {
    let is_location = || secret.starts_with('/') || secret.contains("://");
    matched >= ANYWHERE
        || matched >= BEFORE_ELLIPSIS && (rest.starts_with('…') || rest.starts_with("..."))
        || matched >= AT_LINE_END && (rest.is_empty() || rest.starts_with('\n')) && !is_location()
}

fn without_backslashes(text: &str) -> &str {
    &text[text.bytes().take(MAX_BACKSLASHES).take_while(|&byte| byte == b'\\').count()..]
}

/// The character that an escape at the start of the text stands for, and what follows it.
fn unescape(text: &str) -> Option<(char, &str)> {
    match text.as_bytes().first()? {
        b'\\' => from_json(without_backslashes(text)),
        b'%' => (1..=4).find_map(|bytes| {
            let (spelled, rest) = text.split_at_checked(3 * bytes)?;
            let decoded = percent_decode_str(spelled).decode_utf8().ok()?;
            Some((decoded.parse().ok()?, rest))
        }),
        b'&' => from_html(&text[1..]),
        _ => None,
    }
}

fn from_json(text: &str) -> Option<(char, &str)> {
    if let Some(at) =
        text.bytes().next().and_then(|letter| b"bfnrt".iter().position(|known| *known == letter))
    {
        return Some((['\u{8}', '\u{c}', '\n', '\r', '\t'][at], &text[1..]));
    }
    let (first, rest) = utf16_unit(text)?;
    char::from_u32(first.into()).map(|alone| (alone, rest)).or_else(|| {
        let (second, rest) = utf16_unit(without_backslashes(rest))?;
        Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
    })
}

fn utf16_unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.strip_prefix('u')?.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}

fn from_html(text: &str) -> Option<(char, &str)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let number = |digits, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    let found = match &text[..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        name => match name.strip_prefix('#')? {
            hex if hex.starts_with(['x', 'X']) => number(&hex[1..], 16)?,
            decimal => number(decimal, 10)?,
        },
    };
    Some((found, &text[end + 1..]))
}

//! Finds a secret however it is spelled.
//!
//! Encoders disagree on which characters they escape, so each character is compared by itself.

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
    // A secret may itself hold what looks like an escape, so it is also compared as it is, and as JSON has it.
    [literal, escaped, backslashed].into_iter().filter_map(|take| compare(secret, text, take)).max()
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

/// `take` gives what follows a character, if the text starts with it.
fn compare(secret: &str, text: &str, take: fn(&str, char) -> Option<&str>) -> Option<usize> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let (mut rest, mut matched, mut after_gap) = (text, 0, false);
    for wanted in secret.chars() {
        if is_gap(wanted) {
            after_gap = true;
            continue;
        }
        // Pages and logs reflow white space, and a log may break a line anywhere.
        let mut next = if matched > 0 { rest.strip_prefix('\n').unwrap_or(rest) } else { rest };
        while after_gap && matched > 0 && take(next, wanted).is_none() {
            next = match (unescape(next), without_backslashes(next).strip_prefix(|c| is_gap(c) || c == '+')) {
                (Some((c, after)), _) if is_gap(c) => after,
                (_, Some(after)) => after,
                _ => break,
            };
        }
        let Some(after) = take(next, wanted) else {
            let is_cut = matched >= ANYWHERE
                || matched >= BEFORE_ELLIPSIS && (rest.starts_with('…') || rest.starts_with("..."))
                || matched >= AT_LINE_END
                    && (rest.is_empty() || rest.starts_with('\n'))
                    && !is_location(secret);
            return is_cut.then(|| text.len() - rest.len());
        };
        (rest, matched, after_gap) = (after, matched + 1, false);
    }
    (matched > 0).then(|| text.len() - rest.len())
}

fn is_location(secret: &str) -> bool {
    secret.starts_with('/') || secret.contains("://")
}

fn literal(text: &str, wanted: char) -> Option<&str> {
    text.strip_prefix(wanted)
}

fn escaped(text: &str, wanted: char) -> Option<&str> {
    match unescape(text) {
        Some((found, rest)) if found == wanted => Some(rest),
        // The backslashes that escape this one are passed over with the next character.
        _ if wanted == '\\' => text.strip_prefix(wanted),
        _ => without_backslashes(text).strip_prefix(wanted),
    }
}

fn backslashed(text: &str, wanted: char) -> Option<&str> {
    if text.starts_with('\\') { escaped(text, wanted) } else { literal(text, wanted) }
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

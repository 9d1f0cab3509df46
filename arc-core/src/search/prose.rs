//! The words of Markdown that a reader sees: not the targets of links, nor the ids in URLs.

use std::borrow::Cow;
use std::ops::Range;

use super::words;

/// A target up to this long takes no more room in a snippet than the mark that would replace it.
const SHORT_TARGET_BYTES: usize = 12;

/// Calls `each` with every chunk that is indexed.
pub(super) fn chunks(text: &str, mut each: impl FnMut(&str)) {
    let mut at = 0;
    for (range, is_url) in addresses(text) {
        words::chunks(&text[at..range.start], |_, chunk| each(chunk));
        if is_url {
            // A host or a slug is words. An id such as `QSJHvgI0oAI` is found only as a whole.
            words::chunks(&text[range.clone()], |_, chunk| {
                if !chunk.contains(char::is_uppercase) {
                    each(chunk);
                } else if chunk.chars().all(char::is_alphanumeric) {
                    each(&chunk.to_lowercase());
                }
            });
        }
        at = range.end;
    }
    words::chunks(&text[at..], |_, chunk| each(chunk));
}

/// The line with `…` in the place of each long link target.
pub(super) fn without_targets(line: &str) -> Cow<'_, str> {
    let (mut short, mut at) = (String::new(), 0);
    for range in targets(line).filter(|range| range.len() > SHORT_TARGET_BYTES) {
        short.extend([&line[at..range.start], "…"]);
        at = range.end;
    }
    if at == 0 { line.into() } else { (short + &line[at..]).into() }
}

/// Where the text has the targets of links, and definitions of anchors such as `[summary]: #summary`.
pub(super) fn targets(text: &str) -> impl Iterator<Item = Range<usize>> {
    addresses(text).filter(|(_, is_url)| !is_url).map(|(range, _)| range)
}

/// The targets, and the URLs that stand by themselves, in order.
fn addresses(text: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    memchr::memchr3_iter(b']', b':', b'=', bytes).filter_map(move |at| {
        let until = |from: usize, stops: fn(u8) -> bool| {
            bytes[from..]
                .iter()
                .position(|&byte| byte <= b' ' || stops(byte))
                .map_or(bytes.len(), |length| from + length)
        };
        let found = match bytes[at..] {
            _ if at < end => return None,
            [b']', b'(', ..] => {
                let stop = until(at + 2, |byte| matches!(byte, b')' | b'[' | b']'));
                // In code, `calls[0](name)` looks like a link too.
                let is_address =
                    bytes[at + 2..stop].iter().any(|byte| matches!(byte, b'.' | b'/' | b'#' | b':'));
                let is_closed = matches!(bytes[stop..], [b')', ..] | [b' ', b'"', ..]);
                (is_address && is_closed).then_some((at + 2..stop, false))?
            }
            [b']', b':', b' ', b'#', ..] => {
                let label =
                    bytes[end..at].iter().rev().take(200).position(|&byte| matches!(byte, b'[' | b'\n'))?;
                let start = at - label - 1;
                (bytes[start] == b'[' && (start == 0 || bytes[start - 1] == b'\n'))
                    .then(|| (start..until(at + 3, |_| false), false))?
            }
            [b':', b'/', b'/', ..] => (
                at..until(at, |byte| matches!(byte, b')' | b']' | b'>' | b'<' | b'"' | b'|' | b'`' | 0xe0..)),
                true,
            ),
            [b'=', b'"', ..] if bytes[..at].ends_with(b" href") || bytes[..at].ends_with(b" src") => {
                (at + 2..until(at + 2, |byte| byte == b'"'), false)
            }
            _ => return None,
        };
        end = found.0.end;
        Some(found)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_and_ids_are_no_words() {
        for (text, expected) in [
            ("see [the plan](docs/plan.md#dates) now", "see the plan now"),
            ("[summary]: #summary\ntext", "text"),
            (
                "at https://video.example/talks/QSJHvgI0oAI?v=x-AI_9 today",
                "at https video.example talks qsjhvgi0oai v today",
            ),
            ("<a href=\"a/b.md\">c</a> calls[0](name)", "a href c a calls 0 name"),
            ("https://a.example/を見る", "https a.example を見る"),
        ] {
            let mut found = Vec::new();
            chunks(text, |chunk| found.push(chunk.to_owned()));
            assert_eq!(found.join(" "), expected);
        }
    }
}

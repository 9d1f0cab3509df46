//! From a body's bytes to text, or to a description.

use std::sync::LazyLock;

use encoding_rs::{Encoding, WINDOWS_1252};
use regex::Regex;

use super::network::Body;
use crate::text::shorten;

const EXCERPT_BYTES: usize = 240;

/// A `Content-Type` without its parameters.
pub(super) fn media_type(content_type: &str) -> String {
    match content_type.split(';').next().unwrap_or_default().trim() {
        "" => "application/octet-stream".into(),
        named => named.to_ascii_lowercase(),
    }
}

/// Whether the type alone shows that there is no text to read.
pub(super) fn is_binary(content_type: &str) -> bool {
    let named = media_type(content_type);
    let (group, kind) = named.split_once('/').unwrap_or_default();
    (matches!(group, "image" | "font" | "audio" | "video") && !kind.ends_with("xml"))
        || matches!(kind, "pdf" | "zip" | "gzip" | "wasm")
}

pub(super) fn decode(content_type: &str, bytes: &[u8]) -> Body {
    let boundary = parameter(content_type, "boundary").filter(|boundary| !boundary.is_empty());
    let text = match boundary {
        Some(boundary) => Some(multipart(bytes, format!("\r\n--{boundary}").as_bytes())),
        None => text(content_type, bytes),
    };
    text.map_or_else(
        || Body::Binary { media_type: media_type(content_type), bytes: bytes.len() as u64 },
        Body::Text,
    )
}

fn parameter<'a>(content_type: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = content_type.split(';').filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim_matches('"'))
}

fn text(content_type: &str, bytes: &[u8]) -> Option<String> {
    let declared = parameter(content_type, "charset").and_then(|label| Encoding::for_label(label.as_bytes()));
    let text = match (declared, std::str::from_utf8(bytes)) {
        _ if is_binary(content_type) => return None,
        (Some(encoding), _) => return Some(encoding.decode(bytes).0.into_owned()),
        (None, Ok(text)) => text.to_owned(),
        (None, Err(_)) if media_type(content_type) == "application/octet-stream" => return None,
        // What a page with no charset sends, and how a browser reads such a page.
        (None, Err(_)) => WINDOWS_1252.decode(bytes).0.into_owned(),
    };
    (!text.contains(|c: char| c < ' ' && !c.is_whitespace() && c != '\x1b')).then_some(text)
}

fn multipart(mut bytes: &[u8], separator: &[u8]) -> String {
    let mut shown = String::new();
    while !bytes.is_empty() {
        let end = memchr::memmem::find(&bytes[1..], separator).map_or(bytes.len(), |at| at + 1);
        let (part, rest) = bytes.split_at(end);
        let (head, content) = part.split_at(memchr::memmem::find(part, b"\r\n\r\n").map_or(end, |at| at + 4));
        let head = String::from_utf8_lossy(head);
        let lower = head.to_ascii_lowercase();
        let content_type =
            lower.lines().find_map(|line| line.strip_prefix("content-type:")).unwrap_or("text/plain");
        let described = || Body::Binary { media_type: media_type(content_type), bytes: content.len() as u64 };
        shown.extend([&*head, &text(content_type, content).unwrap_or_else(|| described().to_string())]);
        bytes = rest;
    }
    shown
}

/// The start of a text on one line. Of HTML it is the start of the words, since every error page has the same head.
pub(super) fn excerpt(content_type: &str, text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)<style\b.*?(</style>|$)|<script\b.*?(</script>|$)|<[!/a-z][^>]*>")
            .expect("it is valid")
    });
    let without_tags = (media_type(content_type) == "text/html").then(|| MARKUP.replace_all(text, " "));
    let text = without_tags.as_deref().map_or(text.into(), html_escape::decode_html_entities);
    let line = text.split_whitespace().take(EXCERPT_BYTES).collect::<Vec<_>>().join(" ");
    shorten(&line, line[..line.floor_char_boundary(EXCERPT_BYTES)].chars().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multipart_body_keeps_its_fields_and_describes_its_files() {
        let sent =
            b"--b\r\nname=a\r\n\r\ncaf\xe9\r\n--b\r\nContent-Type: image/png\r\n\r\n\x89PNG\r\n--b--\r\n";
        assert_eq!(
            decode("multipart/form-data; boundary=b", sent).to_string(),
            "--b\r\nname=a\r\n\r\ncafé\r\n--b\r\nContent-Type: image/png\r\n\r\n[binary: image/png, 4 bytes]\r\n--b--\r\n"
        );
    }

    #[test]
    fn an_error_page_starts_with_its_words() {
        let page = "<!DOCTYPE html><title>403</title><style>p { margin: 0 }</style>\n<p>CSRF&nbsp;failed: 1 < &#39;2&#39;";
        assert_eq!(excerpt("text/html; charset=utf-8", page), "403 CSRF failed: 1 < '2'");
    }
}

//! Decoding and lines, the same for a file on disk, an editor's buffer and a blob in history.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use sha2::{Digest, Sha256};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// The largest document, on disk, in a buffer or in history.
pub(crate) const MAX_DOCUMENT_BYTES: u64 = 32 << 20;

/// How far into a file to look for the NUL that marks it as binary. Git looks as far.
const SNIFFED_BYTES: usize = 8000;

/// Text with no byte order mark, whose lines end in `\n`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Decoded {
    pub text: String,
    /// Set when the encoding was a guess that the reader should know of.
    pub note: Option<&'static str>,
}

/// Decodes a document, or gives `None` if it is binary. Clean UTF-8 is not copied.
pub(crate) fn decode(bytes: Vec<u8>) -> Option<Decoded> {
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    let (text, note) = if let Some(encoding) = utf16(head) {
        let text = encoding.decode_with_bom_removal(&bytes).0;
        (Some(text).filter(|text| !text.contains('\0'))?.into_owned(), None)
    } else if memchr::memchr(0, head).is_some() {
        return None;
    } else {
        String::from_utf8(bytes).map_or_else(|error| repair(error.as_bytes()), |text| (text, None))
    };
    Some(Decoded { text: normalize(text), note })
}

/// UTF-16 has a byte order mark, or else a NUL beside most of its characters, always on one side.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return (encoding != UTF_8).then_some(encoding);
    }
    memchr::memchr(0, head)?;
    let share = |side: usize| {
        let plain =
            |unit: &&[u8]| unit[side] == 0 && matches!(unit[1 - side], b'\t' | b'\n' | b'\r' | b' '..);
        head.chunks_exact(2).filter(plain).count() * 4 > head.len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(side, _)| share(side)).map(|(_, encoding)| encoding)
}

/// Tells UTF-8 with a few stray bytes from Windows-1252 by which kind of byte is the more common.
fn repair(bytes: &[u8]) -> (String, Option<&'static str>) {
    let legacy = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let (mut good, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += usize::from(!chunk.invalid().is_empty());
    }
    if good < stray && !bytes.starts_with("\u{feff}".as_bytes()) {
        return (legacy(bytes).into_owned(), Some("not UTF-8; read as Windows-1252"));
    }
    let text =
        bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), legacy(chunk.invalid())]).collect();
    (text, Some("UTF-8 with stray bytes, which were read as Windows-1252"))
}

/// Drops a byte order mark, and turns CRLF and CR into LF.
pub(crate) fn normalize(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// The lines of normalized text. A last line counts whether or not it ends in a newline.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_terminator('\n')
}

/// The text in Normalization Form C, borrowed when it already is.
pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    if runs(text).all(|(_, other)| is_nfc_quick(other.chars()) == IsNormalized::Yes) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// The text with Unicode's full case folding, in NFC.
pub(crate) fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    unicase::UniCase::new(text.nfd().collect::<String>()).to_folded_case().nfc().collect()
}

/// Appends the text as a search that ignores case compares it. Unlike [`fold_case`], this is fast enough
/// for whole folders. It is lower case, but for the few letters that have several such forms.
pub(crate) fn push_lowercase(text: &str, lower: &mut String) {
    let start = lower.len();
    for (ascii, other) in runs(text) {
        lower.push_str(ascii);
        for c in other.chars() {
            match c {
                'ß' | 'ẞ' => lower.push_str("ss"),
                'ς' => lower.push('σ'),
                'ſ' => lower.push('s'),
                'İ' => lower.push('i'),
                'µ' => lower.push('μ'),
                '\u{2e00}'..='\u{a63f}' => lower.push(c),
                _ => lower.extend(c.to_lowercase()),
            }
        }
    }
    lower[start..].make_ascii_lowercase();
}

/// The text as pairs of an ASCII run and the run of other characters after it, either of which may
/// be empty. Most text is mostly ASCII, which can be handled many bytes at a time.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (ascii, rest) = text.split_at(Encoding::ascii_valid_up_to(text.as_bytes()));
        let (other, rest) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii()).unwrap_or(rest.len()));
        (!std::mem::replace(&mut text, rest).is_empty()).then_some((ascii, other))
    })
}

pub(crate) fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// For a letter of a script that puts no spaces between words, about how many letters make a word.
pub(crate) fn unspaced(c: char) -> Option<usize> {
    match c {
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Some(4),
        '\u{30a0}' | '\u{30fb}' => None,
        '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30ff}'
        | '\u{31f0}'..='\u{31ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}' => Some(2),
        _ => None,
    }
}

/// How many words a reader would count. Markup that stands alone, such as `#`, is no word.
pub(crate) fn words(text: &str) -> usize {
    let (mut quarters, mut counted) = (0, false);
    for c in nfc(text).chars() {
        if let Some(letters) = unspaced(c) {
            (quarters, counted) = (quarters + 4 / letters, false);
        } else if c.is_whitespace() {
            counted = false;
        } else if !counted && c.is_alphanumeric() {
            (quarters, counted) = (quarters + 4, true);
        }
    }
    quarters.div_ceil(4)
}

/// Whether a character is a line or paragraph separator, or changes the direction of the text after it.
pub(crate) fn is_layout_control(c: char) -> bool {
    matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A caller's or a file's words, made fit to stand inside one line of Arc's: at most `max`
/// characters, with control characters and direction overrides escaped.
pub(crate) fn inline(text: &str, max: usize) -> String {
    let mut shown = String::new();
    for (index, c) in text.chars().enumerate() {
        if index == max {
            shown.push('…');
            break;
        } else if c.is_control() || is_layout_control(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// At most `max` characters, and a mark if there were more.
pub(crate) fn shorten(words: &str, max: usize) -> String {
    match words.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words.to_owned(),
    }
}

/// A part of a line, with a mark at each end where the line goes on.
pub(crate) fn elided(line: &str, part: std::ops::Range<usize>) -> String {
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    [mark(part.start > 0), &line[part.clone()], mark(part.end < line.len())].concat()
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Eight hexadecimal digits.
pub(crate) fn short_hash(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..4])
}

/// "1 file", "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with("ch")) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "# Café\n\nIt’s on 3 March\n";

    fn text(bytes: impl Into<Vec<u8>>) -> String {
        decode(bytes.into()).unwrap().text
    }

    #[test]
    fn every_way_to_save_a_file_decodes_alike() {
        let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
        let marked = format!("\u{feff}{CLEAN}");
        assert_eq!(text(marked.clone()), CLEAN);
        assert_eq!(text(CLEAN.replace('\n', "\r\n")), CLEAN);
        assert_eq!(text(CLEAN.replace('\n', "\r")), CLEAN);
        for source in [CLEAN, &marked] {
            assert_eq!(text(units(source).iter().flat_map(|u| u.to_le_bytes()).collect::<Vec<_>>()), CLEAN);
            assert_eq!(text(units(source).iter().flat_map(|u| u.to_be_bytes()).collect::<Vec<_>>()), CLEAN);
        }
    }

    #[test]
    fn windows_1252_is_decoded_with_a_note() {
        let decoded = decode(WINDOWS_1252.encode(CLEAN).0.into_owned()).unwrap();
        assert_eq!(decoded.text, CLEAN);
        assert!(decoded.note.unwrap().contains("Windows-1252"));
    }

    #[test]
    fn a_stray_byte_does_not_spoil_utf8() {
        assert_eq!(text([CLEAN.as_bytes(), b"\xe9"].concat()), format!("{CLEAN}é"));
    }

    #[test]
    fn binary_is_refused() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01".to_vec()), None);
        assert_eq!(decode(vec![0; 64]), None);
    }
}

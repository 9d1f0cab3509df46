//! A document's headings, and the sections between them.

use super::headings;
use super::markdown::{Markdown, line_start};
use super::strings::{Span, Strings, StringsBuilder};
use crate::cancel::Cancel;
use crate::text;

/// A section is split if it is over twice this size, into pieces of about this size.
const PIECE_LINES: usize = 50;
const PIECE_BYTES: usize = 4000;
/// A longer line is split too, so that no piece takes long to index.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A heading costs about 60 bytes with its section's place in an index, and may be written in two.
const MAX_HEADINGS: usize = 100_000;

#[derive(Debug)]
pub(super) struct Outline {
    pub headings: Box<[StoredHeading]>,
    /// In order. Together they hold every line that is not blank. An empty document has one.
    pub sections: Box<[Section]>,
    pub strings: Strings,
    /// Whether headings past the limit were taken for text.
    pub is_truncated: bool,
}

#[derive(Debug)]
pub(super) struct StoredHeading {
    pub text: Span,
    pub line: u32,
    pub level: u8,
}

/// A heading and the text up to the next one, or a piece of that. Offsets fit in 32 bits because
/// a document's size is limited.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Section {
    pub start: u32,
    pub end: u32,
    pub start_line: u32,

    /// How many headings stand before the section's end. The last of them is its own.
    pub headings: u32,
}

impl Outline {
    /// It is incomplete if `cancel` stopped it.
    pub(super) fn of(markdown: Markdown, cancel: &Cancel) -> Self {
        let (text, mut strings) = (markdown.text, StringsBuilder::new(markdown.text));
        let (mut headings, mut sections, mut is_truncated) = (Vec::new(), Vec::new(), false);
        let (mut start, mut line, mut last) = (0, 1, 0);
        headings::each(markdown, cancel, |offset, level, title| {
            // HTML can have several headings on a line, and a section is whole lines.
            let since_last =
                text.as_bytes().get(std::mem::replace(&mut last, offset)..offset).unwrap_or_default();
            if !headings.is_empty() && !since_last.contains(&b'\n') {
                return;
            } else if headings.len() == MAX_HEADINGS {
                is_truncated = true;
                return;
            }
            let offset = line_start(text, offset);
            cut(&text[..offset], start, line, headings.len(), &mut sections);
            (start, line) = (offset, line + text::newlines(&text[start..offset]));
            headings.push(StoredHeading { text: strings.add(title, offset), line: line as u32, level });
        });
        cut(text, start, line, headings.len(), &mut sections);
        if sections.is_empty() {
            sections.push(Section { start: 0, end: 0, start_line: 1, headings: 0 });
        }
        Self { headings: headings.into(), sections: sections.into(), strings: strings.finish(), is_truncated }
    }
}

/// Adds the text from `start`, which is on `line`, as one section or as several pieces.
fn cut(text: &str, mut start: usize, mut line: usize, headings: usize, sections: &mut Vec<Section>) {
    while let Some(first) = text[start..].find(|c: char| !c.is_ascii_whitespace()) {
        let blank = &text[start..start + first];
        line += text::newlines(blank);
        let indent = blank.len() - blank.rfind('\n').map_or(0, |end| end + 1);
        start += first - indent.min(PIECE_BYTES);
        let piece = first_piece(&text[start..]).trim_ascii_end();
        let (end, end_line) = (start + piece.len(), line + text::newlines(piece));
        sections.push(Section {
            start: start as u32,
            end: end as u32,
            start_line: line as u32,

            headings: headings as u32,
        });
        (start, line) = (end, end_line);
    }
}

/// All of a short text. Of a long one, whole lines up to a blank one if there is one in reach.
fn first_piece(text: &str) -> &str {
    if text.len() <= 2 * PIECE_BYTES && text::newlines(text) <= 2 * PIECE_LINES {
        return text;
    }
    let (reach, mut end) = (&text[..text.floor_char_boundary(MAX_LINE_BYTES)], 0);
    for (count, line) in reach.split_inclusive('\n').enumerate() {
        let is_full = count >= PIECE_LINES || end >= PIECE_BYTES;
        let is_overfull = count >= PIECE_LINES * 3 / 2 || end >= PIECE_BYTES * 3 / 2;
        if is_overfull || (is_full && line.trim_ascii().is_empty()) {
            break;
        } else if !line.ends_with('\n') && reach.len() < text.len() {
            if end == 0 {
                let space = line.rfind(' ').filter(|&space| space > line.len() / 2);
                end = space.unwrap_or(line.len());
            }
            break;
        }
        end += line.len();
    }
    &text[..end]
}

//! A document's headings, as CommonMark defines them, and the sections between them.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text;

/// A section is split if it is over twice this size, into pieces of about this size.
const PIECE_LINES: usize = 50;
const PIECE_BYTES: usize = 4000;

#[derive(Debug)]
pub(crate) struct Outline {
    pub headings: Box<[Heading]>,
    /// In order. Together they hold every line that is not blank.
    pub sections: Box<[Section]>,
}

#[derive(Debug)]
pub(crate) struct Heading {
    /// Without markup.
    pub text: Box<str>,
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
    pub end_line: u32,
    /// How many headings stand before the section's end. The last of them is its own.
    headings: u32,
}

impl Outline {
    pub(super) fn of(text: &str) -> Self {
        let (mut headings, mut sections) = (Vec::new(), Vec::new());
        let (mut start, mut line) = (0, 1);
        for (offset, level, title) in parse(text, front_matter(text)) {
            cut(&text[..offset], start, line, headings.len(), &mut sections);
            (start, line) = (offset, line + text::newlines(&text[start..offset]));
            headings.push(Heading { text: title.into(), line: line as u32, level });
        }
        cut(text, start, line, headings.len(), &mut sections);
        Self { headings: headings.into(), sections: sections.into() }
    }

    pub(crate) fn heading_of(&self, section: &Section) -> Option<&Heading> {
        self.headings.get((section.headings as usize).checked_sub(1)?)
    }

    /// The section's heading and those above it, outermost first.
    pub(crate) fn trail(&self, section: &Section) -> Vec<&Heading> {
        let mut trail: Vec<&Heading> = Vec::new();
        for heading in self.headings.iter().take(section.headings as usize).rev() {
            if trail.last().is_none_or(|inner| heading.level < inner.level) {
                trail.push(heading);
            }
        }
        trail.reverse();
        trail
    }
}

/// The start of its line, the level and the text of each heading from `start` on.
fn parse(text: &str, start: usize) -> Vec<(usize, u8, String)> {
    let (mut found, mut title, mut images) = (Vec::new(), None::<String>, 0);
    for (event, range) in Parser::new(&text[start..]).into_offset_iter() {
        match (event, &mut title) {
            (Event::Start(Tag::Heading { .. }), _) => title = Some(String::new()),
            (_, None) => {}
            (Event::End(TagEnd::Heading(level)), Some(words)) => {
                let line_start = text[..start + range.start].rfind('\n').map_or(0, |end| end + 1);
                found.push((line_start, level as u8, words.trim().to_owned()));
                title = None;
            }
            // An image in a heading is mostly a badge or a logo.
            (Event::Start(Tag::Image { .. }), _) => images += 1,
            (Event::End(TagEnd::Image), _) => images -= 1,
            (Event::Text(piece) | Event::Code(piece), Some(words)) if images == 0 => words.push_str(&piece),
            (Event::SoftBreak | Event::HardBreak, Some(words)) => words.push(' '),
            _ => {}
        }
    }
    found
}

/// The length of the YAML or TOML block that opens the text, or 0. It must start with a key: a
/// thematic break with a setext heading after it has the same fences.
fn front_matter(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let (closers, signs): (&[&str], _) = match first.trim_end() {
        "---" => (&["---", "..."], [':', '{']),
        "+++" => (&["+++"], ['=', '[']),
        _ => return 0,
    };
    let (mut length, mut has_key) = (first.len(), false);
    for line in lines {
        length += line.len();
        if closers.contains(&line.trim_end()) {
            return if has_key { length } else { 0 };
        } else if !has_key && !line.trim().is_empty() && !line.starts_with('#') {
            has_key = line.contains(signs);
            if !has_key {
                return 0;
            }
        }
    }
    0
}

/// Adds the text from `start`, which is on `line`, as one section or as several pieces.
fn cut(text: &str, mut start: usize, mut line: usize, headings: usize, sections: &mut Vec<Section>) {
    while let Some(first) = text[start..].find(|c: char| !c.is_ascii_whitespace()) {
        let blank = &text[start..start + first];
        line += text::newlines(blank);
        start += blank.rfind('\n').map_or(0, |end| end + 1);
        let piece = first_piece(&text[start..]).trim_ascii_end();
        let (end, end_line) = (start + piece.len(), line + text::newlines(piece));
        sections.push(Section {
            start: start as u32,
            end: end as u32,
            start_line: line as u32,
            end_line: end_line as u32,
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
    let mut end = 0;
    for (count, line) in text.split_inclusive('\n').enumerate() {
        let is_full = count >= PIECE_LINES || end >= PIECE_BYTES;
        let is_overfull = count >= PIECE_LINES * 3 / 2 || end >= PIECE_BYTES * 3 / 2;
        if is_overfull || (is_full && line.trim_ascii().is_empty()) {
            break;
        }
        end += line.len();
    }
    &text[..end]
}

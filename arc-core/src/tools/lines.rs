//! Numbered lines of one text, a page at a time: what `read_file` and `file_at_commit` share.

use serde::{Deserialize, Serialize};

use super::Note;
use super::arguments::at_least;
use crate::budget::cursor::{self, changed, fingerprint};
use crate::budget::{Page, Placed};
use crate::error::{Error, Result};
use crate::text;

/// One line of a document, or a piece of one that is too long for a reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its text, without the line ending.
    pub text: String,
    /// Whether the line goes on in the first item of the next page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

impl Line {
    pub(crate) fn whole(line: usize, text: &str) -> Self {
        Self { line, text: text.to_owned(), continues: false }
    }
}

/// Which lines a caller asked for.
#[derive(Debug)]
pub(crate) struct Range<'a> {
    pub start_line: Option<usize>,
    pub end_line: Option<usize>,
    pub cursor: Option<&'a str>,
}

#[derive(Debug)]
pub(crate) struct Excerpt {
    /// Without the note.
    pub text: String,
    /// Which lines these are, unless they are all.
    pub note: Option<Note>,
    pub lines: Vec<Line>,
    pub total_lines: usize,
    pub next_cursor: Option<String>,
}

/// The line and the byte in it to go on from, and a fingerprint of the whole text.
type Position = (usize, usize, u32);

impl Range<'_> {
    /// Fills `page`, on which the caller has put a title. `call` ties the cursor to the tool and the file.
    pub(crate) fn excerpt(&self, content: &str, mut page: Page, call: &impl Serialize) -> Result<Excerpt> {
        let total_lines = text::lines(content).count();
        let (first, last) = self.bounds(total_lines)?;
        let (first, mut offset) = match self.cursor {
            Some(given) => resume(cursor::decode(call, given)?, content)?,
            None => (first, 0),
        };

        let (mut lines, mut rest) = (Vec::new(), None);
        for (line, whole) in (1..=last).zip(text::lines(content)).skip(first.saturating_sub(1)) {
            let start = std::mem::take(&mut offset);
            let body = whole.get(start..).ok_or_else(changed)?;
            let taken = match page.place(&format!("{line}:{}", if body.is_empty() { "" } else { " " }), body)
            {
                Placed::Whole => body.len(),
                Placed::Part(bytes) => bytes,
                Placed::Nothing => {
                    rest = Some((line, start));
                    break;
                }
            };
            lines.push(Line { line, text: body[..taken].to_owned(), continues: taken < body.len() });
            if taken < body.len() {
                rest = Some((line, start + taken));
                break;
            }
        }

        let next_cursor =
            rest.map(|(line, offset)| cursor::encode(call, &(line, offset, fingerprint(content))));
        let note = closing_note(&lines, total_lines, next_cursor.as_deref());
        Ok(Excerpt { text: page.finish(), note, lines, total_lines, next_cursor })
    }

    pub fn bounds(&self, total_lines: usize) -> Result<(usize, usize)> {
        let first = at_least("start_line", self.start_line.unwrap_or(1), 1)?;
        let last = at_least("end_line", self.end_line.unwrap_or(usize::MAX), first)?;
        if first > total_lines.max(1) && self.cursor.is_none() {
            let problem = format!("is {first}, but the file has {}", text::counted(total_lines, "line"));
            return Err(Error::argument("start_line", problem).with_hint("start at an earlier line"));
        }
        Ok((first, last.min(total_lines)))
    }
}

fn resume((line, offset, seen): Position, content: &str) -> Result<(usize, usize)> {
    if seen == fingerprint(content) { Ok((line, offset)) } else { Err(changed()) }
}

fn closing_note(lines: &[Line], total: usize, next_cursor: Option<&str>) -> Option<Note> {
    let shown = match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => {
            let cut = if last.continues { ", the last one cut" } else { "" };
            format!("lines {}-{} of {total}{cut}", first.line, last.line)
        }
        _ if total == 0 => "the file is empty".to_owned(),
        _ => "no line fits".to_owned(),
    };
    match next_cursor {
        Some(next) => Some(Note::more(shown, next)),
        None if total > 0 && lines.len() == total => None,
        None => Some(Note::new(shown)),
    }
}

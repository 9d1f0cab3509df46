//! The difference between two texts, line by line, as Git would find it.

use std::fmt::Write;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

use super::Result;
use super::reader::Reader;
use super::tree::{Delta, Version};

const CONTEXT_LINES: u32 = 3;

pub(super) struct LineDiff<'a> {
    /// Lines keep their endings, so a last line that gains one has changed.
    input: InternedInput<&'a str>,
    hunks: Vec<Hunk>,
}

impl Reader {
    /// The text before and after, empty where there is no file; `None` if either is binary.
    pub(super) fn texts(&mut self, delta: &Delta) -> Result<Option<[String; 2]>> {
        let mut read = |side: Option<&Version>| side.map_or(Ok(Some(String::new())), |v| self.text(v.blob));
        let (new, old) = (read(delta.after())?, read(delta.before())?);
        Ok(old.zip(new).map(Into::into))
    }
}

impl<'a> LineDiff<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let input = InternedInput::new(old, new);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        Self { hunks: diff.hunks().collect(), input }
    }

    /// Each changed line in the order of a patch: whether it was added, its number, and its text.
    pub(super) fn changed(&self) -> impl Iterator<Item = (bool, usize, &'a str)> {
        let side = move |added, range: &Range<u32>| {
            let numbered = (range.start as usize + 1..).zip(self.lines(added, range.clone()));
            numbered.map(move |(line, text)| (added, line, text.strip_suffix('\n').unwrap_or(text)))
        };
        self.hunks.iter().flat_map(move |hunk| side(false, &hunk.before).chain(side(true, &hunk.after)))
    }

    /// The hunks of a unified diff.
    pub(super) fn unified(&self) -> String {
        let mut patch = String::new();
        for group in self.hunks.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT_LINES) {
            let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
            let lead = first.before.start.min(CONTEXT_LINES);
            let tail = (self.input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
            let old = first.before.start - lead..last.before.end + tail;
            let new = first.after.start - lead..last.after.end + tail;
            let _ = writeln!(patch, "@@ -{} +{} @@", span(&old), span(&new));
            let mut shown = old.start;
            for hunk in group {
                self.write(&mut patch, ' ', shown..hunk.before.start);
                self.write(&mut patch, '-', hunk.before.clone());
                self.write(&mut patch, '+', hunk.after.clone());
                shown = hunk.before.end;
            }
            self.write(&mut patch, ' ', shown..old.end);
        }
        patch
    }

    fn write(&self, patch: &mut String, sign: char, range: Range<u32>) {
        for line in self.lines(sign == '+', range) {
            patch.push(sign);
            patch.push_str(line);
            if !line.ends_with('\n') {
                patch.push_str("\n\\ No newline at end of file\n");
            }
        }
    }

    fn lines(&self, new: bool, range: Range<u32>) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        let side: &[Token] = if new { &self.input.after } else { &self.input.before };
        side[range.start as usize..range.end as usize].iter().map(|&token| self.input.interner[token])
    }
}

fn span(lines: &Range<u32>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

//! Which lines, and which words, of one text are those of another.

use std::fmt;
use std::ops::Range;

use gix_imara_diff::{
    Algorithm, Diff, Hunk, InternedInput, Interner, Token, UnifiedDiffConfig, UnifiedDiffPrinter,
};

use super::words::Word;

/// Fewer words than this may match by chance inside a passage that was rewritten.
const MIN_TELLING_WORDS: usize = 4;

/// A part of the old text, and the part of the new one that stands in its place. Either may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The difference between two texts, line by line, as Git would find it.
pub(super) struct LineDiff<'a> {
    /// Lines keep their endings, so a last line that gains one has changed.
    input: InternedInput<&'a str>,
    diff: Diff,
}

/// The difference between two texts, word by word.
pub(super) struct WordDiff<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// In indices of words.
    pub replacements: Vec<Replacement>,
}

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
}

impl<'a> LineDiff<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let input = InternedInput::new(old, new);
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        Self { input, diff }
    }

    /// In bytes.
    pub(super) fn replacements(&self) -> Vec<Replacement> {
        let length =
            |lines: &[Token]| lines.iter().map(|&line| self.input.interner[line].len()).sum::<usize>();
        let (mut passed, mut ends) = (0, (0, 0));
        let replacement = |Hunk { before, after }| {
            let [before, after] = [before, after].map(|lines| lines.start as usize..lines.end as usize);
            let same = length(&self.input.before[std::mem::replace(&mut passed, before.end)..before.start]);
            let old = ends.0 + same..ends.0 + same + length(&self.input.before[before]);
            let new = ends.1 + same..ends.1 + same + length(&self.input.after[after]);
            ends = (old.end, new.end);
            Replacement { old, new }
        };
        self.diff.hunks().map(replacement).collect()
    }

    /// The hunks of a unified diff.
    pub(super) fn unified(&self) -> String {
        self.diff.unified_diff(self, UnifiedDiffConfig::default(), &self.input).to_string()
    }

    fn write(&self, out: &mut impl fmt::Write, sign: char, line: Token) -> fmt::Result {
        let line = self.input.interner[line];
        write!(
            out,
            "{sign}{line}{}",
            if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }
        )
    }
}

/// The library's own printer differs from Git where `git apply` cares: in empty ranges and in a missing last newline.
impl UnifiedDiffPrinter for LineDiff<'_> {
    fn display_header(
        &self,
        mut out: impl fmt::Write,
        old: u32,
        new: u32,
        old_count: u32,
        new_count: u32,
    ) -> fmt::Result {
        let span = |start: u32, count| match count {
            0 => format!("{start},0"),
            1 => format!("{}", start + 1),
            _ => format!("{},{count}", start + 1),
        };
        writeln!(out, "@@ -{} +{} @@", span(old, old_count), span(new, new_count))
    }

    fn display_context_token(&self, mut out: impl fmt::Write, line: Token) -> fmt::Result {
        self.write(&mut out, ' ', line)
    }

    fn display_hunk(&self, mut out: impl fmt::Write, removed: &[Token], added: &[Token]) -> fmt::Result {
        removed.iter().try_for_each(|&line| self.write(&mut out, '-', line))?;
        added.iter().try_for_each(|&line| self.write(&mut out, '+', line))
    }
}

impl<'a> WordDiff<'a> {
    /// Lines that stayed the same are the anchors, and words are matched between them. `lines` is in bytes.
    pub(super) fn new(old: Side<'a>, new: Side<'a>, lines: &[Replacement]) -> Self {
        // A blank line is no anchor: when paragraphs are wrapped anew, any blank line matches any other.
        let is_blank = |a: &Replacement, b: &Replacement| {
            !new.text[a.new.end..b.new.start].contains(char::is_alphanumeric)
        };
        let edges = lines.chunk_by(is_blank).flat_map(|run| {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            [(first.old.start, first.new.start), (last.old.end, last.new.end)]
        });
        let (mut diff, mut start) = (Self { old, new, replacements: Vec::new() }, (0, 0));
        // The same line can have other words, as when a fence above it is closed, so unchanged lines are compared too.
        for edge in edges.chain([(usize::MAX, usize::MAX)]) {
            let end = (old.first_at(edge.0), new.first_at(edge.1));
            diff.compare(start.0..end.0, start.1..end.1);
            start = end;
        }
        diff
    }

    fn compare(&mut self, old: Range<usize>, new: Range<usize>) {
        let sides = [&self.old.words[old.clone()], &self.new.words[new.clone()]];
        if sides[0].iter().map(|word| word.hash).eq(sides[1].iter().map(|word| word.hash)) {
            return;
        }
        let mut interner = Interner::new(old.len() + new.len());
        let [before, after] = sides.map(|words| {
            words.iter().map(|word| interner.intern((word.hash, word.ends_sentence))).collect::<Vec<_>>()
        });
        let mut diff = Diff::default();
        diff.compute_with(Algorithm::Myers, &before, &after, interner.num_tokens());
        // A new sentence that starts like the one after it could be placed a word late.
        diff.postprocess_with(&before, &after, |words: &[Token], hunk: Range<u32>, earliest_end: u32| {
            let ends_sentence =
                |end: &u32| end.checked_sub(1).is_some_and(|last| interner[words[last as usize]].1);
            (earliest_end..=hunk.end).rfind(ends_sentence).unwrap_or(hunk.end)
        });
        let shifted = |words: Range<u32>, by: usize| by + words.start as usize..by + words.end as usize;
        self.replacements.extend(diff.hunks().map(|hunk| Replacement {
            old: shifted(hunk.before, old.start),
            new: shifted(hunk.after, new.start),
        }));
    }

    /// The same difference, from the new text to the old.
    pub(super) fn reversed(&self) -> Self {
        let swapped = self
            .replacements
            .iter()
            .map(|Replacement { old, new }| Replacement { old: new.clone(), new: old.clone() });
        Self { old: self.new, new: self.old, replacements: swapped.collect() }
    }

    /// Where the words in these bytes of the new text stood in the old one. `None` if there are no words,
    /// or if one was changed, put in or taken out.
    pub(super) fn source(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let new = Some(self.new.within(bytes)).filter(|words| !words.is_empty())?;
        let passed = self.replacements.partition_point(|replacement| replacement.new.end <= new.start);
        let (before, after) = (self.replacements[..passed].last(), self.replacements.get(passed));
        if after.is_some_and(|after| after.new.start < new.end) {
            return None;
        }
        let start = before.map_or(new.start, |before| before.old.end + new.start - before.new.end);
        let old = start..start + new.len();

        // Words that went from the edge of the span were its own if they stood on its line, unless others
        // have taken their place and been wrapped onto the next.
        let unchanged_run = after.map_or(self.new.words.len(), |after| after.new.start)
            - before.map_or(0, |before| before.new.end);
        let lost = |edge: &Replacement, kept: usize, nearest: usize, farthest: usize| {
            self.old.same_line(kept, nearest)
                && (edge.new.is_empty()
                    || unchanged_run < MIN_TELLING_WORDS
                    || !self.old.same_line(kept, farthest))
        };
        let removed = |edge: &&Replacement| !edge.old.is_empty();
        let before = before.filter(removed).filter(|edge| edge.old.end == old.start);
        let after = after.filter(removed).filter(|edge| edge.old.start == old.end);
        if before.is_some_and(|edge| lost(edge, old.start, old.start - 1, edge.old.start))
            || after.is_some_and(|edge| lost(edge, old.end - 1, old.end, edge.old.end - 1))
        {
            return None;
        }

        // Making words a link is markup. Leading that link elsewhere is not.
        let mut pairs = self.old.words[old.clone()].iter().zip(&self.new.words[new]);
        let redirected = pairs.any(|(old, new)| old.link.zip(new.link).is_some_and(|(old, new)| old != new));
        (!redirected).then(|| self.old.bytes(&old))
    }
}

impl Side<'_> {
    /// The words that lie, at least in part, in these bytes.
    pub(super) fn within(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.words.partition_point(|word| word.bytes.end <= bytes.start);
        start..self.first_at(bytes.end).max(start)
    }

    /// From the first of these words to the last, or the place where none stands.
    pub(super) fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        let end = self.words[..words.end].last().map_or(0, |word| word.bytes.end);
        self.words[words.clone()].first().map_or(end, |word| word.bytes.start)..end
    }

    fn first_at(&self, byte: usize) -> usize {
        self.words.partition_point(|word| word.bytes.start < byte)
    }

    fn same_line(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a.min(b), a.max(b)].map(|word| self.words[word].bytes.start);
        !self.text.as_bytes()[a..b].contains(&b'\n')
    }
}

//! Who wrote each line, judged by its words.
//!
//! A line is followed back as a span of bytes. Where it lies in lines that a commit left alone, the span
//! only shifts. Otherwise it goes to the place where a parent has the same words in a row, and if no parent
//! has them, the commit wrote it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::{Range, RangeBounds, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;

use super::align::{LineDiff, Replacement, Side, WordDiff};
use super::change::Version;
use super::commit::Commit;
use super::error::{Error, Result};
use super::id::{CommitId, Node};
use super::reader::Reader;
use super::repository::Repository;
use super::words::{self, Word};
use crate::policy::DocPath;
use crate::text;

/// Lines in a row that one commit wrote.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribution {
    /// Their numbers, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The newest commit that changed a word of them. `None` if they are not committed.
    pub commit: Option<Arc<Commit>>,
}

/// A line of the blamed text, and the bytes that hold its words in some version.
struct Span {
    line: usize,
    bytes: Range<usize>,
}

/// One version's text, split into words only if that is needed.
struct Text {
    text: String,
    between_spaces: OnceCell<Vec<Word>>,
    without_markup: OnceCell<Vec<Word>>,
}

/// A version of the file, with the lines that it or an ancestor wrote.
struct Suspect {
    node: Node,
    file: Version,
    text: Rc<Text>,
    spans: Vec<Span>,
}

/// Finds the spans of a new text in an old one.
struct Tracer<'a> {
    old: &'a Text,
    new: &'a Text,
    lines: Vec<Replacement>,
    between_spaces: OnceCell<WordDiff<'a>>,
    without_markup: OnceCell<WordDiff<'a>>,
}

impl Repository {
    /// Who wrote these lines of a document as a commit has it. Lines count from 1, and `..` is all of them.
    ///
    /// The file is followed through renames. Wrapping lines anew, or changing only their markup, takes no credit.
    pub fn blame(
        &self,
        commit: CommitId,
        path: &str,
        lines: impl RangeBounds<usize>,
    ) -> Result<Vec<Attribution>> {
        let text = self.read(commit, path)?.text;
        self.reader.lock().blame(Some(commit), path, text, lines)
    }

    /// The same for a text of your own, such as an editor's buffer, which is an edit of what HEAD has at `path`.
    pub fn blame_text(
        &self,
        path: &str,
        text: &str,
        lines: impl RangeBounds<usize>,
    ) -> Result<Vec<Attribution>> {
        let head = self.head();
        self.reader.lock().blame(head, path, text::normalize(text.to_owned()), lines)
    }
}

impl Reader {
    fn blame(
        &mut self,
        start: Option<CommitId>,
        path: &str,
        text: String,
        wanted: impl RangeBounds<usize>,
    ) -> Result<Vec<Attribution>> {
        let path = self.scope.document(path)?;
        let mut end = 0;
        let spans = (1..).zip(text.split_inclusive('\n')).map(|(line, text)| {
            end += text.len();
            Span { line, bytes: end - text.len()..end }
        });
        let mut spans: Vec<_> = spans.filter(|span| wanted.contains(&span.line)).collect();

        let mut queue = Queue::new();
        if let Some(node) = start.map(|start| self.node(start)).transpose()?
            && let Some(file) = self.version(node.tree, &path)?
        {
            spans = self.pass_on(spans, &Text::new(text), node, file, &mut queue)?;
        }
        let mut writers: Vec<_> = spans.iter().map(|span| (span.line, None)).collect();
        while let Some((_, Suspect { node, file, text, mut spans })) = queue.pop_last() {
            let (change, parents) = self.follow(&node, &file)?;
            for (parent, before) in parents {
                match before {
                    Some(before) if before.blob == file.blob => {
                        let spans = std::mem::take(&mut spans);
                        enqueue(
                            &mut queue,
                            Suspect { node: parent, file: before, text: Rc::clone(&text), spans },
                        );
                    }
                    Some(before) if !spans.is_empty() => {
                        spans = self.pass_on(spans, &text, parent, before, &mut queue)?
                    }
                    _ => {}
                }
            }
            if !spans.is_empty() {
                // With a parent or the source of a rename missing, the commit would get credit that may not be its own.
                if self.gaps.missing {
                    return Err(Error::Missing);
                }
                self.gaps.shallow |= node.shallow;
                let commit = Arc::new(self.commit(node.id, Vec::from_iter(change))?);
                writers.extend(spans.iter().map(|span| (span.line, Some(Arc::clone(&commit)))));
            }
        }

        writers.sort_by_key(|writer| writer.0);
        let id = |commit: &Option<Arc<Commit>>| commit.as_ref().map(|commit| commit.id);
        let runs = writers.chunk_by(|a, b| id(&a.1) == id(&b.1));
        Ok(runs
            .map(|run| Attribution { lines: run[0].0..=run[run.len() - 1].0, commit: run[0].1.clone() })
            .collect())
    }

    /// Queues the spans of `new` that `file` already had, and returns the others.
    fn pass_on(
        &mut self,
        spans: Vec<Span>,
        new: &Text,
        node: Node,
        file: Version,
        queue: &mut Queue,
    ) -> Result<Vec<Span>> {
        let Some(old) = self.text(&file)?.map(Text::new) else { return Ok(spans) };
        let (mut passed, mut kept) = (Vec::new(), Vec::new());
        let tracer = Tracer::new(&old, new);
        for span in spans {
            match tracer.source(&span.bytes) {
                Some(bytes) => passed.push(Span { bytes, ..span }),
                None => kept.push(span),
            }
        }
        drop(tracer);
        enqueue(queue, Suspect { node, file, text: old.into(), spans: passed });
        Ok(kept)
    }
}

/// By the commit's time, so that lines which reach a commit along several branches go on together.
type Queue = BTreeMap<(i64, CommitId, DocPath), Suspect>;

fn enqueue(queue: &mut Queue, mut suspect: Suspect) {
    if !suspect.spans.is_empty() {
        let key = (suspect.node.time, suspect.node.id, suspect.file.path.clone());
        let spans = std::mem::take(&mut suspect.spans);
        let waiting = &mut queue.entry(key).or_insert(suspect).spans;
        if waiting.is_empty() { *waiting = spans } else { waiting.extend(spans) }
    }
}

impl Text {
    fn new(text: String) -> Self {
        Self { text, between_spaces: OnceCell::new(), without_markup: OnceCell::new() }
    }

    fn between_spaces(&self) -> Side<'_> {
        Side {
            text: &self.text,
            words: self.between_spaces.get_or_init(|| words::between_spaces(&self.text)),
        }
    }

    fn without_markup(&self) -> Side<'_> {
        Side {
            text: &self.text,
            words: self.without_markup.get_or_init(|| words::without_markup(&self.text)),
        }
    }
}

impl<'a> Tracer<'a> {
    fn new(old: &'a Text, new: &'a Text) -> Self {
        let lines = LineDiff::new(&old.text, &new.text).replacements();
        Self { old, new, lines, between_spaces: OnceCell::new(), without_markup: OnceCell::new() }
    }

    /// Where the old text has what these bytes of the new one say.
    fn source(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        self.source_of_words(bytes).or_else(|| {
            let side = self.new.without_markup();
            let words = Some(side.within(bytes)).filter(Range::is_empty)?;
            // A new line with no words, such as a blank one, is the commit's only if the commit wrote beside it.
            let neighbours =
                [side.words[..words.start].last(), side.words.get(words.end)].into_iter().flatten();
            let sources: Option<Vec<_>> =
                neighbours.map(|word| self.source_of_words(&self.line_at(word))).collect();
            sources?.into_iter().next()
        })
    }

    fn source_of_words(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let by = |diff: &OnceCell<WordDiff<'a>>, side: fn(&'a Text) -> Side<'a>| {
            diff.get_or_init(|| WordDiff::new(side(self.old), side(self.new), &self.lines)).source(bytes)
        };
        // Wrapping can put a hyphen at the start of a line, where it reads as markup, so that is ruled out first.
        self.in_unchanged_lines(bytes)
            .or_else(|| by(&self.between_spaces, Text::between_spaces))
            .or_else(|| by(&self.without_markup, Text::without_markup))
    }

    fn in_unchanged_lines(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let passed = self.lines.partition_point(|lines| lines.new.end <= bytes.start);
        let start =
            self.lines[..passed].last().map_or(bytes.start, |last| last.old.end + bytes.start - last.new.end);
        self.lines
            .get(passed)
            .is_none_or(|next| next.new.start >= bytes.end)
            .then(|| start..start + bytes.len())
    }

    fn line_at(&self, word: &Word) -> Range<usize> {
        let (before, after) = self.new.text.as_bytes().split_at(word.bytes.start);
        memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)
            ..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
    }
}

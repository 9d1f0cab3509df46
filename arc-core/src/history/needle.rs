//! The text that a search looks for, and the changed lines that hold it.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use gix::ObjectId;
use memchr::memmem::Finder;
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;

use super::change::{Change, Version};
use super::diff::{Diff, TextDiff};
use super::error::Result;
use super::filter::fold;
use super::reader::Reader;
use crate::text;

const MAX_CACHED_BLOBS: usize = 200_000;
const MAX_CACHED_LINES: usize = 4_000_000;

/// A line as it stood before a commit if it was removed, and after the commit if it was added.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedLine {
    /// The document that held it.
    pub path: String,
    /// Whether it was added, and not removed.
    pub added: bool,
    /// Its number, counted from 1.
    pub line: usize,
    /// Its text, without the line ending.
    pub text: String,
    /// Whether its words all stayed, in the same order, and only the breaks and spaces between them changed.
    pub rewrapped: bool,
}

#[derive(Debug)]
pub(super) struct Needle {
    /// One for each normal form that spells it differently.
    finders: Vec<Finder<'static>>,
    ignore_case: bool,
    cache: Mutex<BlobCache>,
}

/// Most blobs are met twice: as one commit's result and the next one's start.
#[derive(Debug, Default)]
struct BlobCache {
    lines: HashMap<ObjectId, Arc<[u64]>>,
    total_lines: usize,
}

pub(super) fn line_hash(line: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(line)
}

impl Needle {
    pub(super) fn new(text: &str, ignore_case: bool) -> Self {
        let mut forms = match ignore_case {
            true => vec![fold(text)],
            false => vec![text.to_owned(), text.nfc().collect(), text.nfd().collect()],
        };
        forms.sort();
        forms.dedup();
        let finders = forms.iter().map(|form| Finder::new(form).into_owned()).collect();
        Self { finders, ignore_case, cache: Mutex::default() }
    }

    fn is_in(&self, text: &str) -> bool {
        let folded = self.ignore_case.then(|| fold(text));
        let text = folded.as_deref().unwrap_or(text);
        self.finders.iter().any(|finder| finder.find(text.as_bytes()).is_some())
    }

    /// The [`line_hash`] of each line that holds the text.
    pub(super) fn lines_in(&self, reader: &mut Reader, version: &Version) -> Result<Arc<[u64]>> {
        if let Some(lines) = self.cache.lock().lines.get(&version.blob) {
            return Ok(Arc::clone(lines));
        }
        let content = reader.attempt(|reader| reader.text(version))?.flatten();
        let lines: Arc<[u64]> = match content.filter(|content| self.is_in(content)) {
            Some(content) => text::lines(&content).filter(|line| self.is_in(line)).map(line_hash).collect(),
            None => Arc::default(),
        };
        let mut cache = self.cache.lock();
        if cache.lines.len() == MAX_CACHED_BLOBS || cache.total_lines > MAX_CACHED_LINES {
            *cache = BlobCache::default();
        }
        cache.total_lines += lines.len();
        cache.lines.insert(version.blob, Arc::clone(&lines));
        Ok(lines)
    }

    /// Whether either side holds the text. Only then is the change worth a diff.
    pub(super) fn may_be_in(&self, reader: &mut Reader, change: &Change) -> Result<bool> {
        let differs = change.after().map(|new| new.blob) != change.before().map(|old| old.blob);
        for version in change.versions().filter(|_| differs) {
            if !self.lines_in(reader, version)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The lines with the text that one change added or removed, in the order of its patch.
    pub(super) fn changed_lines(&self, reader: &mut Reader, change: &Change) -> Result<Vec<ChangedLine>> {
        if !self.may_be_in(reader, change)? {
            return Ok(Vec::new());
        }
        let Diff::Text(diff) = reader.diff(change)? else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for edit in diff.lines() {
            let removed = (false, change.before(), diff.before(), edit.before, edit.before_line);
            let added = (true, change.after(), diff.after(), edit.after, edit.after_line);
            for (added, version, content, bytes, first) in [removed, added] {
                let mut end = bytes.start;
                for (line, text) in (first..).zip(text::lines(&content[bytes])) {
                    end += text.len() + 1;
                    if let Some(version) = version.filter(|_| self.is_in(text)) {
                        let (path, bytes) = (version.path().to_owned(), end - 1 - text.len()..end);
                        found.push((
                            ChangedLine { path, added, line, text: text.to_owned(), rewrapped: false },
                            bytes,
                        ));
                    }
                }
            }
        }
        mark_rewrapped(&diff, &mut found);
        Ok(found.into_iter().map(|(line, _)| line).collect())
    }
}

fn mark_rewrapped(diff: &TextDiff, lines: &mut [(ChangedLine, Range<usize>)]) {
    if lines.is_empty() || diff.before().is_empty() || diff.after().is_empty() {
        return;
    }
    diff.by_words(|forwards| {
        let backwards = forwards.reversed();
        for (line, bytes) in lines {
            line.rewrapped = if line.added { forwards } else { &backwards }.source(bytes).is_some();
        }
    });
}

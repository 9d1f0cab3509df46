//! The lines holding a text that a commit added or removed: `git log -G`, for a literal.

use foldhash::HashMap;
use gix::ObjectId;
use memchr::memmem::Finder;
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;

use super::Result;
use super::diff::LineDiff;
use super::reader::Reader;
use super::scan::{Probe, Question, Scan};
use super::tree::Delta;
use crate::policy::DocPath;

const MAX_REMEMBERED_BLOBS: usize = 200_000;

/// The text to look for.
pub(crate) struct Needle {
    /// One for each normal form that spells it differently.
    finders: Vec<Finder<'static>>,
    /// Whether a blob holds it. Most blobs are met twice: as one commit's result and the next one's start.
    verdicts: Mutex<HashMap<ObjectId, bool>>,
}

/// A line as it stood before the commit if it was removed, and after it if it was added.
#[derive(Debug)]
pub(crate) struct ChangedLine {
    pub path: DocPath,
    pub added: bool,
    pub line: usize,
    pub text: String,
}

impl Needle {
    pub(crate) fn new(text: &str) -> Self {
        let mut forms = vec![text.to_owned(), text.nfc().collect(), text.nfd().collect()];
        forms.sort();
        forms.dedup();
        let finders = forms.iter().map(|form| Finder::new(form).into_owned()).collect();
        Self { finders, verdicts: Mutex::default() }
    }

    fn is_in(&self, text: &str) -> bool {
        self.finders.iter().any(|finder| finder.find(text.as_bytes()).is_some())
    }

    fn is_in_blob(&self, reader: &mut Reader, blob: ObjectId) -> Result<bool> {
        if let Some(&verdict) = self.verdicts.lock().get(&blob) {
            return Ok(verdict);
        }
        let text = reader.attempt(|reader| reader.text(blob))?.flatten();
        let verdict = text.is_some_and(|text| self.is_in(&text));
        let mut verdicts = self.verdicts.lock();
        if verdicts.len() == MAX_REMEMBERED_BLOBS {
            verdicts.clear();
        }
        verdicts.insert(blob, verdict);
        Ok(verdict)
    }

    /// Whether either side holds the text. Only then is the change worth a diff.
    fn may_be_in(&self, reader: &mut Reader, delta: &Delta) -> Result<bool> {
        let [after, before] = [delta.after(), delta.before()].map(|side| side.map(|version| version.blob));
        for blob in [after, before].into_iter().flatten().filter(|_| after != before) {
            if self.is_in_blob(reader, blob)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn changed_lines(&self, reader: &mut Reader, delta: &Delta) -> Result<Vec<ChangedLine>> {
        if !self.may_be_in(reader, delta)? {
            return Ok(Vec::new());
        }
        let Some([old, new]) = reader.attempt(|reader| reader.texts(delta))?.flatten() else {
            return Ok(Vec::new());
        };
        let diff = LineDiff::new(&old, &new);
        let holding = diff.changed().filter(|(.., text)| self.is_in(text));
        let lines = holding.filter_map(|(added, line, text)| {
            let path = if added { delta.after() } else { delta.before() }?.path.clone();
            Some(ChangedLine { path, added, line, text: text.to_owned() })
        });
        Ok(lines.collect())
    }
}

/// Gives a commit's changes from the first that has a line with the text. The others are left for
/// [`Scan::changed_lines`], so that a commit of thousands of files is read only as far as a page goes.
impl Question for Needle {
    fn ask(&self, Probe { reader, route, step }: Probe<'_>) -> Result<Vec<Delta>> {
        let deltas = if step.merge { Vec::new() } else { step.deltas(reader, route)? };
        if first(&deltas, |delta| self.may_be_in(reader, delta))?.is_none() {
            return Ok(Vec::new());
        }
        let mut deltas = reader.pair(deltas, None)?;
        let start = first(&deltas, |delta| Ok(!self.changed_lines(reader, delta)?.is_empty()))?;
        Ok(deltas.split_off(start.unwrap_or(deltas.len())))
    }
}

impl Scan<'_, '_> {
    /// The lines with the text that one change added or removed, in the order of its patch.
    pub(crate) fn changed_lines(&mut self, needle: &Needle, delta: &Delta) -> Result<Vec<ChangedLine>> {
        needle.changed_lines(&mut self.view.reader, delta)
    }
}

fn first(deltas: &[Delta], mut holds: impl FnMut(&Delta) -> Result<bool>) -> Result<Option<usize>> {
    for (index, delta) in deltas.iter().enumerate() {
        if holds(delta)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

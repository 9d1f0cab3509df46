//! Which commits, and which of their documents, a log is narrowed to.

use super::change::Change;
use super::commit::Commit;
use super::date::DateBound;
use super::error::Result;
use super::id::CommitId;
use super::reader::Reader;
use super::scan::Query;
use super::walk::{Difference, Step, Target};
use crate::policy::Glob;
use crate::text;

#[derive(Debug, Clone, Default)]
pub(super) struct Filter {
    pub since: Option<DateBound>,
    pub until: Option<DateBound>,
    /// Folded.
    pub author: Option<String>,
    /// Folded, and with single spaces.
    pub message: Option<String>,
    pub glob: Glob,
}

/// The text as it is compared when letter case does not count.
pub(super) fn fold(text: &str) -> String {
    let mut lower = String::with_capacity(text.len());
    text::push_lowercase(&text::nfc(text), &mut lower);
    lower
}

/// The same, for a text whose line breaks do not count.
pub(super) fn fold_words(text: &str) -> String {
    fold(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Filter {
    pub(super) fn is_empty(&self) -> bool {
        let Self { since, until, author, message, glob } = self;
        since.is_none() && until.is_none() && author.is_none() && message.is_none() && glob.is_empty()
    }

    /// Judges by the commit alone, which is far cheaper to read than its trees.
    pub(super) fn accepts(&self, reader: &mut Reader, step: &Step) -> Result<bool> {
        Ok(!matches!(step.difference, Difference::Nothing)
            && self.accepts_date(reader, step.commit)?
            && self.accepts_words(reader, step.commit)?)
    }

    fn accepts_date(&self, reader: &mut Reader, id: CommitId) -> Result<bool> {
        if self.since.is_none() && self.until.is_none() {
            return Ok(true);
        }
        let date = reader.author_date(id)?;
        Ok(!self.since.as_ref().is_some_and(|since| since.starts_after(date))
            && !self.until.as_ref().is_some_and(|until| until.ends_before(date)))
    }

    fn accepts_words(&self, reader: &mut Reader, id: CommitId) -> Result<bool> {
        if self.author.is_none() && self.message.is_none() {
            return Ok(true);
        }
        let Commit { author, email, message, .. } = reader.commit(id, Vec::new())?;
        Ok(self.author.as_ref().is_none_or(|part| fold(&format!("{author} <{email}>")).contains(part))
            && self.message.as_ref().is_none_or(|part| fold_words(&message).contains(part)))
    }

    /// A renamed document answers to both its names.
    pub(super) fn selects(&self, change: &Change) -> bool {
        change.versions().any(|version| self.glob.matches(version.path()))
    }

    /// Whether the documents that the glob selects are as in one of a merge's parents.
    fn equals_a_parent(&self, reader: &mut Reader, merge: CommitId, folder: &str) -> Result<bool> {
        let node = reader.node(merge)?;
        for parent in reader.parents(&node)?.iter().skip(1) {
            if !reader
                .changes(Some(parent.tree), node.tree, folder)?
                .iter()
                .any(|change| self.selects(change))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Query for Filter {
    type Found = Commit;

    fn ask(&self, reader: &mut Reader, target: &Target, step: &Step) -> Result<Option<Commit>> {
        let changes = if self.accepts(reader, step)? { step.changes(reader, target)? } else { Vec::new() };
        if !changes.iter().any(|change| self.selects(change)) {
            return Ok(None);
        }
        if let Target::Folder(folder) = target
            && step.merge
            && !self.glob.is_empty()
            && self.equals_a_parent(reader, step.commit, folder)?
        {
            return Ok(None);
        }
        let mut changes = reader.pair(changes, None)?;
        changes.retain(|change| self.selects(change));
        reader.commit(step.commit, changes).map(Some)
    }
}

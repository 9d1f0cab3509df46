//! What was read from a file, and whether it still holds.

use std::sync::Arc;

use super::open::{Opener, Stamp};
use super::{Document, Fault};
use crate::policy::DocPath;

#[derive(Debug)]
pub(super) struct Reading {
    pub content: Result<Arc<Document>, Fault>,
    /// Absent if the file could not be opened or read.
    pub stamp: Option<Stamp>,
    /// False if the file was read so soon after a write that another could leave the same stamp.
    is_settled: bool,
}

/// How a [`Reading`] compares with the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Same { is_settled: bool },
    Changed,
}

impl Reading {
    pub(super) fn take(opener: &mut Opener, path: &DocPath) -> Self {
        let file = opener.open(path.as_str());
        let stamp = file.as_ref().ok().map(|file| file.stamp);
        // The clock is read before the text, so that no write falls between the two unseen.
        let is_settled = stamp.is_some_and(|stamp| stamp.is_settled());
        let content =
            file.and_then(|file| file.decode()).map(|text| Arc::new(Document::saved(path.clone(), text)));
        Self { stamp: stamp.filter(|_| !matches!(content, Err(Fault::Io(_)))), content, is_settled }
    }

    /// Compares stamps where that proves something, and else the text itself.
    pub(super) fn compare(&self, opener: &mut Opener, path: &DocPath) -> Verdict {
        if self.is_settled && self.stamp.is_some() {
            let is_same = opener.stamp(path.as_str()).ok() == self.stamp;
            return if is_same { Verdict::Same { is_settled: true } } else { Verdict::Changed };
        }
        let now = Self::take(opener, path);
        let is_same = match (&self.content, &now.content) {
            (Ok(old), Ok(new)) => old.text == new.text && old.note == new.note,
            (old, new) => old.as_ref().err() == new.as_ref().err(),
        };
        if is_same && now.stamp == self.stamp {
            Verdict::Same { is_settled: now.is_settled }
        } else {
            Verdict::Changed
        }
    }

    pub(super) fn settle(&mut self, is_settled: bool) {
        self.is_settled = is_settled;
    }

    /// Whether it can change with no event in its folder: it has a hard link, or failed to be read.
    pub(super) fn needs_polling(&self) -> bool {
        self.stamp.is_none_or(|stamp| stamp.has_other_names)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.content.as_ref().map_or(0, |document| document.text.len() as u64)
    }
}

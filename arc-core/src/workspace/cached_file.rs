//! What was read from a file, and whether it still holds.

use super::document::Document;
use super::error::Fault;
use super::open::{self, Opener};
use crate::platform::stat::Stat;
use crate::policy::DocPath;

#[derive(Debug)]
pub(super) struct CachedFile {
    pub content: Result<Document, Fault>,
    /// Absent if the file could not be opened or read.
    pub stat: Option<Stat>,
    /// False if the file was read so soon after a write that another could leave the same stat.
    is_settled: bool,
}

/// How a [`CachedFile`] compares with the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Same { is_settled: bool },
    Changed,
}

impl CachedFile {
    pub(super) fn read(opener: &mut Opener, path: &DocPath) -> Self {
        let file = opener.open(path.as_str());
        let stat = file.as_ref().ok().map(|file| file.stat);
        // The clock is read before the text, so that no write falls between the two unseen.
        let is_settled = stat.is_some_and(|stat| open::is_settled(&stat));
        let modified = stat.map(|stat| stat.modified).unwrap_or_default();
        let content =
            file.and_then(|file| file.decode()).map(|text| Document::saved(path.clone(), text, modified));
        Self { stat: stat.filter(|_| !matches!(content, Err(Fault::Io(_)))), content, is_settled }
    }

    /// Compares stats where that proves something, and else the text itself.
    pub(super) fn compare(&self, opener: &mut Opener, path: &DocPath) -> Comparison {
        if self.is_settled && self.stat.is_some() {
            let is_same = opener.stat(path.as_str()).ok() == self.stat;
            return if is_same { Comparison::Same { is_settled: true } } else { Comparison::Changed };
        }
        let now = Self::read(opener, path);
        let is_same = match (&self.content, &now.content) {
            (Ok(old), Ok(new)) => old.text() == new.text() && old.encoding_note() == new.encoding_note(),
            (old, new) => old.as_ref().err() == new.as_ref().err(),
        };
        if is_same && now.stat == self.stat {
            Comparison::Same { is_settled: now.is_settled }
        } else {
            Comparison::Changed
        }
    }

    pub(super) fn settle(&mut self, is_settled: bool) {
        self.is_settled = is_settled;
    }

    /// Whether it can change with no event in its folder: it has a hard link, or failed to be read.
    pub(super) fn needs_polling(&self) -> bool {
        self.stat.is_none_or(|stat| stat.has_hard_links)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.content.as_ref().map_or(0, |document| document.text().len() as u64)
    }
}

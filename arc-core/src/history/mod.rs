//! A work folder's Git history, seen only through the documents in scope.
//!
//! gix serves as a reader of objects and nothing more: its rename tracking and its revision parser
//! both see the whole repository. Here every tree is filtered to the [`Scope`] as it is read, so
//! nothing further on can reveal a path that is out of it. Nothing is written and no program is run.
//!
//! The repository is opened anew for each call. No file stays open between calls, so new commits
//! and repacking need no watching, and all that lasts is a bounded [`Memo`] of walks.

mod commit;
mod diff;
mod error;
mod follow;
mod memo;
mod open;
mod reader;
mod renames;
mod revision;
mod scan;
mod search;
mod trail;
mod tree;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use commit::{CommitId, Details};
pub(crate) use error::HistoryError;
use memo::Memo;
pub(crate) use reader::Gaps;
pub(crate) use scan::{Bookmark, Changes, Found, Next, Question, Scan};
pub(crate) use search::{ChangedLine, Needle};
pub(crate) use trail::Route;
pub(crate) use tree::Delta;
pub(crate) use view::{Patch, View};

use crate::cancel::Cancel;
use crate::policy::Scope;

type Result<T> = std::result::Result<T, HistoryError>;

#[derive(Debug)]
pub(crate) struct History {
    folder: PathBuf,
    memo: Memo,
}

impl History {
    /// Touches no file: a host makes one for every saved room.
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), memo: Memo::default() }
    }

    /// Whether the folder lies in a Git repository now. Asked before each call, so it opens nothing.
    pub(crate) fn is_present(&self) -> bool {
        open::top_folder(&self.folder).is_some()
    }

    /// The history as it is now, for the length of one call.
    pub(crate) fn view(&self, scope: Arc<Scope>, cancel: &Cancel) -> Result<View<'_>> {
        let reader = reader::Reader::new(open::open(&self.folder)?, scope, cancel.clone());
        Ok(View::new(reader, &self.memo))
    }
}

//! The history tools.

mod commit;
mod file_at_commit;
mod git_log;
mod listing;
mod open;
mod paging;
mod patches;
mod search_history;
mod show_commit;
mod word_patch;

pub use commit::{Change, ChangeStatus, Commit};
pub(crate) use file_at_commit::read_at;
pub use file_at_commit::{FileAtCommit, FileVersion};
pub use git_log::{GitLog, Log, LogEntry};
pub use patches::FilePatch;
pub use search_history::{ChangedLine, HistoryMatch, HistoryMatches, SearchHistory, Sign};
pub use show_commit::{ShowCommit, ShownCommit};

use super::registry::Entry;

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<GitLog>(),
    Entry::of::<ShowCommit>(),
    Entry::of::<FileAtCommit>(),
    Entry::of::<SearchHistory>(),
];

//! The history tools.

mod commit;
mod file_at_commit;
mod git_log;
mod listing;
mod paging;
mod search_history;
mod show_commit;

pub use commit::{Change, ChangeStatus, Commit};
pub(crate) use file_at_commit::read_at;
pub use file_at_commit::{FileAtCommit, FileVersion};
pub use git_log::{GitLog, Log, LogEntry};
pub use search_history::{ChangedLine, HistoryMatch, HistoryMatches, SearchHistory, Sign};
pub use show_commit::{FilePatch, ShowCommit, ShownCommit};

use super::registry::Entry;

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<GitLog>(),
    Entry::of::<ShowCommit>(),
    Entry::of::<FileAtCommit>(),
    Entry::of::<SearchHistory>(),
];

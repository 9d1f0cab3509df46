//! The history tools.

mod commit;
mod commit_page;
mod file_at_commit;
mod git_blame;
mod git_diff;
mod git_log;
mod open;
mod paging;
mod patches;
mod search_history;
mod show_commit;
mod word_patch;
mod work_folder;

pub use commit::{Change, ChangeStatus, Commit};
pub(crate) use file_at_commit::read_at;
pub use file_at_commit::{FileAtCommit, FileVersion};
pub use git_blame::{Blame, BlameRange, GitBlame};
pub use git_diff::{Differences, GitDiff};
pub use git_log::{GitLog, Log, LogEntry};
pub use patches::FilePatch;
pub use search_history::{ChangedLine, HistoryMatch, HistoryMatches, SearchHistory, Sign};
pub use show_commit::{ShowCommit, ShownCommit};

use super::entry::Entry;

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<GitLog>(),
    Entry::of::<ShowCommit>(),
    Entry::of::<FileAtCommit>(),
    Entry::of::<SearchHistory>(),
    Entry::of::<GitDiff>(),
    Entry::of::<GitBlame>(),
];

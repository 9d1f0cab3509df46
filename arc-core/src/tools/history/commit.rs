//! A commit and a change, as the history tools' replies have them.

use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::{history, text};

const MAX_SUBJECT_CHARS: usize = 400;
const MAX_NAME_CHARS: usize = 120;

/// Who made a commit, when and why.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// The full hash.
    pub hash: String,
    /// The author's name.
    pub author: String,
    /// The author's e-mail address.
    pub email: String,
    /// When the author made it, in the author's time zone, as in RFC 3339.
    pub date: String,
    /// The message's first paragraph on one line. One of over 400 characters is cut, and ends in `…`.
    pub subject: String,
    /// The full hash of its first parent, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// Whether it is a merge. Its changes are then those against its first parent.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub merge: bool,
    /// Whether a shallow clone starts here. What the commit seems to add may then be older.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub shallow: bool,
}

/// What a commit did to one document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The path after the commit, or the last one of a deleted file.
    pub path: String,
    /// What happened to it.
    pub status: ChangeStatus,
    /// Where a renamed or copied file came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
}

/// What happened to a document in a commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeStatus {
    /// It is new, or came from outside the scope.
    Added,
    /// Its content or its mode changed.
    Modified,
    /// It was removed, or left the scope.
    Deleted,
    /// It was moved, perhaps with edits.
    Renamed,
    /// It began as an exact copy of a file of the same name. Only a file's own log looks for this.
    Copied,
}

impl Commit {
    pub(super) fn of(commit: &history::Commit) -> Self {
        Self {
            hash: commit.id.to_hex(),
            author: text::shorten(&commit.author, MAX_NAME_CHARS),
            email: text::shorten(&commit.email, MAX_NAME_CHARS),
            date: commit.date.clone(),
            subject: text::shorten(&commit.subject(), MAX_SUBJECT_CHARS),
            parent: commit.parents.first().map(|parent| parent.to_hex()),
            merge: commit.is_merge(),
            shallow: commit.shallow,
        }
    }
}

/// A commit on one line of a list, with at most `chars` characters of its author and of its subject.
pub(super) fn heading(commit: &history::Commit, chars: usize) -> String {
    let day = commit.date.split('T').next().unwrap_or_default();
    let author = text::inline(&commit.author, chars.min(MAX_NAME_CHARS));
    let subject = text::inline(&commit.subject(), chars.min(MAX_SUBJECT_CHARS));
    let remark = match (commit.shallow, commit.is_merge()) {
        (true, _) => " [the shallow clone starts here]",
        (_, true) => " [merge]",
        _ => "",
    };
    format!("{} {day} {author}: {subject}{remark}", commit.id)
}

impl Change {
    pub(super) fn of(change: &history::Change) -> Self {
        let (status, source) = match change {
            history::Change::Added(_) => (ChangeStatus::Added, None),
            history::Change::Deleted(_) => (ChangeStatus::Deleted, None),
            history::Change::Modified(..) => (ChangeStatus::Modified, None),
            history::Change::Renamed(old, _) => (ChangeStatus::Renamed, Some(old)),
            history::Change::Copied(old, _) => (ChangeStatus::Copied, Some(old)),
        };
        Self { path: change.path().to_owned(), status, old_path: source.map(|old| old.path().to_owned()) }
    }
}

/// One line, such as `renamed a.md → b.md`.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.status {
            ChangeStatus::Added => "added ",
            ChangeStatus::Modified => "modified ",
            ChangeStatus::Deleted => "deleted ",
            ChangeStatus::Renamed => "renamed ",
            ChangeStatus::Copied => "copied ",
        })?;
        if let Some(old_path) = &self.old_path {
            write!(f, "{} → ", text::inline(old_path, usize::MAX))?;
        }
        f.write_str(&text::inline(&self.path, usize::MAX))
    }
}

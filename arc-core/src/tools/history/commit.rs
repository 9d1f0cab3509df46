//! A commit and a change, as the history tools' replies have them.

use std::fmt;
use std::ops::Not;

use serde::Serialize;

use crate::history::{Delta, Details};
use crate::text;

const MAX_SUBJECT_CHARS: usize = 400;
const MAX_NAME_CHARS: usize = 120;

/// Who made a commit, when and why.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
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
    /// Whether it is a merge. Its changes are then those against its first parent.
    #[serde(skip_serializing_if = "Not::not")]
    pub merge: bool,
    /// Whether a shallow clone starts here. What the commit seems to add may then be older.
    #[serde(skip_serializing_if = "Not::not")]
    pub shallow: bool,
}

/// What a commit did to one document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The path after the commit, or the last one of a deleted file.
    pub path: String,
    /// What happened to it.
    pub status: ChangeStatus,
    /// Where a renamed or copied file came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
}

/// What happened to a document in a commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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
    pub(super) fn of(details: &Details) -> Self {
        Self {
            hash: details.id.in_full(),
            author: text::shorten(&details.author, MAX_NAME_CHARS),
            email: text::shorten(&details.email, MAX_NAME_CHARS),
            date: details.date.clone(),
            subject: text::shorten(&details.subject(), MAX_SUBJECT_CHARS),
            merge: details.merged_into.is_some(),
            shallow: details.cut_off,
        }
    }
}

/// A commit on one line of a list, with at most `chars` characters of its author and of its subject.
pub(super) fn heading(details: &Details, chars: usize) -> String {
    let day = details.date.split('T').next().unwrap_or_default();
    let author = text::inline(&details.author, chars.min(MAX_NAME_CHARS));
    let subject = text::inline(&details.subject(), chars.min(MAX_SUBJECT_CHARS));
    let remark = match details {
        Details { cut_off: true, .. } => " [the shallow clone starts here]",
        Details { merged_into: Some(_), .. } => " [merge, against its first parent]",
        _ => "",
    };
    format!("{} {day} {author}: {subject}{remark}", details.id)
}

impl Change {
    pub(super) fn of(delta: &Delta) -> Self {
        let (status, source) = match delta {
            Delta::Added(_) => (ChangeStatus::Added, None),
            Delta::Deleted(_) => (ChangeStatus::Deleted, None),
            Delta::Modified(..) => (ChangeStatus::Modified, None),
            Delta::Renamed(old, _) => (ChangeStatus::Renamed, Some(old)),
            Delta::Copied(old, _) => (ChangeStatus::Copied, Some(old)),
        };
        let old_path = source.map(|old| old.path.as_str().to_owned());
        Self { path: delta.path().as_str().to_owned(), status, old_path }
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

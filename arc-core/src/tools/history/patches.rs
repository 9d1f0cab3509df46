//! Patches on a page: what `show_commit` and `git_diff` share.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::commit::Change;
use super::paging::{self, Position};
use super::word_patch;
use crate::budget::{Page, Placed};
use crate::error::Result;
use crate::history::{self, Diff, Repository, TextDiff};
use crate::policy::Glob;
use crate::text;

/// A page ends at the end of a line if one lies within this many bytes of where it is full.
const MAX_BYTES_GIVEN_UP: usize = 400;

/// A change with its patch, or with a piece of a patch that is too long for one reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FilePatch {
    /// The document, and what happened to it.
    #[serde(flatten)]
    pub change: Change,
    /// A unified diff of the decoded text, or its changed words if those were asked for.
    /// Empty if the text is the same or cannot be shown.
    pub patch: String,
    /// Why the patch is empty. With `files_only`, the lines added and removed, as `+3 -1`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether the patch goes on in the first item of the next page.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub continues: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub detail: Detail,
    /// Whether something stands on the page before the first patch.
    pub below_title: bool,
}

/// How much is shown of a change.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) enum Detail {
    Lines,
    Words,
    /// Only how many lines were added and removed.
    Counts,
}

/// Puts on the page the patches that fit, and returns them with where the next page starts.
pub(super) fn fill(
    page: &mut Page,
    repository: &Repository,
    changes: &[history::Change],
    from: Option<Position>,
    style: Style,
) -> Result<(Vec<FilePatch>, Option<Position>)> {
    let (first, mut offset) = from.map(|from| from.among(changes)).transpose()?.unwrap_or_default();
    let mut files = Vec::new();
    for (index, changed) in changes.iter().enumerate().skip(first) {
        let offset = std::mem::take(&mut offset);
        let from = |taken| Some(Position::new(index, offset + taken, changed));
        let (hunks, note) = hunks(repository.diff(changed)?, changed, style.detail);
        let (change, body) = (Change::of(changed), paging::rest_of(&hunks, offset)?);
        let gap =
            if style.below_title || (index > first && style.detail != Detail::Counts) { "\n" } else { "" };
        let label = match &note {
            Some(note) => format!("{gap}{change} [{note}]"),
            None if offset > 0 => format!("{gap}{change} [continued]\n"),
            None => format!("{gap}{change}\n"),
        };
        let Some(taken) = put(page, &label, body) else { return Ok((files, from(0))) };
        let header = if offset == 0 && taken > 0 && style.detail == Detail::Lines {
            header(changed)
        } else {
            String::new()
        };
        let (patch, continues) = (header + &body[..taken], taken < body.len());
        files.push(FilePatch { change, patch, note, continues });
        if continues {
            return Ok((files, from(taken)));
        }
    }
    Ok((files, None))
}

/// The changes that the patterns choose. A renamed document answers to both its names.
pub(super) fn matching(mut changes: Vec<history::Change>, glob: &Glob) -> Vec<history::Change> {
    changes.retain(|change| {
        glob.matches(change.path()) || change.before().is_some_and(|old| glob.matches(old.path()))
    });
    changes
}

/// What a page that has more says of its patches.
pub(super) fn summary(files: &[FilePatch], total: usize) -> String {
    let cut = if files.last().is_some_and(|file| file.continues) { ", the last one cut" } else { "" };
    format!("{} of {}{cut}", files.len(), text::counted(total, "file"))
}

/// Places as much of `body` as fits, in whole lines where it can. Returns how many bytes that is.
pub(super) fn put(page: &mut Page, label: &str, body: &str) -> Option<usize> {
    // The page ends each item with a newline of its own.
    let unended = |lines: &'_ str| lines.len() - usize::from(lines.ends_with('\n'));
    let mut trial = page.clone();
    let taken = match trial.place(label, &body[..unended(body)]) {
        Placed::Whole => body.len(),
        Placed::Nothing => return None,
        Placed::Part(bytes) => {
            let line_end = body[..bytes].rfind('\n').filter(|end| bytes - end <= MAX_BYTES_GIVEN_UP);
            match line_end {
                Some(end) if page.push(&[label, &body[..end]].concat()) => return Some(end + 1),
                _ => bytes,
            }
        }
    };
    *page = trial;
    Some(taken)
}

/// The hunks, or why there are none.
fn hunks(diff: Diff, change: &history::Change, detail: Detail) -> (String, Option<String>) {
    use history::Change::{Added, Deleted, Modified};

    let note = match (diff, change) {
        (Diff::Text(diff), _) => match detail {
            Detail::Lines => return (diff.unified(), None),
            Detail::Counts => return (String::new(), Some(counts(&diff))),
            Detail::Words => match word_patch::of(&diff) {
                hunks if hunks.is_empty() => "only its wrapping or spacing changed",
                hunks => return (hunks, None),
            },
        },
        (Diff::SameContent, Modified(..)) => "only its mode changed",
        (Diff::SameContent, _) => "unchanged",
        (Diff::SameText, Added(_) | Deleted(_)) => "empty",
        (Diff::SameText, _) => "only its encoding or line endings changed",
        (Diff::Binary, _) => "not text",
        (Diff::Missing, _) => "not in this partial clone",
        (Diff::TooLarge, _) => "over 32 MiB",
    };
    (String::new(), Some(note.to_owned()))
}

/// `+3 -1`, in lines.
fn counts(diff: &TextDiff) -> String {
    let (mut added, mut removed) = (0, 0);
    for edit in diff.lines() {
        added += text::lines(&diff.after()[edit.after]).count();
        removed += text::lines(&diff.before()[edit.before]).count();
    }
    format!("+{added} -{removed}")
}

/// Only `data` has these lines, for programs that apply patches. The text has named the file already.
fn header(change: &history::Change) -> String {
    let [old, new] = [("a", change.before()), ("b", change.after())].map(|(side, version)| {
        match version.map(|version| text::inline(version.path(), usize::MAX)) {
            // The tab is how `patch` knows where a name with spaces ends.
            Some(path) if path.contains(' ') => format!("{side}/{path}\t"),
            Some(path) => format!("{side}/{path}"),
            None => "/dev/null".into(),
        }
    });
    format!("--- {old}\n+++ {new}\n")
}

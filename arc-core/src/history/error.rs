use std::path::{Path, PathBuf};

use super::CommitId;
use crate::error::{Code, Error};
use crate::policy::DocPath;
use crate::text::{self, MAX_DOCUMENT_BYTES};

const REVISIONS: &str = "give HEAD, HEAD~n, or at least 7 digits of a hash from `git_log`";

/// No message quotes gix on an object: its words may hold a name or a hash that is out of scope.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HistoryError {
    #[error("the work folder is no longer in a Git repository")]
    NoRepository,
    #[error("the repository keeps its references in a reftable, which Arc cannot read")]
    Reftable,
    #[error("the repository belongs to another user")]
    OtherOwner(PathBuf),
    #[error("the repository's core.worktree setting points away from the folder that holds its .git")]
    ForeignWorktree,
    #[error("the repository's {0} cannot be read")]
    Unopenable(&'static str),
    #[error("the repository has a damaged object")]
    Damaged,
    #[error("this clone lacks that part of the history")]
    Missing,
    #[error("that version is larger than {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    #[error("a commit changes more than a million documents")]
    TooManyChanges,
    #[error("{0} is not text in that commit")]
    Binary(DocPath),
    #[error("\"{}\" is not a hash, HEAD or HEAD~n", text::inline(.0, 80))]
    NotARevision(String),
    #[error("the repository has no commits yet")]
    Unborn,
    #[error("{} is not a commit that HEAD descends from", text::inline(given, 80))]
    NotAnAncestor { given: String, shallow: bool },
    #[error("{} goes back too far: the oldest is HEAD~{oldest}", text::inline(given, 80))]
    BeforeTheRoot { given: String, oldest: usize, shallow: bool },
    #[error("more than one commit starts with {0}")]
    Ambiguous(String),
    #[error("the history, or what is in scope, has changed since that cursor was given")]
    StaleCursor,
    #[error("{path} is not in commit {commit}")]
    Absent { path: DocPath, commit: CommitId },
    /// A refusal by the scope, or the end of the call.
    #[error(transparent)]
    Refused(#[from] Error),
}

impl From<HistoryError> for Error {
    fn from(error: HistoryError) -> Self {
        use HistoryError::*;

        let message = error.to_string();
        let (code, hint) = match error {
            Refused(error) => return error,
            NoRepository => (Code::ToolUnavailable, "the other document tools still work".into()),
            Reftable => {
                (Code::UnsupportedRepository, "convert it with: git refs migrate --ref-format=files".into())
            }
            OtherOwner(top) => (Code::UnsupportedRepository, trust_hint(&top)),
            ForeignWorktree => {
                (Code::UnsupportedRepository, "remove it with: git config --unset core.worktree".into())
            }
            Unopenable(_) => (Code::UnsupportedRepository, "see what Git says of it: git status".into()),
            Damaged => (Code::Unreadable, "find the damage with: git fsck".into()),
            Missing => (
                Code::Unreadable,
                "Arc never fetches; complete a partial clone with: git fetch --refetch --no-filter".into(),
            ),
            TooLarge => (Code::TooLarge, "find a smaller version with `git_log`".into()),
            Binary(_) => (Code::Unreadable, "find another version with `git_log`".into()),
            TooManyChanges => (Code::TooLarge, "ask `git_log` for a smaller folder".into()),
            Unborn => (Code::InvalidRevision, "read the work folder with `read_file`".into()),
            NotAnAncestor { shallow: true, .. } | BeforeTheRoot { shallow: true, .. } => (
                Code::InvalidRevision,
                "this shallow clone cuts off older commits; get them with: git fetch --unshallow".into(),
            ),
            NotARevision(_) | NotAnAncestor { .. } | BeforeTheRoot { .. } => {
                (Code::InvalidRevision, REVISIONS.into())
            }
            Ambiguous(_) => (Code::InvalidRevision, "give more digits".into()),
            StaleCursor => (Code::StaleCursor, "start again without the cursor".into()),
            Absent { .. } => (Code::NotFound, "find a commit that has it with `git_log`".into()),
        };
        Self::new(code, message).with_hint(hint)
    }
}

fn trust_hint(top: &Path) -> String {
    let quoted = top.to_string_lossy().replace('\'', r"'\''");
    format!("if you trust it, say so with: git config --global --add safe.directory '{quoted}'")
}

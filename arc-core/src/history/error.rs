use std::path::PathBuf;

use super::id::CommitId;
use crate::error::{Code, Remedy};
use crate::text::{MAX_DOCUMENT_BYTES, inline};

/// A result whose error is the history's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(super) type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why the history could not answer.
///
/// A message never names what is out of scope. A `source()` may, so it is not for an agent to see, and
/// the conversion to [`arc_core::Error`](crate::Error) leaves it out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Neither the folder nor one above it has a `.git`.
    #[error("the work folder is not in a Git repository")]
    NoRepository,
    /// Another user owns the repository at this folder, and `safe.directory` does not name it.
    #[error("the repository belongs to another user")]
    OtherOwner(PathBuf),
    /// The commits' paths would not be those of the folder.
    #[error("the repository's core.worktree setting points away from the folder that holds its .git")]
    ForeignWorktree,
    /// The repository cannot be opened.
    #[error("the repository's {part} cannot be read")]
    #[non_exhaustive]
    Open {
        /// Which part is at fault, such as `HEAD`.
        part: &'static str,
        /// What went wrong with it.
        source: Source,
    },
    /// An object cannot be read or parsed.
    #[error("the repository has a damaged object")]
    Damaged(#[source] Option<Source>),
    /// A partial clone has not fetched an object that the answer needs.
    #[error("this clone lacks that part of the history")]
    Missing,
    /// A version of a document is over the limit of size.
    #[error("that version is larger than {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    /// Two commits differ in too many documents.
    #[error("a commit changes more than a million documents")]
    TooManyChanges,
    /// The document at this path is not text.
    #[error("{} is not text in that commit", inline(.0, 200))]
    Binary(String),
    /// These words do not have the form of a commit's name.
    #[error("\"{}\" is not a hash, HEAD or HEAD~n", inline(.0, 80))]
    NotARevision(String),
    /// HEAD names no commit.
    #[error("the repository has no commits yet")]
    NoCommits,
    /// No ancestor of HEAD has such a hash. Whether another commit has it is not told.
    #[error("{} is not a commit that HEAD descends from", inline(given, 80))]
    #[non_exhaustive]
    NotAnAncestor {
        /// The digits that were asked for.
        given: String,
        /// Whether a shallow clone may have cut it off.
        shallow: bool,
    },
    /// `HEAD~n` lies before the first commit.
    #[error("{} goes back too far: the oldest is HEAD~{oldest}", inline(given, 80))]
    #[non_exhaustive]
    BeforeTheRoot {
        /// What was asked for.
        given: String,
        /// The largest `n` that names a commit.
        oldest: usize,
        /// Whether a shallow clone cuts the history off there.
        shallow: bool,
    },
    /// Several ancestors' hashes start with these digits.
    #[error("more than one commit starts with {0}")]
    Ambiguous(String),
    /// HEAD no longer descends from the commit at which a walk began.
    #[error("the history, or what is in scope, has changed since that cursor was given")]
    StaleBookmark,
    /// A commit has no document at a path.
    #[error("{} is not in commit {commit}", inline(path, usize::MAX))]
    #[non_exhaustive]
    NotInCommit {
        /// The document.
        path: String,
        /// The commit.
        commit: CommitId,
    },
    /// No commit has a document at or under this path.
    #[error("no commit has a document at {}", inline(.0, 200))]
    UnknownPath(String),
    /// The path lies in the repository at this folder, which [`Repository::open_at`](super::Repository::open_at) opens.
    #[error("{} is a repository of its own", inline(.0, 200))]
    NestedRepository(String),
    /// The path lies in the submodule at this folder, whose history is not on this machine.
    #[error("{} is a submodule that is not checked out", inline(.0, 200))]
    SubmoduleMissing(String),
    /// These words are not a [`DateBound`](super::DateBound).
    #[error("\"{}\" is not a date or a time", inline(.0, 80))]
    NotADate(String),
    /// A refusal by the scope, or the end of the work by its [`Cancel`](crate::Cancel).
    #[error(transparent)]
    Refused(#[from] crate::Error),
    /// The `.git` in this inner folder leads to a repository that does not know the folder as its own.
    #[error("the .git in {} leads to another folder's repository", inline(.0, 200))]
    BorrowedRepository(String),
}

impl Error {
    /// The kind of error.
    pub fn code(&self) -> Code {
        match self {
            Self::NoRepository => Code::ToolUnavailable,
            Self::OtherOwner(_) | Self::ForeignWorktree | Self::BorrowedRepository(_) | Self::Open { .. } => {
                Code::UnsupportedRepository
            }
            Self::Damaged(_) | Self::Missing | Self::Binary(_) => Code::Unreadable,
            Self::TooLarge | Self::TooManyChanges => Code::TooLarge,
            Self::NotARevision(_)
            | Self::NoCommits
            | Self::NotAnAncestor { .. }
            | Self::BeforeTheRoot { .. }
            | Self::Ambiguous(_) => Code::InvalidRevision,
            Self::StaleBookmark => Code::StaleCursor,
            Self::NotInCommit { .. }
            | Self::UnknownPath(_)
            | Self::NestedRepository(_)
            | Self::SubmoduleMissing(_) => Code::NotFound,
            Self::NotADate(_) => Code::InvalidArgument,
            Self::Refused(error) => error.code(),
        }
    }

    pub(super) fn damaged(source: impl Into<Source>) -> Self {
        Self::Damaged(Some(source.into()))
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        use Error::*;

        let plain = Self::new(error.code(), error.to_string());
        if let Some(source) = std::error::Error::source(&error) {
            tracing::debug!(%source, "{error}");
        }
        plain.with_remedy(match error {
            Refused(error) => return error,
            NoRepository => Remedy::advice("the other document tools still work"),
            OtherOwner(top) => Remedy::advice(format!(
                "if you trust it, say so with: git config --global --add safe.directory '{}'",
                top.to_string_lossy().replace('\'', r"'\''")
            )),
            ForeignWorktree => Remedy::advice("remove it with: git config --unset core.worktree"),
            BorrowedRepository(_) => {
                Remedy::advice("if it is a worktree that was moved, run there: git worktree repair")
            }
            Open { .. } => Remedy::advice("see what Git says of it: git status"),
            Damaged(_) => Remedy::advice("find the damage with: git fsck"),
            Missing => Remedy::advice(
                "Arc never fetches; complete a partial clone with: git fetch --refetch --no-filter",
            ),
            TooLarge => Remedy::call("find a smaller version", "git_log"),
            Binary(path) => Remedy::call("find another version", "git_log").with("path", path),
            TooManyChanges => Remedy::repeat("ask for a smaller folder", "path", ()),
            NoCommits => Remedy::call("read the work folder", "read_file"),
            NotAnAncestor { shallow: true, .. } | BeforeTheRoot { shallow: true, .. } => Remedy::advice(
                "this shallow clone cuts off older commits; get them with: git fetch --unshallow",
            ),
            NotARevision(_) | NotAnAncestor { .. } | BeforeTheRoot { .. } => {
                Remedy::call("give HEAD, HEAD~n, or at least 7 digits of a hash; find one", "git_log")
            }
            Ambiguous(_) => Remedy::advice("give more digits"),
            StaleBookmark => Remedy::advice("start again without the cursor"),
            NotInCommit { .. } => Remedy::call("find a commit that has it", "git_log"),
            UnknownPath(_) => Remedy::call("it may not be committed yet; check the path", "list_files"),
            NestedRepository(folder) => Remedy::call("see its commits", "git_log").with("path", folder),
            SubmoduleMissing(_) => Remedy::advice("get it with: git submodule update --init --recursive"),
            NotADate(_) => Remedy::advice("write 2024-03-01, 2024-03, 2024-03-01T09:30:00Z or 2 weeks ago"),
        })
    }
}

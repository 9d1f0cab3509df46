use std::io;

use crate::error::Code;
use crate::platform::stat;
use crate::policy::Scope;
use crate::text::{self, MAX_DOCUMENT_BYTES};

/// A result whose error is the workspace's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a [`Workspace`](super::Workspace) gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path is outside the folder, hidden, denied, behind a link, or not a Markdown file's.
    #[error("{} is out of scope", shown(.0))]
    OutOfScope(String),
    /// The path is empty or too long, or holds a NUL.
    #[error(transparent)]
    InvalidPath(crate::Error),
    /// Nothing is at the path.
    #[error("{}: {}", shown(.0), Fault::Missing)]
    NotFound(String),
    /// The file is not text.
    #[error("{}: {}", shown(.0), Fault::Binary)]
    Binary(String),
    /// The file or the buffer is over 32 MiB.
    #[error("{}: {}", shown(.0), Fault::TooLarge)]
    TooLarge(String),
    /// The system refused to open or read it.
    #[error("{}: unreadable", shown(path))]
    #[non_exhaustive]
    Io {
        /// Empty for the work folder itself.
        path: String,
        /// What the system said.
        source: io::Error,
    },
    /// The work folder is no longer where the scope found it.
    #[error("the work folder has been moved or deleted")]
    FolderGone,
    /// The folder is over a limit, which this names.
    #[error("the work folder holds over {0}")]
    FolderTooLarge(String),
    /// The open buffers would be over a limit, which this names.
    #[error("at most {0} can be open")]
    TooManyBuffers(String),
    /// A text is no [`Condition`](super::Condition).
    #[error("the condition \"{}\" {problem}", text::inline(condition, 80))]
    #[non_exhaustive]
    InvalidCondition {
        /// The text.
        condition: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The workspace's [`Cancel`](crate::Cancel) stopped the call.
    #[error(transparent)]
    Interrupted(crate::Error),
}

fn shown(path: &str) -> String {
    if path.is_empty() { "the work folder".into() } else { text::inline(path, 200) }
}

impl Error {
    /// The kind of error, as a tool would report it.
    pub fn code(&self) -> Code {
        match self {
            Self::OutOfScope(_) => Code::OutOfScope,
            Self::InvalidPath(error) | Self::Interrupted(error) => error.code(),
            Self::NotFound(_) | Self::FolderGone => Code::NotFound,
            Self::Binary(_) | Self::Io { .. } => Code::Unreadable,
            Self::TooLarge(_) | Self::FolderTooLarge(_) | Self::TooManyBuffers(_) => Code::TooLarge,
            Self::InvalidCondition { .. } => Code::InvalidArgument,
        }
    }

    /// Why one file in scope gave no text, without its path. `None` for an error of another kind.
    pub fn reason(&self) -> Option<String> {
        let fault = match self {
            Self::NotFound(_) => Fault::Missing,
            Self::Binary(_) => Fault::Binary,
            Self::TooLarge(_) => Fault::TooLarge,
            Self::Io { source, .. } => Fault::Io(stat::error_number(source)),
            _ => return None,
        };
        Some(fault.to_string())
    }

    /// The scope's refusal of `path`.
    pub(super) fn refused(path: &str, refusal: crate::Error) -> Self {
        match refusal.code() {
            Code::OutOfScope => Self::OutOfScope(path.to_owned()),
            _ => Self::InvalidPath(refusal),
        }
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        let (code, mut message) = (error.code(), error.to_string());
        let hint = match error {
            Error::OutOfScope(path) => return Scope::refusal(&path),
            Error::InvalidPath(error) | Error::Interrupted(error) => return error,
            Error::NotFound(_) => "check how the path is spelled",
            Error::Binary(_) => "if it is meant to be text, save it as UTF-8",
            Error::TooLarge(_) => "split it into smaller files",
            Error::Io { source, .. } => {
                message = format!("{message}: {source}");
                "check its permissions"
            }
            Error::FolderGone => "put it back, or open a room where it is now",
            Error::FolderTooLarge(_) => "choose a smaller folder, or deny or ignore a part of this one",
            Error::TooManyBuffers(_) => "close the buffers of saved documents",
            Error::InvalidCondition { .. } => {
                "write status=draft, status!=done, date>=2025-01-01, or a bare key"
            }
        };
        Self::new(code, message).with_hint(hint)
    }
}

/// Why a path gave no text, in a form that a cache can keep. The wording completes "path: ".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("no such file")]
    Missing,
    #[error("behind a link, or not a regular file")]
    NotRegular,
    #[error("the work folder is gone")]
    FolderGone,
    #[error("binary, not text")]
    Binary,
    #[error("too large: over {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    #[error("its name is not UTF-8, or its path is too long")]
    BadName,
    #[error("unreadable: {}", io::Error::from_raw_os_error(*.0))]
    Io(i32),
}

impl Fault {
    /// The error for a caller who asked for `path`.
    pub(super) fn about(self, path: &str) -> Error {
        let path = path.to_owned();
        match self {
            Self::Missing | Self::BadName => Error::NotFound(path),
            Self::NotRegular => Error::OutOfScope(path),
            Self::FolderGone => Error::FolderGone,
            Self::Binary => Error::Binary(path),
            Self::TooLarge => Error::TooLarge(path),
            Self::Io(number) => Error::Io { path, source: io::Error::from_raw_os_error(number) },
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if stat::is_missing(&error) {
            Self::Missing
        } else if stat::is_link_or_socket(&error) {
            Self::NotRegular
        } else {
            Self::Io(stat::error_number(&error))
        }
    }
}

use std::io;

use rustix::io::Errno;

use crate::error::{Code, Error};
use crate::policy::Scope;
use crate::text::{self, MAX_DOCUMENT_BYTES};

/// Why a path gave no text. The wording completes "path: ".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("no such file")]
    Missing,
    #[error("behind a link, or not a regular file")]
    NotPlain,
    #[error("the work folder is gone")]
    FolderGone,
    #[error("binary, not text")]
    Binary,
    #[error("too large: over {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    #[error("its name is not UTF-8, or its path is too long")]
    BadName,
    #[error("unreadable: {0}")]
    Io(Errno),
}

impl Fault {
    /// The refusal for a caller who asked for `path`.
    pub(crate) fn about(self, path: &str) -> Error {
        let shown = if path.is_empty() { "the work folder".into() } else { text::inline(path, 200) };
        let (code, hint) = match self {
            Self::NotPlain => return Scope::refusal(path),
            Self::FolderGone => {
                return Error::new(Code::NotFound, "the work folder has been moved or deleted")
                    .with_hint("ask the operator to put it back, or to open a room where it is now");
            }
            Self::Missing => (Code::NotFound, "`list_files` shows what there is"),
            Self::TooLarge => (Code::TooLarge, "ask the operator to split it"),
            Self::Binary => (Code::Unreadable, "if it is meant to be text, save it as UTF-8"),
            Self::BadName => (Code::Unreadable, "ask the operator to rename it"),
            Self::Io(_) => (Code::Unreadable, "ask the operator to check its permissions"),
        };
        Error::new(code, format!("{shown}: {self}")).with_hint(hint)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Errno::from_io_error(&error).unwrap_or(Errno::IO).into()
    }
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        match errno {
            Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG => Self::Missing,
            // What opening gives for a link that may not be followed, and for a socket.
            Errno::LOOP | Errno::NXIO => Self::NotPlain,
            other => Self::Io(other),
        }
    }
}

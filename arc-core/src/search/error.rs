use crate::error::Code;
use crate::{text, workspace};

/// A result whose error is the search's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a search gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The documents could not be read, or the work was stopped.
    #[error(transparent)]
    Workspace(#[from] workspace::Error),
    /// The text of a pattern is empty.
    #[error("the text to find is empty")]
    EmptyPattern,
    /// The text of a pattern holds a line break.
    #[error("the text to find holds a line break, and a match lies within one line")]
    LineBreak,
    /// The text of a pattern is no regular expression, or too large a one.
    #[error("the text to find is not a regular expression")]
    InvalidRegex(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The kind of error, as a tool would report it.
    pub fn code(&self) -> Code {
        match self {
            Self::Workspace(error) => error.code(),
            Self::EmptyPattern | Self::LineBreak | Self::InvalidRegex(_) => Code::InvalidArgument,
        }
    }

    pub(super) fn interrupted(reason: crate::Error) -> Self {
        workspace::Error::Interrupted(reason).into()
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        let (code, message) = (error.code(), error.to_string());
        match error {
            Error::Workspace(error) => error.into(),
            Error::EmptyPattern => Self::new(code, message),
            Error::LineBreak => Self::new(code, message).with_hint("search for one of its lines"),
            Error::InvalidRegex(source) => {
                // The lines before the last repeat the pattern, with a caret under the fault.
                let cause = source.to_string();
                let cause = cause.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
                Self::new(code, format!("{message}: {}", text::inline(cause, 200)))
                    .with_hint(r"put \ before a special character that is meant as itself")
            }
        }
    }
}

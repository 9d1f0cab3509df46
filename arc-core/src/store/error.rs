use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use super::database::FORMAT;
use crate::error::{Code, Error};

#[derive(Debug, thiserror::Error)]
pub(super) enum StoreError {
    #[error("another host owns the state directory {}", .0.display())]
    Locked(PathBuf),
    #[error("the state directory {} has format {found}, and this Arc reads up to format {FORMAT}", dir.display())]
    NewerFormat { dir: PathBuf, found: i64 },
    #[error("a crash interrupted a write in {}, and there is no writable place to undo it", .0.display())]
    Interrupted(PathBuf),
    #[error("cannot {doing} {}: {source}", path.display())]
    Io { doing: &'static str, path: PathBuf, source: io::Error },
    #[error("cannot use the database in the state directory: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("this room holds {held} bytes of evidence, and {adding} more would pass its limit of {quota}")]
    OverQuota { held: u64, adding: u64, quota: u64 },
    #[error("this room already holds {0} artifacts, which is the most it may")]
    TooMany(u64),
    #[error("this `request_id` was used with other arguments, for artifact {0}")]
    Conflict(String),
    #[error("the room has been removed, or its host has shut down")]
    Closed,
}

impl StoreError {
    /// For `map_err`: "cannot `doing` `path`".
    pub(super) fn io(doing: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { doing, path: path.to_owned(), source }
    }

    pub(super) fn database_code(&self) -> Option<ErrorCode> {
        if let Self::Database(error) = self { error.sqlite_error_code() } else { None }
    }

    fn hint(&self) -> &'static str {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        const FULL: &str = "free some disk space and try again; what was saved before is unharmed";
        match (self, self.database_code()) {
            (Self::Locked(_), _) => "stop that host (arc daemon stop), or use another state directory",
            (Self::NewerFormat { .. }, _) => {
                "upgrade Arc, or use another state directory; nothing was changed"
            }
            (Self::Interrupted(_), _) => "open the state directory once as its owner (arc daemon start)",
            (Self::OverQuota { .. } | Self::TooMany(_), _) => {
                "ask the operator to remove artifacts that are no longer needed (arc artifact remove)"
            }
            (Self::Conflict(_), _) => "use a new `request_id`, or repeat the first call exactly",
            (Self::Closed, _) => "open the room again",
            (Self::Io { source, .. }, _)
                if matches!(source.kind(), StorageFull | QuotaExceeded | FileTooLarge) =>
            {
                FULL
            }
            (_, Some(ErrorCode::DiskFull)) => FULL,
            (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => {
                "it is damaged: restore the state directory from a backup, or move it aside to start afresh"
            }
            (_, Some(ErrorCode::DatabaseBusy)) => {
                "another program has it open for writing; close that and try again"
            }
            _ => "check that the state directory is a folder that you may use, on a disk with free space",
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::Locked(_) => Code::StateLocked,
            StoreError::Conflict(_) => Code::RequestConflict,
            StoreError::Closed => Code::Cancelled,
            _ => Code::Storage,
        };
        Self::new(code, error.to_string()).with_hint(error.hint())
    }
}

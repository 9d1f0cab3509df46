use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::error::{Code, Error, Remedy};

#[derive(Debug, thiserror::Error)]
pub(super) enum StoreError {
    #[error("another host owns the state directory {}", .0.display())]
    Locked(PathBuf),
    #[error("the state directory {} has format {found}, and this Arc reads up to format {known}", dir.display())]
    NewerFormat { dir: PathBuf, found: i64, known: i64 },
    #[error("the state directory {} has held rooms or evidence, but its arc.db is missing or empty", .0.display())]
    Lost(PathBuf),
    #[error("the arc.db in {} has been replaced while in use", .0.display())]
    Replaced(PathBuf),
    #[error("the database in the state directory is damaged: {0}")]
    Damaged(String),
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
    #[error("this room already has {0} flows, which is the most it may")]
    TooManyFlows(u32),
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

    fn remedy(&self) -> Remedy {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        const FULL: &str = "free some disk space and try again; what was saved before is unharmed";
        Remedy::advice(match (self, self.database_code()) {
            (Self::Locked(_), _) => {
                return Remedy::operator("use another state directory, or stop that host", "arc daemon stop");
            }
            (Self::Replaced(_), _) => return Remedy::operator("have it opened anew", "arc daemon stop"),
            (Self::Interrupted(_), _) => {
                return Remedy::operator("have its owner open it once", "arc daemon start");
            }
            (Self::OverQuota { .. } | Self::TooMany(_), _) => {
                return Remedy::operator(
                    "remove artifacts that are no longer needed",
                    "arc artifact remove ID",
                );
            }
            (Self::TooManyFlows(_), _) => return Remedy::operator("remove one", "arc flow remove NAME"),
            (Self::NewerFormat { .. }, _) => {
                "upgrade Arc, or use another state directory; nothing was changed"
            }
            (Self::Conflict(_), _) => "use a new request id, or repeat the first call exactly",
            (Self::Closed, _) => "open the room again",
            (Self::Io { source, .. }, _)
                if matches!(source.kind(), StorageFull | QuotaExceeded | FileTooLarge) =>
            {
                FULL
            }
            (_, Some(ErrorCode::DiskFull)) => FULL,
            (Self::Lost(_) | Self::Damaged(_), _)
            | (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => {
                "the directory is damaged, and nothing in it was deleted: stop its host and restore arc.db from a \
                 backup, or move the whole directory aside, which keeps the images in its blobs folder, and set \
                 each room's deny and budget again"
            }
            (_, Some(ErrorCode::DatabaseBusy)) => {
                "another program has it open for writing; close that and try again"
            }
            _ => "check that the state directory is a folder that you may use, on a disk with free space",
        })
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
        Self::new(code, error.to_string()).with_remedy(error.remedy())
    }
}

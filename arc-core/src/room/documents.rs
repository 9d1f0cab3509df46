//! A room's workspace and its search index.

use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::policy::DocPath;

#[derive(Debug)]
pub(crate) struct Documents {
    folder: PathBuf,
}

impl Documents {
    /// Touches no file: a host makes one for every saved room.
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    pub(crate) fn read(&self, path: &DocPath) -> Result<String> {
        let bytes = std::fs::read(self.folder.join(path.as_str()));
        let decoded = bytes.ok().and_then(crate::text::decode);
        decoded
            .map(|decoded| decoded.text)
            .ok_or_else(|| Error::new(Code::NotFound, format!("cannot read {path}")))
    }

    /// Lets go of the index and its watches, without blocking.
    pub(crate) fn release(&self) {}
}

//! Images on disk, each under its SHA-256. A file that has its final name is whole.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{DamageKind, Image, MAX_IMAGE_BYTES, StoreError, directory};

pub(super) const FOLDER: &str = "blobs";
const STAGED_PREFIX: &str = ".incoming-";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct BlobId {
    pub sha256: String,
    pub media_type: String,
}

#[derive(Debug, Clone)]
pub(super) struct Blobs {
    folder: PathBuf,
}

/// A durable copy under a temporary name, which is deleted unless it is placed. `None` if a good
/// copy was already in place.
pub(super) type Staged = Option<NamedTempFile>;

impl BlobId {
    /// The ending lets a viewer open a receipt's `path` as it is.
    fn file_name(&self) -> String {
        format!("{}.{}", self.sha256, self.media_type.trim_start_matches("image/"))
    }
}

impl Blobs {
    pub(super) fn open(dir: &Path) -> Result<Self, StoreError> {
        let folder = dir.join(FOLDER);
        if !folder.is_dir() {
            directory::make_folder(&folder)?;
            directory::sync(dir)?;
        }
        Ok(Self { folder })
    }

    pub(super) fn path(&self, blob: &BlobId) -> PathBuf {
        self.folder.join(blob.file_name())
    }

    /// The slow part of storing, which needs no lock. A damaged copy is written anew.
    pub(super) fn stage(&self, image: &Image) -> Result<Staged, StoreError> {
        if read(&self.path(&image.blob)).is_ok_and(|stored| stored == image.bytes) {
            return Ok(None);
        }
        directory::make_folder(&self.folder)?;
        let write = || {
            let mut file = tempfile::Builder::new().prefix(STAGED_PREFIX).tempfile_in(&self.folder)?;
            file.as_file_mut().write_all(&image.bytes)?;
            file.as_file().sync_all().map(|()| Some(file))
        };
        write().map_err(StoreError::io("write the image in", &self.folder))
    }

    /// Gives the blob its name. Under the store's lock, so that no removal comes between this and the receipt.
    pub(super) fn place(&self, image: &Image, staged: Staged) -> Result<(), StoreError> {
        let path = self.path(&image.blob);
        // The copy that `stage` found may have lost its last owner since.
        let staged = if staged.is_none() && !path.exists() { self.stage(image)? } else { staged };
        if let Some(file) = staged {
            file.persist(&path).map_err(|failure| StoreError::io("write", &path)(failure.error))?;
        }
        directory::sync(&self.folder)
    }

    pub(super) fn remove(&self, blob: &BlobId) {
        discard(&self.path(blob));
    }

    /// Deletes what a crash left behind, and no file that Arc did not name.
    pub(super) fn sweep(&self, owned: &[BlobId]) {
        let owned: HashSet<_> = owned.iter().map(BlobId::file_name).collect();
        let is_hash = |stem: &str| stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_litter = |name: &str| {
            name.starts_with(STAGED_PREFIX)
                || name.split_once('.').is_some_and(|(stem, _)| is_hash(stem)) && !owned.contains(name)
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(is_litter))
            .for_each(|e| discard(&e.path()));
    }
}

/// The file's bytes, if they are the ones that were stored.
pub(super) fn read_checked(path: &Path, sha256: &str) -> Result<Vec<u8>, DamageKind> {
    match read(path) {
        Ok(bytes) if super::sha256(&bytes) == sha256 => Ok(bytes),
        Ok(_) => Err(DamageKind::Changed),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(DamageKind::Missing),
        Err(_) => Err(DamageKind::Unreadable),
    }
}

/// Reads one byte more than a blob can have, which is enough to tell that it has grown.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn discard(path: &Path) {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            tracing::warn!(path = %path.display(), %error, "an unowned blob was not deleted");
        }
        _ => {}
    }
}

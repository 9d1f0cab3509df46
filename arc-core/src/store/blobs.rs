//! Images on disk, each under its SHA-256. A file that has its final name is whole.

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::error::StoreError;
use super::media::{self, BlobId, Image, MAX_IMAGE_BYTES};
use super::{directory, layout};

const STAGED_PREFIX: &str = ".incoming-";
const IN_DOUBT_PREFIX: &str = ".in-doubt-";

/// What can be wrong with an artifact's file. Saving the same bytes again repairs it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DamageKind {
    /// It is gone.
    Missing,
    /// Its bytes have another SHA-256.
    Changed,
    /// It is there, but cannot be read.
    Unreadable,
}

impl fmt::Display for DamageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Changed => "changed",
            Self::Unreadable => "unreadable",
        })
    }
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
        let folder = dir.join(layout::BLOBS);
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

    /// Notes the blobs that may be left without a receipt if the process dies before the mark is dropped.
    ///
    /// Where it cannot be written, as on a full disk, such a blob is set aside and not deleted.
    pub(super) fn mark_in_doubt<'a>(
        &self,
        blobs: impl IntoIterator<Item = &'a BlobId>,
    ) -> Option<NamedTempFile> {
        let mut mark = tempfile::Builder::new().prefix(IN_DOUBT_PREFIX).tempfile_in(&self.folder).ok()?;
        let names: String = blobs.into_iter().map(|blob| blob.file_name() + "\n").collect();
        mark.write_all(names.as_bytes()).ok().map(|()| mark)
    }

    /// Deletes what a crash left behind. Any other image without a receipt is somebody's evidence
    /// whose receipt was lost, and is set aside. No file that Arc did not name is touched.
    pub(super) fn sweep(&self, owned: &[BlobId]) {
        let owned: HashSet<_> = owned.iter().map(BlobId::file_name).collect();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        let marks = || names.iter().filter(|name| name.starts_with(IN_DOUBT_PREFIX));
        let marked: String =
            marks().filter_map(|name| fs::read_to_string(self.folder.join(name)).ok()).collect();
        let in_doubt: HashSet<_> = marked.lines().collect();

        let is_hash = |stem: &str| stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        for name in names.iter().filter(|name| !owned.contains(*name)) {
            if name.starts_with(STAGED_PREFIX) || in_doubt.contains(name.as_str()) {
                discard(&self.folder.join(name));
            } else if name.split_once('.').is_some_and(|(stem, _)| is_hash(stem)) {
                self.set_aside(name);
            }
        }
        marks().for_each(|name| discard(&self.folder.join(name)));
    }

    fn set_aside(&self, name: &str) {
        let unclaimed = self.folder.with_file_name(layout::UNCLAIMED);
        let moved = directory::make_folder(&unclaimed).is_ok()
            && fs::rename(self.folder.join(name), unclaimed.join(name)).is_ok();
        tracing::warn!(name, moved, folder = %unclaimed.display(), "an image has no receipt");
    }
}

/// The file's bytes, if they are the ones that were stored.
pub(super) fn read_checked(path: &Path, sha256: &str) -> Result<Vec<u8>, DamageKind> {
    match read(path) {
        Ok(bytes) if media::sha256(&bytes) == sha256 => Ok(bytes),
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

//! Whether a work folder is as it was. Only digests are kept, so no file's name can get out.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
#[cfg(feature = "git")]
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[cfg(feature = "git")]
use super::checkout::Checkout;
use super::files::{self, File};
use crate::cancel::Cancel;
use crate::error::Result;
#[cfg(feature = "git")]
use crate::history::{Repository, StagedFiles};
use crate::platform::stat::Stat;
use crate::policy::Scope;
use crate::text;
use crate::workspace::parallel;

/// A file that changed less long ago may change again and keep its times, since some disks count in 2 s.
const SETTLED_AFTER_SECONDS: i64 = 3;

type Hash = [u8; 32];

/// A work folder at one moment. The first two digests spare most checks from reading any file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FolderState {
    /// Of the paths, kinds and sizes. If it differs, the content does.
    layout: String,
    /// Of the inodes and times. If this and the layout are the same, the content is.
    times: Option<String>,
    /// Of all the bytes.
    content: String,
}

/// Looks at one work folder, and remembers what it need not read again.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    hashes: Mutex<HashMap<Vec<u8>, (Stat, Hash)>>,
    #[cfg(feature = "git")]
    checkout: Mutex<Option<Arc<Checkout>>>,
    #[cfg(feature = "git")]
    staged: StagedFiles,
}

/// The files of a work folder as they are now.
pub(crate) struct Scan<'a> {
    #[cfg(feature = "git")]
    checkout: Option<Arc<Checkout>>,
    scanner: &'a Scanner,
    folder: PathBuf,
    cancel: Cancel,
    files: Vec<File>,
    /// A file that last changed before this second has settled.
    settled: i64,
    layout: String,
    times: String,
    content: Option<String>,
}

impl Scanner {
    /// Walks the folder without `state`, the paths of Arc's own files. It blocks.
    pub(crate) fn scan(&self, scope: &Scope, state: &[PathBuf], cancel: &Cancel) -> Result<Scan<'_>> {
        let settled = jiff::Timestamp::now().as_second() - SETTLED_AFTER_SECONDS;
        #[cfg(feature = "git")]
        let (checkout, staged) = match Repository::open(scope.clone()).map(|found| found.with_cancel(cancel))
        {
            Ok(repository) => (Checkout::of(&repository, &self.checkout), self.staged.paths(&repository)),
            Err(_) => (None, None),
        };
        #[cfg(feature = "git")]
        let tracked =
            [checkout.as_deref().map_or(&[][..], Checkout::paths), staged.as_deref().unwrap_or_default()];
        #[cfg(not(feature = "git"))]
        let tracked = [];
        let files = files::list(scope.folder(), state, &tracked, cancel)?;
        let (mut layout, mut times) = (Sha256::new(), Sha256::new());
        for File { path, kind, stat } in &files {
            layout.update(path);
            layout.update([0, *kind as u8]);
            layout.update(stat.bytes.to_le_bytes());
            times.update(times_of(stat).as_flattened());
        }
        let [layout, times] = [layout, times].map(|digest| text::hex(&digest.finalize()));
        let (folder, cancel) = (scope.folder().to_owned(), cancel.clone());
        Ok(Scan {
            #[cfg(feature = "git")]
            checkout,
            scanner: self,
            folder,
            cancel,
            files,
            settled,
            layout,
            times,
            content: None,
        })
    }
}

impl Scan<'_> {
    /// The commit that is checked out, and whether the folder has changes on top of it if that can be told.
    pub(crate) fn commit(&mut self) -> Result<(Option<String>, Option<bool>)> {
        #[cfg(feature = "git")]
        if let Some(checkout) = self.checkout.clone() {
            let content = self.content()?;
            return Ok((
                Some(checkout.commit.clone()),
                checkout.differs(&self.folder, &self.files, &content, &self.cancel),
            ));
        }
        Ok((None, None))
    }

    /// Reads the files that have changed since they were last read.
    pub(crate) fn state(&mut self) -> Result<FolderState> {
        let all_settled = self.files.iter().all(|file| self.has_settled(file));
        Ok(FolderState {
            layout: self.layout.clone(),
            times: all_settled.then(|| self.times.clone()),
            content: self.content()?,
        })
    }

    pub(crate) fn is_as(&mut self, earlier: &FolderState) -> Result<bool> {
        Ok(self.layout == earlier.layout
            && (earlier.times.as_ref() == Some(&self.times) || self.content()? == earlier.content))
    }

    fn has_settled(&self, file: &File) -> bool {
        file.stat.changed.0 < self.settled
    }

    fn content(&mut self) -> Result<String> {
        if let Some(content) = &self.content {
            return Ok(content.clone());
        }
        let mut guard = parallel::lock(&self.scanner.hashes, &self.cancel)?;
        let known = &*guard;
        let recall =
            |file: &File| known.get(&file.path).filter(|(stat, _)| *stat == file.stat).map(|(_, hash)| *hash);
        let work = |buffer: &mut Vec<u8>, file: &File| match recall(file) {
            Some(hash) => (hash, false),
            None => (hash(&self.folder, file, buffer), true),
        };
        let hashes: Vec<_> =
            parallel::map_batched(&self.files, 64, &self.cancel, || vec![0; 64 << 10], work).collect();
        self.cancel.check()?;

        // What has been deleted is forgotten once it outweighs the rest.
        if guard.len() > 2 * self.files.len() {
            guard.clear();
        }
        let mut content = Sha256::new();
        for (file, (hash, was_read)) in self.files.iter().zip(hashes) {
            content.update(hash);
            if was_read && self.has_settled(file) {
                guard.insert(file.path.clone(), (file.stat, hash));
            }
        }
        Ok(self.content.insert(text::hex(&content.finalize())).clone())
    }
}

/// A file that cannot be read is known by its times, so that any change to it still counts.
fn hash(folder: &Path, file: &File, buffer: &mut [u8]) -> Hash {
    let mut read = || -> io::Result<Hash> {
        let (mut digest, mut content) = (Sha256::new(), file.open(folder)?);
        while let read @ 1.. = content.read(buffer)? {
            digest.update(&buffer[..read]);
        }
        Ok(digest.finalize().into())
    };
    read().unwrap_or_else(|_| Sha256::digest(times_of(&file.stat).as_flattened()).into())
}

fn times_of(Stat { id, modified, changed, .. }: &Stat) -> [[u8; 8]; 5] {
    [id.1.cast_signed(), modified.0, modified.1, changed.0, changed.1].map(i64::to_le_bytes)
}

//! The text of a folder's documents, kept in memory and brought up to date before each use.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use super::buffers::Buffers;
use super::cached_file::{CachedFile, Comparison};
use super::document::Document;
use super::documents::{Documents, Skipped};
use super::error::{Error, Fault, Result};
use super::filter::Filter;
use super::open::{Opener, Root};
use super::parallel::{self, Job};
use super::paths::keys_under;
use super::tree::{Region, Tree};
use crate::cancel::Cancel;
use crate::policy::{DocPath, Scope};
use crate::text::{self, MAX_DOCUMENT_BYTES};

const MAX_FOLDER_BYTES: u64 = 2 << 30;
/// Past this much text the rest is measured before it is read, so that a refusal comes early.
const UNMEASURED_BYTES: u64 = 256 << 20;
/// So few files are checked on every call, watched or not: it costs next to nothing, and sees even
/// a write through a hard link that was made a moment ago.
const FEW_FILES: usize = 32;
const FILES_PER_TASK: usize = 128;
const MANY_FILES: usize = 5000;

/// A call that is cancelled leaves it sound, and keeps what had been read.
#[derive(Debug)]
pub(super) struct Cache {
    tree: Tree,
    /// A file is read when a call first selects it.
    files: BTreeMap<DocPath, Option<CachedFile>>,
    /// Files to compare with the disk before they are next used.
    unverified: Vec<DocPath>,
    /// Files that are verified on every call.
    polled: BTreeSet<DocPath>,
    /// The last listing of everything, with its version of the buffers, for as long as it holds.
    whole: Option<(u64, Documents)>,
}

impl Cache {
    /// Unless it may `watch`, and the system lets it, every call walks the folder.
    pub(super) fn new(watch: bool) -> Self {
        Self {
            tree: Tree::new(watch),
            files: BTreeMap::new(),
            unverified: Vec::new(),
            polled: BTreeSet::new(),
            whole: None,
        }
    }

    /// The documents whose paths pass the filter, as they are now. While nothing changes, a listing
    /// of everything is the same value each time.
    pub(super) fn select(
        &mut self,
        scope: &Scope,
        buffers: &Buffers,
        filter: &Filter,
        job: Job,
    ) -> Result<Documents> {
        let root = self.refresh(scope, job.cancel)?;
        if let Some((version, whole)) = &self.whole
            && filter.passes_every_path()
            && *version == buffers.version()
        {
            return Ok(whole.clone());
        }
        let paths = self.selected(filter, job.cancel)?;
        if self.whole.is_none() {
            self.load(&root, &paths, job)?;
        }
        let (version, mut buffers) = buffers.all();
        buffers.retain(|buffer| {
            filter.matches_path(buffer.path()) && self.tree.would_list(scope, buffer.path())
        });
        let contents = self.files_at(&paths).filter_map(|(path, file)| Some((path, file?.content.clone())));
        let (saved, skipped) = self.partition(filter, contents);
        let documents = Documents::with_buffers(saved, skipped, buffers);
        if filter.passes_every_path() {
            self.whole = Some((version, documents.clone()));
        }
        Ok(documents)
    }

    /// Reads the files whose paths pass the filter and keeps none. Gives those whose text is
    /// `wanted`, and how many files there were.
    pub(super) fn scan(
        mut self,
        scope: &Scope,
        filter: &Filter,
        wanted: &(dyn Fn(&str) -> bool + Sync),
        job: Job,
    ) -> Result<(Documents, usize)> {
        let root = Root::open(scope.folder()).map_err(|fault| fault.about(""))?;
        self.tree.collect_changes(scope, &root);
        let regions = self.tree.rescan(scope, &root, job.cancel)?;
        let paths: Vec<_> = regions
            .iter()
            .flat_map(|region| &region.files)
            .filter(|path| filter.matches_path(path.as_str()))
            .collect();
        let held = AtomicU64::new(0);
        let read = |opener: &mut Opener, path: &&DocPath| {
            let content =
                opener.open(path.as_str()).and_then(|file| Ok((file.stat.modified, file.decode()?)));
            match content {
                Ok((_, decoded)) if !wanted(&decoded.text) => None,
                Ok((modified, decoded)) => (held.fetch_add(decoded.text.len() as u64, Ordering::Relaxed)
                    <= MAX_FOLDER_BYTES)
                    .then(|| Ok(Document::saved((*path).clone(), decoded, modified))),
                Err(fault) => Some(Err(fault)),
            }
        };
        let contents = parallel::map_batched(&paths, FILES_PER_TASK, job.cancel, || Opener::new(&root), read);
        job.cancel.check().map_err(Error::Interrupted)?;
        if held.load(Ordering::Relaxed) > MAX_FOLDER_BYTES {
            return Err(too_large());
        }
        let (documents, skipped) = self.partition(
            filter,
            paths.iter().zip(contents).filter_map(|(path, content)| Some((*path, content?))),
        );
        let unread = skipped.iter().filter(|file| !self.tree.skipped.contains_key(&file.path)).count();
        Ok((Documents::new(documents, skipped), paths.len() - unread))
    }

    /// Walks a watched folder all the same, to find the few changes that raise no event.
    pub(super) fn audit(&mut self, scope: &Scope, cancel: &Cancel) -> Result<()> {
        if self.tree.is_watched() {
            self.tree.invalidate_all();
            self.refresh(scope, cancel)?;
        }
        Ok(())
    }

    /// Brings the list of files up to date, and forgets the text of those that have changed.
    fn refresh(&mut self, scope: &Scope, cancel: &Cancel) -> Result<Root> {
        let root = Root::open(scope.folder()).map_err(|fault| fault.about(""))?;
        for path in self.tree.collect_changes(scope, &root) {
            self.forget(&path);
        }
        for region in self.tree.rescan(scope, &root, cancel)? {
            self.replace(region);
        }
        if self.files.len() <= FEW_FILES {
            self.unverified.extend(self.files.keys().cloned());
        } else {
            self.unverified.extend(self.polled.iter().cloned());
        }
        self.verify(&root, cancel)?;
        Ok(root)
    }

    fn forget(&mut self, path: &str) {
        if self.files.get_mut(path).and_then(Option::take).is_some() {
            self.polled.remove(path);
            self.whole = None;
        }
    }

    fn replace(&mut self, Region { path, files }: Region) {
        // Even with the same files, other rules may now show or hide a buffer.
        self.whole = None;
        let before = keys_under(&self.files, &path);
        if before.is_empty() && self.files.is_empty() {
            self.files = files.into_iter().map(|file| (file, None)).collect();
            return;
        }
        if before != files {
            for gone in before.iter().filter(|old| files.binary_search(old).is_err()) {
                self.files.remove(gone);
                self.polled.remove(gone);
            }
            files.iter().for_each(|file| _ = self.files.entry(file.clone()).or_default());
        }
        self.unverified.extend(files);
    }

    fn verify(&mut self, root: &Root, cancel: &Cancel) -> Result<()> {
        self.unverified.sort();
        self.unverified.dedup();
        let compare =
            |opener: &mut Opener, path: &DocPath| Some(self.files.get(path)?.as_ref()?.compare(opener, path));
        let comparisons: Vec<_> =
            parallel::map_batched(&self.unverified, FILES_PER_TASK, cancel, || Opener::new(root), compare)
                .collect();
        cancel.check().map_err(Error::Interrupted)?;
        for (path, comparison) in std::mem::take(&mut self.unverified).iter().zip(comparisons) {
            match (comparison, self.files.get_mut(path)) {
                (Some(Comparison::Same { is_settled }), Some(Some(file))) => file.settle(is_settled),
                (Some(Comparison::Changed), _) => self.forget(path.as_str()),
                _ => {}
            }
        }
        Ok(())
    }

    /// For each file in order, whether its path passes the filter.
    fn selected(&self, filter: &Filter, cancel: &Cancel) -> Result<Vec<bool>> {
        if filter.passes_every_path() {
            return Ok(vec![true; self.files.len()]);
        }
        let passes = |(index, path): (usize, &DocPath)| {
            if index % 64 == 0 {
                cancel.check().map_err(Error::Interrupted)?;
            }
            Ok(filter.matches_path(path.as_str()))
        };
        self.files.keys().enumerate().map(passes).collect()
    }

    fn files_at<'a>(
        &'a self,
        selected: &'a [bool],
    ) -> impl Iterator<Item = (&'a DocPath, Option<&'a CachedFile>)> {
        self.files
            .iter()
            .zip(selected)
            .filter(|(_, selected)| **selected)
            .map(|((path, file), _)| (path, file.as_ref()))
    }

    /// Reads the selected files that have not been read.
    fn load(&mut self, root: &Root, selected: &[bool], job: Job) -> Result<()> {
        let mut allowance = UNMEASURED_BYTES;
        loop {
            let unread = self.files_at(selected).filter(|(_, file)| file.is_none());
            let unread: Vec<_> = unread.map(|(path, _)| path.clone()).collect();
            if unread.is_empty() {
                return Ok(());
            } else if unread.len() >= MANY_FILES {
                (job.progress)(&format!("reading {}", text::counted(unread.len(), "document")));
            }
            let held: u64 = self.files.values().flatten().map(CachedFile::bytes).sum();
            if held >= allowance {
                if held + measure(root, &unread, job.cancel) > MAX_FOLDER_BYTES {
                    return Err(too_large());
                }
                allowance = MAX_FOLDER_BYTES + 1;
            }
            self.read(root, &unread, allowance.saturating_sub(held), job.cancel);
            job.cancel.check().map_err(Error::Interrupted)?;
        }
    }

    /// Reads files until their text passes `allowance`.
    fn read(&mut self, root: &Root, paths: &[DocPath], allowance: u64, cancel: &Cancel) {
        let spent = AtomicU64::new(0);
        let take = |opener: &mut Opener, path: &DocPath| {
            let file = (spent.load(Ordering::Relaxed) < allowance).then(|| CachedFile::read(opener, path))?;
            spent.fetch_add(file.bytes(), Ordering::Relaxed);
            Some((path.clone(), file))
        };
        let mut linked = HashSet::new();
        for (path, file) in
            parallel::map_batched(paths, FILES_PER_TASK, cancel, || Opener::new(root), take).flatten()
        {
            if file.needs_polling() {
                self.polled.insert(path.clone());
                linked.extend(file.stat.map(|stat| stat.id));
            }
            self.files.insert(path, Some(file));
        }
        if !linked.is_empty() {
            // A new hard link raises no event for the name that the file had before.
            let was_alone = |file: &mut CachedFile| {
                file.stat.is_some_and(|stat| !stat.has_hard_links && linked.contains(&stat.id))
            };
            self.files.values_mut().for_each(|file| drop(file.take_if(was_alone)));
        }
    }

    /// The documents, and what was skipped.
    fn partition<'a>(
        &self,
        filter: &Filter,
        contents: impl Iterator<Item = (&'a DocPath, Result<Document, Fault>)>,
    ) -> (Vec<Document>, Vec<Skipped>) {
        let unlisted = self.tree.skipped.iter().filter(|(path, _)| filter.matches_path(path));
        let mut skipped: Vec<_> = unlisted.map(|(path, &fault)| Skipped::new(path, fault)).collect();
        let mut documents = Vec::new();
        for (path, content) in contents {
            match content {
                Ok(document) => documents.push(document),
                // It went, or became a link, after its folder was listed.
                Err(Fault::Missing | Fault::NotRegular) => {}
                Err(fault) => skipped.push(Skipped::new(path.as_str(), fault)),
            }
        }
        (documents, skipped)
    }
}

fn too_large() -> Error {
    Error::FolderTooLarge(format!("{} GiB of Markdown", MAX_FOLDER_BYTES >> 30))
}

/// The bytes that reading these files would take.
fn measure(root: &Root, paths: &[DocPath], cancel: &Cancel) -> u64 {
    let size = |opener: &mut Opener, path: &DocPath| opener.stat(path.as_str()).map_or(0, |stat| stat.bytes);
    let sizes = parallel::map_batched(paths, FILES_PER_TASK, cancel, || Opener::new(root), size);
    sizes.filter(|&bytes| bytes <= MAX_DOCUMENT_BYTES).sum()
}

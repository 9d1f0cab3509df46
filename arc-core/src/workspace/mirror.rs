//! The text of a folder's documents, kept in memory and brought up to date before each use.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::open::{Opener, Root};
use super::reading::{Reading, Verdict};
use super::tree::{Region, Tree, too_large};
use super::{Buffers, Fault, Job, Skipped, Snapshot, keys_under, parallel};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::policy::{DocPath, Scope, Selection};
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
pub(crate) struct Mirror {
    tree: Tree,
    /// A file is read when a call first selects it.
    files: BTreeMap<DocPath, Option<Reading>>,
    /// Files to compare with the disk before they are next used.
    suspects: Vec<DocPath>,
    /// Files that are suspects on every call.
    polled: BTreeSet<DocPath>,
    /// The last snapshot of everything, with its version of the buffers, for as long as it holds.
    whole: Option<(u64, Arc<Snapshot>)>,
}

impl Mirror {
    /// Unless it may `watch`, and the system lets it, every call walks the folder.
    pub(crate) fn new(watch: bool) -> Self {
        Self {
            tree: Tree::new(watch),
            files: BTreeMap::new(),
            suspects: Vec::new(),
            polled: BTreeSet::new(),
            whole: None,
        }
    }

    /// The selected documents as they are now. While nothing changes, a snapshot of everything is
    /// the same `Arc` each time.
    pub(crate) fn snapshot(
        &mut self,
        scope: &Arc<Scope>,
        buffers: &Buffers,
        selection: &Selection,
        job: Job,
    ) -> Result<Arc<Snapshot>> {
        let root = self.refresh(scope, job.cancel)?;
        match &self.whole {
            Some((version, whole)) if selection.is_everything() && *version == buffers.version() => {
                return Ok(Arc::clone(whole));
            }
            Some(_) => {}
            None => self.load(&root, selection, job)?,
        }
        let (version, buffers) = buffers.all();
        let mut snapshot = self.saved(selection);
        (buffers.into_iter())
            .filter(|buffer| selection.contains(&buffer.path) && self.tree.would_list(scope, &buffer.path))
            .for_each(|buffer| snapshot.overlay(buffer));
        let snapshot = Arc::new(snapshot);
        if selection.is_everything() {
            self.whole = Some((version, Arc::clone(&snapshot)));
        }
        Ok(snapshot)
    }

    /// Walks a watched folder all the same, to find the few changes that raise no event.
    pub(crate) fn audit(&mut self, scope: &Arc<Scope>, cancel: &Cancel) -> Result<()> {
        if self.tree.is_watched() {
            self.tree.doubt_everything();
            self.refresh(scope, cancel)?;
        }
        Ok(())
    }

    /// Brings the list of files up to date, and forgets the text of those that have changed.
    fn refresh(&mut self, scope: &Arc<Scope>, cancel: &Cancel) -> Result<Root> {
        let root = Root::open(scope.folder()).map_err(|fault| fault.about(""))?;
        for path in self.tree.notice(scope, &root) {
            self.forget(&path);
        }
        for region in self.tree.revisit(scope, &root, cancel)? {
            self.replace(region);
        }
        if self.files.len() <= FEW_FILES {
            self.suspects.extend(self.files.keys().cloned());
        } else {
            self.suspects.extend(self.polled.iter().cloned());
        }
        self.check_suspects(&root, cancel)?;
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
        self.suspects.extend(files);
    }

    fn check_suspects(&mut self, root: &Root, cancel: &Cancel) -> Result<()> {
        self.suspects.sort();
        self.suspects.dedup();
        let compare =
            |opener: &mut Opener, path: &DocPath| Some(self.files.get(path)?.as_ref()?.compare(opener, path));
        let verdicts: Vec<_> =
            parallel::map_batched(&self.suspects, FILES_PER_TASK, cancel, || Opener::new(root), compare)
                .collect();
        cancel.check()?;
        for (path, verdict) in std::mem::take(&mut self.suspects).iter().zip(verdicts) {
            match (verdict, self.files.get_mut(path)) {
                (Some(Verdict::Same { is_settled }), Some(Some(reading))) => reading.settle(is_settled),
                (Some(Verdict::Changed), _) => self.forget(path.as_str()),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the selected files that have not been read.
    fn load(&mut self, root: &Root, selection: &Selection, job: Job) -> Result<()> {
        let mut allowance = UNMEASURED_BYTES;
        loop {
            let unread =
                self.files.iter().filter(|(path, reading)| reading.is_none() && selection.contains(path));
            let unread: Vec<_> = unread.map(|(path, _)| path.clone()).collect();
            if unread.is_empty() {
                return Ok(());
            } else if unread.len() >= MANY_FILES {
                (job.progress)(&format!("reading {}", text::counted(unread.len(), "document")));
            }
            let held: u64 = self.files.values().flatten().map(Reading::bytes).sum();
            if held >= allowance {
                if held + measure(root, &unread, job.cancel) > MAX_FOLDER_BYTES {
                    return Err(too_large(&format!("{} GiB of Markdown", MAX_FOLDER_BYTES >> 30)));
                }
                allowance = MAX_FOLDER_BYTES + 1;
            }
            self.read(root, &unread, allowance.saturating_sub(held), job.cancel);
            job.cancel.check()?;
        }
    }

    /// Reads files until their text passes `allowance`.
    fn read(&mut self, root: &Root, paths: &[DocPath], allowance: u64, cancel: &Cancel) {
        let spent = AtomicU64::new(0);
        let take = |opener: &mut Opener, path: &DocPath| {
            let reading = (spent.load(Ordering::Relaxed) < allowance).then(|| Reading::take(opener, path))?;
            spent.fetch_add(reading.bytes(), Ordering::Relaxed);
            Some((path.clone(), reading))
        };
        let mut linked = HashSet::new();
        for (path, reading) in
            parallel::map_batched(paths, FILES_PER_TASK, cancel, || Opener::new(root), take).flatten()
        {
            if reading.needs_polling() {
                self.polled.insert(path.clone());
                linked.extend(reading.stamp.map(|stamp| stamp.id));
            }
            self.files.insert(path, Some(reading));
        }
        if !linked.is_empty() {
            // A new hard link raises no event for the name that the file had before.
            let was_alone = |reading: &mut Reading| {
                reading.stamp.is_some_and(|stamp| !stamp.has_other_names && linked.contains(&stamp.id))
            };
            self.files.values_mut().for_each(|reading| drop(reading.take_if(was_alone)));
        }
    }

    fn saved(&self, selection: &Selection) -> Snapshot {
        let obstacles = self.tree.obstacles.iter().filter(|(path, _)| selection.covers(path));
        let mut skipped: Vec<_> =
            obstacles.map(|(path, &fault)| Skipped { path: path.clone(), fault }).collect();
        let mut documents = Vec::new();
        for (path, reading) in self.files.iter().filter(|(path, _)| selection.contains(path)) {
            match reading.as_ref().map(|reading| &reading.content) {
                Some(Ok(document)) => documents.push(Arc::clone(document)),
                // It went, or became a link, after its folder was listed.
                None | Some(Err(Fault::Missing | Fault::NotPlain)) => {}
                Some(&Err(fault)) => skipped.push(Skipped { path: path.as_str().to_owned(), fault }),
            }
        }
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Snapshot { documents, skipped }
    }
}

/// The bytes that reading these files would take.
fn measure(root: &Root, paths: &[DocPath], cancel: &Cancel) -> u64 {
    let size =
        |opener: &mut Opener, path: &DocPath| opener.stamp(path.as_str()).map_or(0, |stamp| stamp.bytes);
    let sizes = parallel::map_batched(paths, FILES_PER_TASK, cancel, || Opener::new(root), size);
    sizes.filter(|&bytes| bytes <= MAX_DOCUMENT_BYTES).sum()
}

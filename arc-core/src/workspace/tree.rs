//! The folders under the work folder, and which parts of it must be looked at again.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{Error, Fault, Result};
use super::gitignore::{IGNORE_FILE, Outer, REPOSITORY, Rules};
use super::open::{EntryType, Opener, Root};
use super::parallel;
use super::paths::{ancestors, join, keys_under, split};
use super::walk::{Folder, Found, Walker};
use crate::cancel::Cancel;
use crate::platform::folder_event::{FolderEvent, WatchId};
use crate::platform::stat::FileId;
use crate::platform::watch::Watcher;
use crate::policy::{DocPath, Scope};

/// Documents and folders together.
const MAX_ENTRIES: usize = 1_000_000;
const FOLDERS_PER_TASK: usize = 16;

#[derive(Debug)]
pub(super) struct Tree {
    /// Without one, everything is looked at again on every call.
    watcher: Option<Watcher>,
    /// Sorted. A folder that is mounted in two places has one watch and two paths.
    watched: Vec<(WatchId, String)>,
    inputs: Option<Inputs>,
    folders: BTreeMap<String, Folder>,
    pub skipped: BTreeMap<String, Fault>,
    /// Paths, of files or folders, whose state is not known. A cancelled walk leaves them here.
    dirty: BTreeSet<String>,
}

/// What the whole tree depends on and no watch reports.
#[derive(Debug)]
struct Inputs {
    scope: Scope,
    root: FileId,
    outer: Outer,
    rules: Rules,
}

/// A path that was looked at again, and all the documents at or under it, in order.
#[derive(Debug)]
pub(super) struct Region {
    pub path: String,
    pub files: Vec<DocPath>,
}

impl Tree {
    pub(super) fn new(watch: bool) -> Self {
        Self {
            watcher: watch.then(Watcher::new).flatten(),
            watched: Vec::new(),
            inputs: None,
            folders: BTreeMap::new(),
            skipped: BTreeMap::new(),
            dirty: BTreeSet::new(),
        }
    }

    pub(super) fn is_watched(&self) -> bool {
        self.watcher.is_some()
    }

    pub(super) fn invalidate_all(&mut self) {
        self.dirty.insert(String::new());
    }

    /// Takes note of what may have changed since the last call. Returns the files that surely have.
    pub(super) fn collect_changes(&mut self, scope: &Scope, root: &Root) -> BTreeSet<String> {
        let outer = Outer::read(scope.folder());
        let holds = |old: &Inputs| old.scope == *scope && old.root == root.id && old.outer == outer;
        if !self.inputs.as_ref().is_some_and(holds) {
            self.inputs = Some(Inputs { scope: scope.clone(), root: root.id, rules: outer.compile(), outer });
            self.invalidate_all();
        }
        // The cause, such as a lack of file descriptors, may have passed without an event.
        let failed = self.skipped.iter().filter(|(_, fault)| matches!(fault, Fault::Io(_)));
        self.dirty.extend(failed.map(|(path, _)| path.clone()));
        let written = self.drain();
        self.dirty.extend(written.iter().cloned());
        written
    }

    fn drain(&mut self) -> BTreeSet<String> {
        let (mut written, dirty) = (BTreeSet::new(), &mut self.dirty);
        let paths = |watch: WatchId| {
            let from = self.watched.partition_point(|(other, _)| *other < watch);
            self.watched[from..].iter().take_while(move |(other, _)| *other == watch).map(|(_, path)| path)
        };
        let mut note = |change: FolderEvent| match change {
            FolderEvent::Overflow => dirty.extend([String::new()]),
            FolderEvent::Folder(folder)
            | FolderEvent::Entry { folder, name: IGNORE_FILE, .. }
            | FolderEvent::Entry { folder, name: REPOSITORY, is_replaced: true, .. } => {
                dirty.extend(paths(folder).cloned());
            }
            FolderEvent::Entry { name, .. } if name.starts_with('.') => {}
            FolderEvent::Entry { folder, name, is_folder: true, .. } => {
                dirty.extend(paths(folder).map(|path| join(path, name)));
            }
            FolderEvent::Entry { folder, name, .. } if Scope::has_document_name(name) => {
                written.extend(paths(folder).map(|path| join(path, name)));
            }
            FolderEvent::Entry { .. } => {}
        };
        match &self.watcher {
            Some(watcher) => watcher.drain(note),
            None => note(FolderEvent::Overflow),
        }
        written
    }

    /// Scans every dirty path again. If that is cancelled, nothing has changed.
    pub(super) fn rescan(&mut self, scope: &Scope, root: &Root, cancel: &Cancel) -> Result<Vec<Region>> {
        let outermost = |path: &&String| !ancestors(path).any(|above| self.dirty.contains(above));
        let walk = |path: &String| Ok((path.clone(), self.walk(scope, root, path, cancel)?));
        let walked: Vec<_> = self.dirty.iter().filter(outermost).map(walk).collect::<Result<_>>()?;
        self.dirty.clear();

        let (mut regions, mut folders_changed) = (Vec::new(), false);
        for (path, Found { listed, mut files, skipped, .. }) in walked {
            let gone = keys_under(&self.folders, &path);
            folders_changed |= !gone.is_empty() || !listed.is_empty();
            gone.iter().for_each(|folder| drop(self.folders.remove(folder)));
            self.folders.extend(listed);
            keys_under(&self.skipped, &path).iter().for_each(|old| _ = self.skipped.remove(old));
            self.skipped.extend(skipped);
            files.sort_unstable();
            regions.push(Region { path, files });
        }
        if folders_changed {
            self.update_watches();
        }
        self.skipped.get("").map_or(Ok(regions), |fault| Err(fault.about("")))
    }

    /// Everything at or under `path`, a level of folders at a time.
    fn walk(&self, scope: &Scope, root: &Root, path: &str, cancel: &Cancel) -> Result<Found> {
        let walker = Walker { scope, watcher: self.watcher.as_ref(), known: &self.folders };
        let (mut found, (parent, name)) = (Found::default(), split(path));
        if path.is_empty() {
            found.pending.extend(self.inputs.iter().map(|inputs| (String::new(), inputs.rules.clone())));
        } else if let Some(folder) = self.folders.get(parent) {
            match Opener::new(root).folder(parent).and_then(|dir| EntryType::at(dir, name)) {
                Ok(kind) => walker.classify(&mut found, path.to_owned(), kind, &folder.rules, true),
                // What it is cannot be told, so neither can whether it may be named.
                Err(Fault::Io(_)) => {
                    let kind =
                        if Scope::has_document_name(name) { EntryType::File } else { EntryType::Folder };
                    walker.classify(&mut found, path.to_owned(), kind, &folder.rules, true);
                }
                Err(_) => {}
            }
        }
        while !found.pending.is_empty() {
            let level = std::mem::take(&mut found.pending);
            let list =
                |opener: &mut Opener, (path, rules): &(String, Rules)| walker.list(opener, path, rules);
            parallel::map_batched(&level, FOLDERS_PER_TASK, cancel, || Opener::new(root), list)
                .for_each(|more| found.merge(more));
            cancel.check().map_err(Error::Interrupted)?;
            if found.files.len() + found.listed.len() + found.pending.len() > MAX_ENTRIES {
                return Err(Error::FolderTooLarge(format!("{MAX_ENTRIES} documents and folders")));
            }
        }
        Ok(found)
    }

    /// One folder without a watch makes the others' useless, so then they are all given back.
    fn update_watches(&mut self) {
        let Some(watcher) = &self.watcher else { return };
        let watched = self.folders.iter().map(|(path, folder)| Some((folder.watch?, path.clone())));
        let Some(mut watched) = watched.collect::<Option<Vec<_>>>() else {
            tracing::debug!("the work folder cannot be watched; it will be walked on every call");
            (self.watcher, self.watched) = (None, Vec::new());
            return;
        };
        watched.sort_unstable();
        let is_gone = |watch: &WatchId| watched.binary_search_by_key(watch, |(other, _)| *other).is_err();
        self.watched.iter().map(|(watch, _)| *watch).filter(is_gone).for_each(|watch| watcher.remove(watch));
        self.watched = watched;
    }

    /// Whether a walk would find a document at `path`, if it were saved with its folders.
    pub(super) fn would_list(&self, scope: &Scope, path: &str) -> bool {
        let Some(nearest) = ancestors(path).find_map(|above| self.folders.get(above)) else { return false };
        let mut unlisted = ancestors(path).take_while(|above| !self.folders.contains_key(*above));
        scope.admit(path).is_some()
            && !nearest.rules.ignore(path, false)
            && !unlisted.any(|folder| nearest.rules.ignore(folder, true))
    }
}

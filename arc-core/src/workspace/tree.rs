//! The folders under the work folder, and which parts of it must be looked at again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::open::{FileId, Kind, Opener, Root};
use super::rules::{IGNORE_FILE, Outer, REPOSITORY, Rules};
use super::walk::{Findings, Folder, Walker};
use super::watch::{Change, WatchId, Watcher};
use super::{Fault, ancestors, join, keys_under, parallel, split};
use crate::cancel::Cancel;
use crate::error::{Code, Error, Result};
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
    basis: Option<Basis>,
    folders: BTreeMap<String, Folder>,
    pub obstacles: BTreeMap<String, Fault>,
    /// Paths, of files or folders, whose state is not known. A cancelled walk leaves them here.
    doubted: BTreeSet<String>,
}

/// What the whole tree depends on and no watch reports.
#[derive(Debug)]
struct Basis {
    scope: Arc<Scope>,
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
            basis: None,
            folders: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            doubted: BTreeSet::new(),
        }
    }

    pub(super) fn is_watched(&self) -> bool {
        self.watcher.is_some()
    }

    pub(super) fn doubt_everything(&mut self) {
        self.doubted.insert(String::new());
    }

    /// Takes note of what may have changed since the last call. Returns the files that surely have.
    pub(super) fn notice(&mut self, scope: &Arc<Scope>, root: &Root) -> BTreeSet<String> {
        let outer = Outer::read(scope.folder());
        let holds = |old: &Basis| Arc::ptr_eq(&old.scope, scope) && old.root == root.id && old.outer == outer;
        if !self.basis.as_ref().is_some_and(holds) {
            self.basis =
                Some(Basis { scope: Arc::clone(scope), root: root.id, rules: outer.compile(), outer });
            self.doubt_everything();
        }
        // The cause, such as a lack of file descriptors, may have passed without an event.
        let failed = self.obstacles.iter().filter(|(_, fault)| matches!(fault, Fault::Io(_)));
        self.doubted.extend(failed.map(|(path, _)| path.clone()));
        let written = self.drain();
        self.doubted.extend(written.iter().cloned());
        written
    }

    fn drain(&mut self) -> BTreeSet<String> {
        let (mut written, doubted) = (BTreeSet::new(), &mut self.doubted);
        let paths = |watch: WatchId| {
            let from = self.watched.partition_point(|(other, _)| *other < watch);
            self.watched[from..].iter().take_while(move |(other, _)| *other == watch).map(|(_, path)| path)
        };
        let mut note = |change: Change| match change {
            Change::Unknown => doubted.extend([String::new()]),
            Change::Folder(folder)
            | Change::Entry { folder, name: IGNORE_FILE, .. }
            | Change::Entry { folder, name: REPOSITORY, is_renewed: true, .. } => {
                doubted.extend(paths(folder).cloned());
            }
            Change::Entry { name, .. } if name.starts_with('.') => {}
            Change::Entry { folder, name, is_folder: true, .. } => {
                doubted.extend(paths(folder).map(|path| join(path, name)));
            }
            Change::Entry { folder, name, .. } if Scope::has_document_name(name) => {
                written.extend(paths(folder).map(|path| join(path, name)));
            }
            Change::Entry { .. } => {}
        };
        match &self.watcher {
            Some(watcher) => watcher.drain(note),
            None => note(Change::Unknown),
        }
        written
    }

    /// Looks at every doubted path again. If that is cancelled, nothing has changed.
    pub(super) fn revisit(&mut self, scope: &Scope, root: &Root, cancel: &Cancel) -> Result<Vec<Region>> {
        let outermost = |path: &&String| !ancestors(path).any(|above| self.doubted.contains(above));
        let walk = |path: &String| Ok((path.clone(), self.walk(scope, root, path, cancel)?));
        let walked: Vec<_> = self.doubted.iter().filter(outermost).map(walk).collect::<Result<_>>()?;
        self.doubted.clear();

        let (mut regions, mut folders_changed) = (Vec::new(), false);
        for (path, Findings { listed, mut files, obstacles, .. }) in walked {
            let gone = keys_under(&self.folders, &path);
            folders_changed |= !gone.is_empty() || !listed.is_empty();
            gone.iter().for_each(|folder| drop(self.folders.remove(folder)));
            self.folders.extend(listed);
            keys_under(&self.obstacles, &path).iter().for_each(|old| _ = self.obstacles.remove(old));
            self.obstacles.extend(obstacles);
            files.sort_unstable();
            regions.push(Region { path, files });
        }
        if folders_changed {
            self.update_watches();
        }
        self.obstacles.get("").map_or(Ok(regions), |fault| Err(fault.about("")))
    }

    /// Everything at or under `path`, a level of folders at a time.
    fn walk(&self, scope: &Scope, root: &Root, path: &str, cancel: &Cancel) -> Result<Findings> {
        let walker = Walker { scope, watcher: self.watcher.as_ref(), known: &self.folders };
        let (mut findings, (parent, name)) = (Findings::default(), split(path));
        if path.is_empty() {
            findings.pending.extend(self.basis.iter().map(|basis| (String::new(), basis.rules.clone())));
        } else if let Some(folder) = self.folders.get(parent) {
            match Opener::new(root).folder(parent).and_then(|dir| Kind::at(dir, name)) {
                Ok(kind) => walker.sort(&mut findings, path.to_owned(), kind, &folder.rules, true),
                // What it is cannot be told, so neither can whether it may be named.
                Err(Fault::Io(_)) => {
                    let kind = if Scope::has_document_name(name) { Kind::File } else { Kind::Folder };
                    walker.sort(&mut findings, path.to_owned(), kind, &folder.rules, true);
                }
                Err(_) => {}
            }
        }
        while !findings.pending.is_empty() {
            let level = std::mem::take(&mut findings.pending);
            let list =
                |opener: &mut Opener, (path, rules): &(String, Rules)| walker.list(opener, path, rules);
            parallel::map_batched(&level, FOLDERS_PER_TASK, cancel, || Opener::new(root), list)
                .for_each(|more| findings.absorb(more));
            cancel.check()?;
            if findings.files.len() + findings.listed.len() + findings.pending.len() > MAX_ENTRIES {
                return Err(too_large(&format!("{MAX_ENTRIES} documents and folders")));
            }
        }
        Ok(findings)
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
    pub(super) fn would_list(&self, scope: &Scope, path: &DocPath) -> bool {
        let path = path.as_str();
        let Some(nearest) = ancestors(path).find_map(|above| self.folders.get(above)) else { return false };
        let mut unlisted = ancestors(path).take_while(|above| !self.folders.contains_key(*above));
        scope.admit(path).is_some()
            && !nearest.rules.ignore(path, false)
            && !unlisted.any(|folder| nearest.rules.ignore(folder, true))
    }
}

pub(super) fn too_large(limit: &str) -> Error {
    Error::new(Code::TooLarge, format!("the work folder holds over {limit}"))
        .with_hint("ask the operator to choose a smaller folder, or to deny or ignore a part of this one")
}

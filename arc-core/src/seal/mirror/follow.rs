//! The thread that carries the operator's edits into the copy.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::git::{IGNORE_FILE, REPOSITORY, RULE_FILES};
use super::{Entry, Mirror};
use crate::platform::descriptors;
use crate::platform::folder_event::{FolderEvent, WatchId};
use crate::platform::namespaces::open_beneath;
use crate::platform::watch::Watcher;

/// A save is several events, which are gathered for this long so that the command sees one change.
const GATHER: Duration = Duration::from_millis(10);
/// How often everything is compared where events cannot be had, or while a file does not fit.
const POLL: Duration = Duration::from_millis(500);

/// Dropping it ends the thread, and waits for that.
#[derive(Debug)]
pub(in crate::seal) struct Follower(Option<(PipeWriter, JoinHandle<()>)>);

impl Drop for Follower {
    fn drop(&mut self) {
        if let Some((mut stop, thread)) = self.0.take() {
            // Closing would go unseen while a forked host holds a copy of the pipe.
            if !thread.is_finished() {
                _ = stop.write(&[0]);
            }
            _ = thread.join();
        }
    }
}

#[derive(Debug)]
pub(super) struct Watches {
    watcher: Option<Watcher>,
    paths: HashMap<WatchId, PathBuf>,
    ids: HashMap<PathBuf, WatchId>,
    /// Of folders that are not copied, in which only Git's rules matter.
    for_rules: HashSet<WatchId>,
    /// Some folder has no watch: it is on a network mount, or the user's watches are used up.
    is_partial: bool,
}

/// What has happened since the last look.
#[derive(Default)]
struct Changes {
    names: BTreeMap<PathBuf, BTreeSet<OsString>>,
    /// A verdict may have changed anywhere, or events were lost.
    everything: bool,
}

impl Watches {
    pub(super) fn new() -> Self {
        let (paths, ids, for_rules) = Default::default();
        Self { watcher: Watcher::new(), paths, ids, for_rules, is_partial: false }
    }

    pub(super) fn add(&mut self, folder: &Dir, path: &Path) {
        let Some(id) = self.watcher.as_ref().and_then(|watcher| watcher.add(folder)) else {
            self.is_partial = true;
            return;
        };
        if self.ids.get(path) != Some(&id) {
            self.remove(path);
        }
        self.paths.insert(id, path.to_owned());
        self.ids.insert(path.to_owned(), id);
    }

    pub(super) fn add_for_rules(&mut self, folders: Vec<PathBuf>) {
        let opened = folders.iter().flat_map(|folder| Dir::open_ambient_dir(folder, ambient_authority()));
        self.for_rules.extend(opened.filter_map(|folder| self.watcher.as_ref()?.add(&folder)));
    }

    pub(super) fn remove(&mut self, path: &Path) {
        // A folder that has moved keeps its watch, under its new path.
        if let Some(id) = self.ids.remove(path).filter(|id| self.paths.get(id).is_some_and(|own| own == path))
        {
            self.paths.remove(&id);
            self.watcher.iter().for_each(|watcher| watcher.remove(id));
        }
    }

    fn drain(&self) -> Changes {
        let mut changes = Changes::default();
        let mut note = |event: FolderEvent<'_>| match event {
            FolderEvent::Entry { folder, name, .. } => {
                changes.everything |= self.for_rules.contains(&folder) && RULE_FILES.contains(&name);
                if let Some(path) = self.paths.get(&folder) {
                    changes.everything |= [IGNORE_FILE, REPOSITORY].contains(&name);
                    changes.names.entry(path.clone()).or_default().insert(name.into());
                }
            }
            FolderEvent::Folder(folder) => changes.everything |= self.paths.contains_key(&folder),
            FolderEvent::Overflow => changes.everything = true,
        };
        self.watcher.iter().for_each(|watcher| watcher.drain(&mut note));
        changes
    }
}

impl Mirror {
    /// Keeps the copy up to date until the follower is dropped.
    pub(in crate::seal) fn follow(mut self, warn: impl Fn(String) + Send + 'static) -> io::Result<Follower> {
        let (stopped, stop) = io::pipe()?;
        let run = move || {
            let (mut known_layers, mut has_failures) = (BTreeSet::from_iter(self.layers()), false);
            let mut scanned = Instant::now();
            loop {
                let poll = (self.watches.is_partial || has_failures).then(|| scanned + POLL);
                let due = poll.into_iter().chain(self.unsettled).min();
                if self.wait(&stopped, due) {
                    return;
                }
                let (mut changes, now) = (self.watches.drain(), Instant::now());
                changes.everything |= due.is_some_and(|due| due <= now);
                if changes.everything {
                    scanned = now;
                } else if changes.names.is_empty() {
                    continue;
                }
                self.unsettled.take_if(|until| *until <= now);
                if self.is_in_place() {
                    self.apply(changes);
                }
                for (path, error) in self.failures.drain(..) {
                    warn(format!("the seal has an old {}, since copying it failed: {error}", path.display()));
                }
                has_failures = self.paths_of(Entry::Failed).next().is_some();
                for layer in self.layers().into_iter().filter(|layer| known_layers.insert(layer.clone())) {
                    warn(format!(
                        "{} is new, and enters the seal when the server is restarted",
                        layer.display()
                    ));
                }
            }
        };
        let thread = std::thread::Builder::new().name("arc-mirror".into()).spawn(run)?;
        Ok(Follower(Some((stop, thread))))
    }

    /// Waits for events, or until `due`. Returns whether it is told to stop.
    fn wait(&self, stopped: &PipeReader, due: Option<Instant>) -> bool {
        let events = self.watches.watcher.as_ref().map(Watcher::as_fd);
        let watched: Vec<_> = [stopped.as_fd()].into_iter().chain(events).collect();
        descriptors::wait(&watched, due.map(|due| due.saturating_duration_since(Instant::now())));
        descriptors::wait(&watched[..1], Some(GATHER))[0]
    }

    fn apply(&mut self, Changes { names, everything }: Changes) {
        // Two writes within one tick of the clock leave the same times, so an event counts for more than they do.
        for (path, names) in &names {
            let Some(folder) = self.folders.get_mut(path) else { continue };
            for name in names {
                if let Some(Entry::Copied(stat)) = folder.entries.get_mut(name) {
                    stat.changed = (0, 0);
                }
            }
        }
        if everything {
            return self.scan_all();
        }
        for (path, names) in names {
            if let Ok(source) = open_beneath(&self.source, &path) {
                let folders = self.update(&path, &source, names);
                self.scan(folders);
            }
        }
    }
}

//! A command's private copy of the work folder, kept up to date from outside.
//!
//! An overlay on the real folder would not do: it passes on no file events, and shows a denied file that is made later.

mod copy;
mod filter;
mod follow;
mod git;
mod index;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};

use super::builder::Files;
use super::shares::Share;
use super::view::CACHES;
use crate::platform::namespaces::open_beneath;
use crate::platform::stat::Stat;
use copy::Destination;
use filter::{Context, Filter, NODE_MODULES, Verdict};
pub(super) use follow::Follower;
use follow::Watches;
use git::{GitRules, IGNORE_FILE, REPOSITORY};

/// Git and editors empty or remove an ignore file as they write it. So what it kept out stays out until the rules
/// have stood for this long.
const RULES_SETTLE: Duration = Duration::from_millis(400);

#[derive(Debug)]
pub(super) struct Mirror {
    filter: Filter,
    source: Dir,
    destination: Destination,
    /// By their paths from the work folder.
    folders: BTreeMap<PathBuf, Folder>,
    watches: Watches,
    /// Until when nothing that was withheld is let in.
    unsettled: Option<Instant>,
    /// What has not arrived since this was last emptied.
    failures: Vec<(PathBuf, io::Error)>,
}

#[derive(Debug, Default)]
struct Folder {
    context: Context,
    entries: HashMap<OsString, Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Withheld,
    Layer,
    Folder,
    /// A file or a link, as the original was when it was copied.
    Copied(Stat),
    Failed,
}

/// A folder to go through, with what holds in the one around it.
type Visit = (PathBuf, Context);

impl Mirror {
    /// Copies the work folder into the store of a command that has yet to start.
    pub(super) fn new(files: &Files, shares: &[Share], store: Dir) -> io::Result<Self> {
        let folder = files.scope.folder();
        let top = Dir::open_ambient_dir("/", ambient_authority())?;
        let mut mirror = Self {
            filter: Filter::new(files, shares),
            source: open_beneath(&top, folder.strip_prefix("/").unwrap_or(folder))?,
            destination: Destination::new(store)?,
            folders: BTreeMap::new(),
            watches: Watches::new(),
            unsettled: None,
            failures: Vec::new(),
        };
        mirror.scan_all();
        for layer in mirror.layers() {
            mirror.destination.folder(&layer)?;
            if layer.ends_with(NODE_MODULES) {
                // It only saves time, so whatever goes wrong is left to the server.
                _ = mirror.copy_cache(&layer.join(CACHES[0]));
            }
        }
        match mirror.failures.first() {
            Some((path, error)) => {
                Err(io::Error::new(error.kind(), format!("copying {} failed: {error}", path.display())))
            }
            None => Ok(mirror),
        }
    }

    /// The folders that are to be mounted on the copy.
    pub(super) fn layers(&self) -> Vec<PathBuf> {
        self.paths_of(Entry::Layer).collect()
    }

    pub(super) fn withheld(&self) -> impl Iterator<Item = PathBuf> {
        self.paths_of(Entry::Withheld)
    }

    fn paths_of(&self, wanted: Entry) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().flat_map(move |(path, folder)| {
            folder.entries.iter().filter(move |(_, entry)| **entry == wanted).map(|(name, _)| path.join(name))
        })
    }

    /// Whether the work folder is still at its path, from which its rules are read.
    fn is_in_place(&self) -> bool {
        let at_path = Dir::open_ambient_dir(self.filter.scope.folder(), ambient_authority());
        let id = |folder: &Dir| folder.dir_metadata().ok().map(|found| Stat::of(&found).id);
        at_path.is_ok_and(|at_path| id(&at_path) == id(&self.source))
    }

    fn scan_all(&mut self) {
        let mut outside = Vec::new();
        let git = GitRules::above(self.filter.scope.folder(), &mut outside);
        self.watches.add_for_rules(outside);
        self.scan(vec![(PathBuf::new(), Context { git, ..Context::default() })]);
    }

    /// Brings these folders up to date, and all below them.
    fn scan(&mut self, mut unvisited: Vec<Visit>) {
        while let Some((path, mut context)) = unvisited.pop() {
            // Its parent hears of it if it has gone. One that cannot be read stays empty.
            let Ok(source) = open_beneath(&self.source, &path) else { continue };
            self.watches.add(&source, &path);
            let listed = source.entries().into_iter().flatten().flatten();
            let mut names: BTreeSet<_> = listed.map(|entry| entry.file_name()).collect();
            if [IGNORE_FILE, REPOSITORY].iter().any(|name| names.contains(OsStr::new(name))) {
                let mut outside = Vec::new();
                context.git = context.git.entering(&self.filter.scope.folder().join(&path), &mut outside);
                self.watches.add_for_rules(outside);
            }
            let folder = self.folders.entry(path.clone()).or_default();
            if !folder.entries.is_empty() && folder.context.git.fingerprint != context.git.fingerprint {
                self.unsettled = Some(Instant::now() + RULES_SETTLE);
            }
            folder.context = context;
            names.extend(folder.entries.keys().cloned());
            unvisited.extend(self.update(&path, &source, names));
        }
    }

    /// Brings some entries of a known folder up to date. Returns those that are folders.
    fn update(&mut self, path: &Path, source: &Dir, names: BTreeSet<OsString>) -> Vec<Visit> {
        let Some(mut folder) = self.folders.get_mut(path).map(std::mem::take) else { return Vec::new() };
        let (mut visits, copy) = (Vec::new(), self.destination.folder(path));
        for name in names {
            let (inside, before) = (path.join(&name), folder.entries.remove(&name));
            let found = source.symlink_metadata(&name).ok();
            let verdict =
                found.as_ref().map(|found| self.filter.judge(&folder.context, &inside, found.file_type()));
            let is_held_back = before == Some(Entry::Withheld) && self.unsettled.is_some();
            let now = match verdict.zip(found) {
                None | Some((Verdict::Refused, _)) => None,
                Some((verdict, _)) if verdict == Verdict::Withheld || is_held_back => Some(Entry::Withheld),
                Some((Verdict::Copied(admits), found)) if found.is_dir() => {
                    visits.push((inside.clone(), Context { git: folder.context.git.clone(), admits }));
                    Some(Entry::Folder)
                }
                Some((Verdict::Copied(_), found)) => {
                    self.forget_folder(&inside, before);
                    let put = copy.as_ref().map_err(|error| error.kind().into());
                    let put = put.and_then(|copy| self.put(source, copy, &name, &found, before));
                    folder.entries.extend(self.record(&inside, put, before).map(|entry| (name, entry)));
                    continue;
                }
                Some(_) => Some(Entry::Layer),
            };
            if now != before {
                self.forget_folder(&inside, before);
                if let (Some(Entry::Copied(_) | Entry::Failed), Ok(copy)) = (before, &copy) {
                    _ = copy.remove_file(&name);
                }
            }
            folder.entries.extend(now.map(|entry| (name, entry)));
        }
        self.folders.insert(path.to_owned(), folder);
        visits
    }

    /// Copies a file or a link if it has changed. `None` if it cannot be read, and so is left out.
    fn put(
        &mut self,
        source: &Dir,
        copy: &Dir,
        name: &OsStr,
        found: &Metadata,
        before: Option<Entry>,
    ) -> io::Result<Option<Stat>> {
        let stat = Stat::of(found);
        if before == Some(Entry::Copied(stat)) {
            return Ok(Some(stat));
        }
        let in_place = matches!(before, Some(Entry::Copied(old)) if old.id == stat.id);
        if let Some(target) = found.is_symlink().then(|| source.read_link_contents(name).ok()).flatten() {
            self.destination.put_link(&target, copy, name)?;
        } else if let Some(file) = copy::open_source(source, name) {
            self.destination.put_file(file, copy, name, in_place)?;
        } else {
            _ = before.map(|_| copy.remove_file(name));
            return Ok(None);
        }
        Ok(Some(stat))
    }

    fn record(&mut self, path: &Path, put: io::Result<Option<Stat>>, before: Option<Entry>) -> Option<Entry> {
        put.map(|stat| stat.map(Entry::Copied)).unwrap_or_else(|error| {
            self.failures.extend((before != Some(Entry::Failed)).then(|| (path.to_owned(), error)));
            Some(Entry::Failed)
        })
    }

    /// Takes out of the copy all that came from what was a folder. What the command wrote in it stays.
    fn forget_folder(&mut self, path: &Path, was: Option<Entry>) {
        if was != Some(Entry::Folder) {
            return;
        }
        let below = self.folders.range(path.to_owned()..).map(|(below, _)| below);
        let below: Vec<_> = below.take_while(|below| below.starts_with(path)).cloned().collect();
        for below in below.iter().rev() {
            self.watches.remove(below);
            let entries = self.folders.remove(below).map(|folder| folder.entries).unwrap_or_default();
            if let Some(copy) = self.destination.find(below) {
                let copied =
                    entries.iter().filter(|(_, entry)| matches!(entry, Entry::Copied(_) | Entry::Failed));
                copied.for_each(|(name, _)| _ = copy.remove_file(name));
            }
            if let Some((parent, name)) =
                below.parent().and_then(|up| self.destination.find(up)).zip(below.file_name())
            {
                _ = parent.remove_dir(name);
            }
        }
    }

    /// Copies a folder once, less what is denied.
    fn copy_cache(&mut self, cache: &Path) -> io::Result<()> {
        let mut unvisited = vec![cache.to_owned()];
        while let Some(path) = unvisited.pop() {
            if self.filter.scope.denies(&path.to_string_lossy(), true) {
                continue;
            }
            let (source, copy) = (open_beneath(&self.source, &path)?, self.destination.folder(&path)?);
            for entry in source.entries()?.flatten() {
                let (name, inside) = (entry.file_name(), path.join(entry.file_name()));
                if entry.file_type()?.is_dir() {
                    unvisited.push(inside);
                } else if !self.filter.scope.denies_entry(&inside.to_string_lossy(), false)
                    && let Some(file) = copy::open_source(&source, &name)
                {
                    self.destination.put_file(file, &copy, &name, false)?;
                }
            }
        }
        Ok(())
    }
}

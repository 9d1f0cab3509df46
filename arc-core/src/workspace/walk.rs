//! Listing folders: which of their entries are documents, and which are folders to go into.

use std::collections::BTreeMap;
use std::ffi::OsString;

use cap_std::fs::{Dir, FileType};

use super::error::Fault;
use super::gitignore::{self, IGNORE_FILE, REPOSITORY, Rules};
use super::open::{EntryType, Opener};
use super::paths::join;
use crate::platform::folder_event::WatchId;
use crate::platform::watch::Watcher;
use crate::policy::{DocPath, Scope};

/// What is remembered of a folder that was listed.
#[derive(Debug)]
pub(super) struct Folder {
    pub rules: Rules,
    pub watch: Option<WatchId>,
}

/// What was found in some folders.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub listed: Vec<(String, Folder)>,
    /// Folders yet to be listed, with the rules that they inherit.
    pub pending: Vec<(String, Rules)>,
    pub files: Vec<DocPath>,
    /// Folders that cannot be listed, and names that cannot be asked for.
    pub skipped: Vec<(String, Fault)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Walker<'a> {
    pub scope: &'a Scope,
    pub watcher: Option<&'a Watcher>,
    pub known: &'a BTreeMap<String, Folder>,
}

impl Walker<'_> {
    pub(super) fn list(&self, opener: &mut Opener, path: &str, inherited: &Rules) -> Found {
        let mut found = Found::default();
        match opener.folder(path).and_then(|dir| self.list_into(&mut found, dir, path, inherited)) {
            // It went, or became a link, after its parent was listed.
            Ok(()) | Err(Fault::Missing | Fault::NotRegular) => {}
            Err(fault) => found.skipped.push((path.to_owned(), fault)),
        }
        found
    }

    fn list_into(&self, found: &mut Found, dir: &Dir, path: &str, inherited: &Rules) -> Result<(), Fault> {
        // The watch comes first, so that what the listing misses is an event.
        let watch = self.watcher.and_then(|watcher| watcher.add(dir));
        let entries = entries(dir)?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let mut rules = if has(REPOSITORY) { Rules::default() } else { inherited.clone() };
        if let Some(source) = has(IGNORE_FILE).then(|| gitignore::read(dir)).flatten() {
            rules = rules.with(path, &source, self.known.get(path).map(|folder| &folder.rules));
        }
        for (name, kind) in &entries {
            let shown = name.to_string_lossy();
            if *kind == EntryType::Folder || Scope::has_document_name(&shown) {
                self.classify(found, join(path, &shown), *kind, &rules, name.to_str().is_some());
            }
        }
        found.listed.push((path.to_owned(), Folder { rules, watch }));
        Ok(())
    }

    /// Puts one entry of a folder with these `rules` where it belongs, if anywhere.
    pub(super) fn classify(
        &self,
        found: &mut Found,
        path: String,
        kind: EntryType,
        rules: &Rules,
        is_utf8: bool,
    ) {
        let document = match kind {
            EntryType::Folder if self.scope.shows_entry(&path, true) => None,
            EntryType::File if let Some(document) = self.scope.admit_entry(&path) => Some(document),
            _ => return,
        };
        match document {
            _ if rules.ignore(&path, kind == EntryType::Folder) => {}
            _ if !is_utf8 || !Scope::can_name(&path) => found.skipped.push((path, Fault::BadName)),
            Some(document) => found.files.push(document),
            None => found.pending.push((path, rules.clone())),
        }
    }
}

fn entries(dir: &Dir) -> Result<Vec<(OsString, EntryType)>, Fault> {
    let entry = |entry: std::io::Result<cap_std::fs::DirEntry>| {
        let entry = entry?;
        let (name, file_type) = (entry.file_name(), entry.file_type()?);
        // Some file systems leave the type out of their listings.
        let kind = if file_type == FileType::unknown() {
            EntryType::at(dir, &name)?
        } else {
            EntryType::of(file_type)
        };
        Ok((name, kind))
    };
    dir.entries()?.map(entry).collect()
}

impl Found {
    pub(super) fn merge(&mut self, other: Self) {
        self.listed.extend(other.listed);
        self.pending.extend(other.pending);
        self.files.extend(other.files);
        self.skipped.extend(other.skipped);
    }
}

//! Listing folders: which of their entries are documents, and which are folders to go into.

use std::collections::BTreeMap;
use std::ffi::OsString;

use cap_std::fs::{Dir, FileType};

use super::open::{Kind, Opener};
use super::rules::{self, IGNORE_FILE, REPOSITORY, Rules};
use super::watch::{WatchId, Watcher};
use super::{Fault, join};
use crate::policy::{DocPath, Scope};

/// What is remembered of a folder that was listed.
#[derive(Debug)]
pub(super) struct Folder {
    pub rules: Rules,
    pub watch: Option<WatchId>,
}

/// What was found in some folders.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub listed: Vec<(String, Folder)>,
    /// Folders yet to be listed, with the rules that they inherit.
    pub pending: Vec<(String, Rules)>,
    pub files: Vec<DocPath>,
    /// Folders that cannot be listed, and names that cannot be asked for.
    pub obstacles: Vec<(String, Fault)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Walker<'a> {
    pub scope: &'a Scope,
    pub watcher: Option<&'a Watcher>,
    pub known: &'a BTreeMap<String, Folder>,
}

impl Walker<'_> {
    pub(super) fn list(&self, opener: &mut Opener, path: &str, inherited: &Rules) -> Findings {
        let mut findings = Findings::default();
        match opener.folder(path).and_then(|dir| self.list_into(&mut findings, dir, path, inherited)) {
            // It went, or became a link, after its parent was listed.
            Ok(()) | Err(Fault::Missing | Fault::NotPlain) => {}
            Err(fault) => findings.obstacles.push((path.to_owned(), fault)),
        }
        findings
    }

    fn list_into(
        &self,
        findings: &mut Findings,
        dir: &Dir,
        path: &str,
        inherited: &Rules,
    ) -> Result<(), Fault> {
        // The watch comes first, so that what the listing misses is an event.
        let watch = self.watcher.and_then(|watcher| watcher.add(dir));
        let entries = entries(dir)?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let mut rules = if has(REPOSITORY) { Rules::default() } else { inherited.clone() };
        if let Some(source) = has(IGNORE_FILE).then(|| rules::read(dir)).flatten() {
            rules = rules.with(path, &source, self.known.get(path).map(|folder| &folder.rules));
        }
        for (name, kind) in &entries {
            let shown = name.to_string_lossy();
            if *kind == Kind::Folder || Scope::has_document_name(&shown) {
                self.sort(findings, join(path, &shown), *kind, &rules, name.to_str().is_some());
            }
        }
        findings.listed.push((path.to_owned(), Folder { rules, watch }));
        Ok(())
    }

    /// Puts one entry of a folder with these `rules` where it belongs, if anywhere.
    pub(super) fn sort(
        &self,
        findings: &mut Findings,
        path: String,
        kind: Kind,
        rules: &Rules,
        is_utf8: bool,
    ) {
        let document = match kind {
            Kind::Folder if self.scope.enters(&path) => None,
            Kind::File if let Some(document) = self.scope.admit(&path) => Some(document),
            _ => return,
        };
        match document {
            _ if rules.ignore(&path, kind == Kind::Folder) => {}
            _ if !is_utf8 || !Scope::can_name(&path) => findings.obstacles.push((path, Fault::BadName)),
            Some(document) => findings.files.push(document),
            None => findings.pending.push((path, rules.clone())),
        }
    }
}

fn entries(dir: &Dir) -> Result<Vec<(OsString, Kind)>, Fault> {
    let entry = |entry: std::io::Result<cap_std::fs::DirEntry>| {
        let entry = entry?;
        let (name, file_type) = (entry.file_name(), entry.file_type()?);
        // Some file systems leave the type out of their listings.
        let kind = if file_type == FileType::unknown() { Kind::at(dir, &name)? } else { Kind::of(file_type) };
        Ok((name, kind))
    };
    dir.entries()?.map(entry).collect()
}

impl Findings {
    pub(super) fn absorb(&mut self, other: Self) {
        self.listed.extend(other.listed);
        self.pending.extend(other.pending);
        self.files.extend(other.files);
        self.obstacles.extend(other.obstacles);
    }
}

//! One step in the history of a single file: what a commit did to it, and what each parent calls it.

use std::ops::ControlFlow;

use super::change::{Change, Version};
use super::error::Result;
use super::id::Node;
use super::reader::Reader;
use crate::policy::DocPath;

/// What the file was in each parent that the walk goes on to.
pub(super) type Parents = Vec<(Node, Option<Version>)>;

impl Reader {
    /// For a commit that has the file. No parent is given past the file's creation, so an older file of
    /// the same name is never reached.
    pub(super) fn follow(&mut self, node: &Node, file: &Version) -> Result<(Option<Change>, Parents)> {
        let mut parents = Parents::new();
        for parent in self.parents(node)? {
            let before = self.version(parent.tree, &file.path)?;
            if before.as_ref() == Some(file) {
                return Ok((None, vec![(parent, before)]));
            }
            parents.push((parent, before));
        }
        for (parent, before) in &mut parents {
            *before = self.predecessor(parent, node, before.take(), file)?;
        }

        let mut change =
            Change::between(parents.first().and_then(|parent| parent.1.clone()), Some(file.clone()));
        if parents.iter().all(|parent| parent.1.is_none())
            && let Some((parent, before)) = parents.first_mut()
            && let Some(source) = self.copy_source(parent, file)?
        {
            change = Some(Change::Copied(source.clone(), file.clone()));
            *before = Some(source);
        }
        parents.retain(|parent| parent.1.is_some());
        Ok((change, parents))
    }

    /// For a commit that lacks the file, on the way back to where it was removed. Like Git, this
    /// takes one side of a merge, unless it is `thorough`.
    pub(super) fn seek(
        &mut self,
        node: &Node,
        path: &DocPath,
        thorough: bool,
    ) -> Result<(Option<Change>, Parents)> {
        let mut parents = Parents::new();
        for parent in self.parents(node)? {
            let before = self.version(parent.tree, path)?;
            if before.is_none() && !thorough {
                return Ok((None, vec![(parent, None)]));
            }
            parents.push((parent, before));
        }
        if parents.iter().any(|parent| parent.1.is_some()) {
            parents.retain(|parent| parent.1.is_some());
        }
        let Some((parent, Some(last))) = parents.first() else { return Ok((None, parents)) };
        let changes = self.changes(Some(parent.tree), node.tree, "")?;
        let removal = self.pair(changes, Some(&last.path))?.into_iter().find(|d| d.before() == Some(last));
        Ok((removal, parents))
    }

    /// What `file` was in `parent`, where `same_path` is what that has at the same path.
    pub(super) fn predecessor(
        &mut self,
        parent: &Node,
        node: &Node,
        same_path: Option<Version>,
        file: &Version,
    ) -> Result<Option<Version>> {
        let mut changes = self.changes(Some(parent.tree), node.tree, "")?;
        let replaced = self.split_replaced(&mut changes)?;
        if same_path.is_some() && !replaced.contains(&file.path) {
            return Ok(same_path);
        }
        let paired = self.pair(changes, Some(&file.path))?;
        match paired.iter().find(|change| change.after() == Some(file)).and_then(Change::before) {
            Some(before) => Ok(Some(before.clone())),
            None => self.reformatted_from(&paired, file),
        }
    }

    /// A commit may move a file away and start another under its name, which looks like an edit.
    /// This makes each such edit a deletion and an addition, and returns their paths.
    fn split_replaced(&mut self, changes: &mut Vec<Change>) -> Result<Vec<DocPath>> {
        let arrivals = changes.iter().filter(|change| matches!(change, Change::Added(_)));
        let arrivals: foldhash::HashSet<_> = arrivals.filter_map(Change::after).map(|new| new.blob).collect();
        let mut successors = Vec::new();
        for change in changes.iter_mut() {
            if let Change::Modified(old, new) = &*change
                && arrivals.contains(&old.blob)
                && !old.blob.is_empty_blob()
                && self.is_rewritten(old, new)?
            {
                successors.push(new.clone());
                *change = Change::Deleted(old.clone());
            }
        }
        let paths = successors.iter().map(|new| new.path.clone()).collect();
        changes.extend(successors.into_iter().map(Change::Added));
        Ok(paths)
    }

    /// A document with the same name and content in another folder. A copy under a new name, or
    /// with edits, is a new document made from a template.
    fn copy_source(&mut self, parent: &Node, file: &Version) -> Result<Option<Version>> {
        let mut source = None;
        if !file.blob.is_empty_blob() {
            self.compare(None, parent.tree, "", &mut |change| {
                let same = |old: &&Version| old.blob == file.blob && old.file_name() == file.file_name();
                source = change.after().filter(same).cloned();
                if source.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(source)
    }
}

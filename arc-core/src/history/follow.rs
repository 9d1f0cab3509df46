//! One step in the history of a single file: what a commit did to it, and what each parent calls it.

use std::ops::ControlFlow;

use super::Result;
use super::commit::Node;
use super::reader::Reader;
use super::tree::{Delta, Version};
use crate::policy::DocPath;

/// What the file was in each parent that the walk goes on to.
pub(super) type Leads = Vec<(Node, Option<Version>)>;

impl Reader {
    /// For a commit that has the file. No lead goes past the file's creation, so an older file of
    /// the same name is never reached.
    pub(super) fn follow(&mut self, node: &Node, file: &Version) -> Result<(Option<Delta>, Leads)> {
        let mut leads = Leads::new();
        for parent in self.parents(node)? {
            let before = self.version(parent.tree, &file.path)?;
            if before.as_ref() == Some(file) {
                return Ok((None, vec![(parent, before)]));
            }
            leads.push((parent, before));
        }
        for (parent, before) in &mut leads {
            *before = self.predecessor(parent, node, before.take(), file)?;
        }

        let mut delta = Delta::between(leads.first().and_then(|lead| lead.1.clone()), Some(file.clone()));
        if leads.iter().all(|lead| lead.1.is_none())
            && let Some((parent, before)) = leads.first_mut()
            && let Some(source) = self.copy_source(parent, file)?
        {
            delta = Some(Delta::Copied(source.clone(), file.clone()));
            *before = Some(source);
        }
        leads.retain(|lead| lead.1.is_some());
        Ok((delta, leads))
    }

    /// For a commit that lacks the file, on the way back to where it was removed. Like Git, this
    /// takes one side of a merge, unless it is `thorough`.
    pub(super) fn seek(
        &mut self,
        node: &Node,
        path: &DocPath,
        thorough: bool,
    ) -> Result<(Option<Delta>, Leads)> {
        let mut leads = Leads::new();
        for parent in self.parents(node)? {
            let before = self.version(parent.tree, path)?;
            if before.is_none() && !thorough {
                return Ok((None, vec![(parent, None)]));
            }
            leads.push((parent, before));
        }
        if leads.iter().any(|lead| lead.1.is_some()) {
            leads.retain(|lead| lead.1.is_some());
        }
        let Some((parent, Some(last))) = leads.first() else { return Ok((None, leads)) };
        let deltas = self.deltas(Some(parent.tree), node.tree, "")?;
        let removal = self.pair(deltas, Some(&last.path))?.into_iter().find(|d| d.before() == Some(last));
        Ok((removal, leads))
    }

    /// What `file` was in `parent`, where `namesake` is what that has at the same path.
    fn predecessor(
        &mut self,
        parent: &Node,
        node: &Node,
        namesake: Option<Version>,
        file: &Version,
    ) -> Result<Option<Version>> {
        let mut deltas = self.deltas(Some(parent.tree), node.tree, "")?;
        let replaced = self.split_replaced(&mut deltas)?;
        if namesake.is_some() && !replaced.contains(&file.path) {
            return Ok(namesake);
        }
        let paired = self.pair(deltas, Some(&file.path))?;
        Ok(paired.iter().find(|delta| delta.after() == Some(file)).and_then(Delta::before).cloned())
    }

    /// A commit may move a file away and start another under its name, which looks like an edit.
    /// This makes each such edit a deletion and an addition, and returns their paths.
    fn split_replaced(&mut self, deltas: &mut Vec<Delta>) -> Result<Vec<DocPath>> {
        let arrivals = deltas.iter().filter(|delta| matches!(delta, Delta::Added(_)));
        let arrivals: foldhash::HashSet<_> = arrivals.filter_map(Delta::after).map(|new| new.blob).collect();
        let mut successors = Vec::new();
        for delta in deltas.iter_mut() {
            if let Delta::Modified(old, new) = &*delta
                && arrivals.contains(&old.blob)
                && !old.blob.is_empty_blob()
                && self.is_rewritten(old, new)?
            {
                successors.push(new.clone());
                *delta = Delta::Deleted(old.clone());
            }
        }
        let paths = successors.iter().map(|new| new.path.clone()).collect();
        deltas.extend(successors.into_iter().map(Delta::Added));
        Ok(paths)
    }

    /// A document with the same name and content in another folder. A copy under a new name, or
    /// with edits, is a new document made from a template.
    fn copy_source(&mut self, parent: &Node, file: &Version) -> Result<Option<Version>> {
        let mut source = None;
        if !file.blob.is_empty_blob() {
            self.compare(None, parent.tree, "", &mut |delta| {
                let same = |old: &&Version| old.blob == file.blob && old.file_name() == file.file_name();
                source = delta.after().filter(same).cloned();
                if source.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(source)
    }
}

//! The commits that a log passes through, in Git's order, worked out only as far as they are asked for.
//!
//! A trail depends only on its HEAD, its route and the scope, so an index into it means the same
//! in every process. That is what keeps a cursor short, and leaves nothing in it to forge.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use gix::ObjectId;

use super::commit::Node;
use super::follow::Leads;
use super::reader::{Gaps, Reader};
use super::tree::{Delta, Version};
use super::{CommitId, Result};
use crate::policy::DocPath;

/// What a trail is the history of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Route {
    /// The documents under a folder that the scope enters; empty for the work folder.
    Folder(String),
    File(DocPath),
}

#[derive(Debug)]
pub(super) struct Trail {
    pub head: CommitId,
    pub route: Route,
    pub steps: Vec<Step>,
    pub gaps: Gaps,
    /// Newest first, and first come among equals.
    queue: BTreeMap<(Reverse<i64>, usize), (Node, Option<Version>)>,
    queued: usize,
    seen: HashSet<(CommitId, Option<DocPath>)>,
    /// The commits that changed the file. Two of its names may lead to the same one.
    listed: HashSet<CommitId>,
    /// Whether this is the second search for a deleted file, which takes both sides of each merge.
    thorough: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub commit: CommitId,
    pub time: i64,
    pub merge: bool,
    pub touch: Touch,
}

/// What a commit did on the route, against its first parent.
#[derive(Debug, Clone)]
pub(super) enum Touch {
    Nothing,
    /// Whatever differs between these trees, if anything does. Finding out is left until it is
    /// wanted, so that a trail is cheap to walk again and the work can be shared among threads.
    Trees(Option<ObjectId>, ObjectId),
    File(Box<Delta>),
}

impl Trail {
    pub(super) fn new(head: CommitId, route: Route) -> Self {
        Self {
            head,
            route,
            steps: Vec::new(),
            gaps: Gaps::default(),
            queue: BTreeMap::new(),
            queued: 0,
            seen: HashSet::default(),
            listed: HashSet::default(),
            thorough: false,
        }
    }

    /// The step at `index`, or `None` past the end. After an error the trail is as it was.
    pub(super) fn step(&mut self, index: usize, reader: &mut Reader) -> Result<Option<&Step>> {
        while self.steps.len() <= index {
            let outer = std::mem::take(&mut reader.gaps);
            let advanced = self.advance(reader);
            self.gaps.add(std::mem::replace(&mut reader.gaps, outer));
            if !advanced? {
                break;
            }
        }
        Ok(self.steps.get(index))
    }

    fn advance(&mut self, reader: &mut Reader) -> Result<bool> {
        if self.queue.is_empty() {
            self.start(reader)?;
        }
        let Some(entry) = self.queue.first_entry() else { return Ok(false) };
        let (node, file) = entry.get();
        let on_file = |(delta, leads): (Option<Delta>, Leads)| {
            (delta.map_or(Touch::Nothing, |delta| Touch::File(delta.into())), leads)
        };
        let visited = reader.attempt(|reader| match (&self.route, file) {
            (Route::Folder(folder), _) => through_folder(reader, node, folder),
            (Route::File(_), Some(file)) => reader.follow(node, file).map(on_file),
            (Route::File(path), None) => reader.seek(node, path, self.thorough).map(on_file),
        })?;
        let (mut touch, leads) = visited.unwrap_or((Touch::Nothing, Leads::new()));

        let (node, file) = entry.remove();
        if matches!(touch, Touch::File(_)) {
            if file.is_none() {
                // The removal is found, so the rest of the search for it can go.
                self.queue.clear();
            }
            if !self.listed.insert(node.id) {
                touch = Touch::Nothing;
            }
        }
        self.gaps.shallow |= node.cut_off;
        self.steps.push(Step { commit: node.id, time: node.time, merge: node.parents.len() > 1, touch });
        leads.into_iter().for_each(|(parent, file)| self.enqueue(parent, file));
        Ok(true)
    }

    /// Sets out from HEAD: at first, and once more if a file was not found on the usual way.
    fn start(&mut self, reader: &mut Reader) -> Result<()> {
        let again = matches!(self.route, Route::File(_)) && self.listed.is_empty() && !self.thorough;
        if !self.steps.is_empty() && !again {
            return Ok(());
        }
        let head = reader.node(self.head)?;
        let file = match &self.route {
            Route::File(path) => reader.version(head.tree, path)?,
            Route::Folder(_) => None,
        };
        self.thorough = !self.steps.is_empty();
        self.seen.clear();
        self.enqueue(head, file);
        Ok(())
    }

    fn enqueue(&mut self, node: Node, file: Option<Version>) {
        if self.seen.insert((node.id, file.as_ref().map(|file| file.path.clone()))) {
            self.queued += 1;
            self.queue.insert((Reverse(node.time), self.queued), (node, file));
        }
    }
}

/// Git's simplification: a merge that equals a parent is left out, and only that parent is followed.
fn through_folder(reader: &mut Reader, node: &Node, folder: &str) -> Result<(Touch, Leads)> {
    let parents = reader.parents(node)?;
    if parents.len() > 1 {
        for parent in &parents {
            if reader.attempt(|reader| reader.differs(Some(parent.tree), node.tree, folder))? == Some(false) {
                return Ok((Touch::Nothing, vec![(parent.clone(), None)]));
            }
        }
    }
    let touch = Touch::Trees(parents.first().map(|parent| parent.tree), node.tree);
    Ok((touch, parents.into_iter().map(|parent| (parent, None)).collect()))
}

impl Step {
    /// The documents that the commit changed on the route, with renames not yet paired.
    pub(super) fn deltas(&self, reader: &mut Reader, route: &Route) -> Result<Vec<Delta>> {
        match (&self.touch, route) {
            (&Touch::Trees(old, new), Route::Folder(folder)) => reader.deltas(old, new, folder),
            (Touch::File(delta), _) => Ok(vec![Delta::clone(delta)]),
            _ => Ok(Vec::new()),
        }
    }
}

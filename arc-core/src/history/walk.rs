//! The commits that a log passes through, in Git's order, worked out only as far as they are asked for.
//!
//! A walk depends only on its HEAD, its plan and the scope, so an index into it means the same
//! in every process. That is what keeps a bookmark short, and leaves nothing in it to forge.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use gix::ObjectId;

use super::change::{Change, Version};
use super::error::Result;
use super::follow::Parents;
use super::id::{CommitId, Node};
use super::reader::{Gaps, Reader};
use crate::policy::DocPath;

/// What a walk is the history of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Target {
    /// The documents under a folder that the scope enters; empty for the work folder.
    Folder(String),
    File(DocPath),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Plan {
    pub target: Target,
    /// Whether to also visit a merge that kept one side alone, the side whose changes it discarded, and one that
    /// came to the same result.
    pub with_discarded: bool,
}

#[derive(Debug)]
pub(super) struct Walk {
    pub head: CommitId,
    pub plan: Plan,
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
    pub difference: Difference,
}

/// What a commit did to the target, against its first parent.
#[derive(Debug, Clone)]
pub(super) enum Difference {
    Nothing,
    /// Whatever differs between these trees, if anything does. Finding out is left until it is
    /// wanted, so that a walk is cheap to retrace and the work can be shared among threads.
    Trees(Option<ObjectId>, ObjectId),
    File(Box<Change>),
    /// A merge kept this version, and discarded what another side had done to it.
    Kept(Box<Version>),
}

impl Walk {
    pub(super) fn new(head: CommitId, plan: Plan) -> Self {
        Self {
            head,
            plan,
            steps: Vec::new(),
            gaps: Gaps::default(),
            queue: BTreeMap::new(),
            queued: 0,
            seen: HashSet::default(),
            listed: HashSet::default(),
            thorough: false,
        }
    }

    /// The step at `index`, or `None` past the end. After an error the walk is as it was.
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
        let with_discarded = self.plan.with_discarded;
        let visited = reader.attempt(|reader| match (&self.plan.target, file) {
            (Target::Folder(folder), _) => through_folder(reader, node, folder, with_discarded),
            (Target::File(_), Some(file)) => through_file(reader, node, file, with_discarded),
            (Target::File(path), None) => {
                let (change, parents) = reader.seek(node, path, self.thorough)?;
                Ok((change.map_or(Difference::Nothing, |change| Difference::File(change.into())), parents))
            }
        })?;
        let (mut difference, parents) = visited.unwrap_or((Difference::Nothing, Parents::new()));

        let (node, file) = entry.remove();
        if matches!(difference, Difference::File(_) | Difference::Kept(_)) {
            if file.is_none() {
                // The removal is found, so the rest of the search for it can go.
                self.queue.clear();
            }
            if !self.listed.insert(node.id) {
                difference = Difference::Nothing;
            }
        }
        self.gaps.shallow |= node.shallow;
        self.steps.push(Step { commit: node.id, time: node.time, merge: node.parents.len() > 1, difference });
        parents.into_iter().for_each(|(parent, file)| self.enqueue(parent, file));
        Ok(true)
    }

    /// Sets out from HEAD: at first, and once more if a file was not found on the usual way.
    fn start(&mut self, reader: &mut Reader) -> Result<()> {
        let again = matches!(self.plan.target, Target::File(_)) && self.listed.is_empty() && !self.thorough;
        if !self.steps.is_empty() && !again {
            return Ok(());
        }
        let head = reader.node(self.head)?;
        let file = match &self.plan.target {
            Target::File(path) => reader.version(head.tree, path)?,
            Target::Folder(_) => None,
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
fn through_folder(
    reader: &mut Reader,
    node: &Node,
    folder: &str,
    with_discarded: bool,
) -> Result<(Difference, Parents)> {
    let parents = reader.parents(node)?;
    let difference = Difference::Trees(parents.first().map(|parent| parent.tree), node.tree);
    let differs =
        |reader: &mut Reader, old: &Node, new: &Node| reader.differs(Some(old.tree), new.tree, folder);
    for parent in parents.iter().filter(|_| parents.len() > 1) {
        if reader.attempt(|reader| differs(reader, parent, node))? == Some(false) {
            let Sides { discarded, alike } = if with_discarded {
                other_sides(reader, parent, &parents, differs)?
            } else {
                Sides::default()
            };
            let followed =
                [parent].into_iter().chain(&discarded).chain(&alike).map(|side| (side.clone(), None));
            return Ok((
                if discarded.is_empty() { Difference::Nothing } else { difference },
                followed.collect(),
            ));
        }
    }
    Ok((difference, parents.into_iter().map(|parent| (parent, None)).collect()))
}

fn through_file(
    reader: &mut Reader,
    node: &Node,
    file: &Version,
    with_discarded: bool,
) -> Result<(Difference, Parents)> {
    let (change, mut parents) = reader.follow(node, file)?;
    let mut difference = change.map_or(Difference::Nothing, |change| Difference::File(change.into()));
    if let (Difference::Nothing, [(kept, _)], 2.., true) =
        (&difference, &parents[..], node.parents.len(), with_discarded)
    {
        let differs = |reader: &mut Reader, old: &Node, new: &Node| {
            let new = reader.version(new.tree, &file.path)?;
            Ok(new.is_some() && reader.version(old.tree, &file.path)? != new)
        };
        let all = reader.parents(node)?;
        let Sides { discarded, alike } = other_sides(reader, kept, &all, differs)?;
        if !discarded.is_empty() {
            difference = Difference::Kept(file.clone().into());
        }
        for other in discarded.into_iter().chain(alike) {
            let version = reader.version(other.tree, &file.path)?;
            parents.extend(version.map(|version| (other, Some(version))));
        }
    }
    Ok((difference, parents))
}

/// The other parents of a merge that equals one of them.
#[derive(Default)]
struct Sides {
    /// They had changes of their own.
    discarded: Vec<Node>,
    /// They equal it too, which they may have come to by commits of their own, as after a cherry-pick.
    alike: Vec<Node>,
}

fn other_sides(
    reader: &mut Reader,
    kept: &Node,
    parents: &[Node],
    differs: impl Fn(&mut Reader, &Node, &Node) -> Result<bool>,
) -> Result<Sides> {
    let mut sides = Sides::default();
    for other in parents.iter().filter(|other| other.id != kept.id) {
        reader.attempt(|reader| {
            if !differs(reader, kept, other)? {
                sides.alike.push(other.clone());
                return Ok(());
            }
            let mut had_changes = true;
            for base in reader.merge_bases(other, kept)? {
                had_changes &= differs(reader, &base, other)?;
            }
            sides.discarded.extend(had_changes.then(|| other.clone()));
            Ok(())
        })?;
    }
    Ok(sides)
}

impl Step {
    /// The documents of the target that the commit changed, with renames not yet paired.
    pub(super) fn changes(&self, reader: &mut Reader, target: &Target) -> Result<Vec<Change>> {
        match (&self.difference, target) {
            (&Difference::Trees(old, new), Target::Folder(folder)) => reader.changes(old, new, folder),
            (Difference::File(change), _) => Ok(vec![Change::clone(change)]),
            _ => Ok(Vec::new()),
        }
    }
}

//! The commits that searches for merge bases have read. They pass each many times, so a commit has a number,
//! by which it is reached with no hashing.

use std::ops::Range;

use foldhash::HashMap;

use super::id::{CommitId, Node};

#[derive(Default)]
pub(super) struct Graph {
    numbers: HashMap<CommitId, usize>,
    pub nodes: Vec<Node>,
    /// For each commit, where its parents' numbers are in `edges`, once they have all been read.
    pub parents: Vec<Option<Range<usize>>>,
    pub edges: Vec<usize>,
}

impl Graph {
    pub(super) fn get(&self, id: CommitId) -> Option<&Node> {
        self.numbers.get(&id).map(|&number| &self.nodes[number])
    }

    pub(super) fn add(&mut self, node: &Node) -> usize {
        *self.numbers.entry(node.id).or_insert_with(|| {
            self.nodes.push(node.clone());
            self.parents.push(None);
            self.nodes.len() - 1
        })
    }

    /// A commit's place in a queue. Equal times go by the hash, so that no answer depends on earlier searches.
    pub(super) fn queued(&self, number: usize, is_open: bool) -> (i64, bool, u64, usize) {
        let Node { time, id, .. } = &self.nodes[number];
        (*time, is_open, id.0.as_slice().first_chunk().copied().map_or(0, u64::from_be_bytes), number)
    }
}

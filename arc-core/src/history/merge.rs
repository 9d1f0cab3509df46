//! Merge bases: the commits at which the two sides of a merge parted.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::error::Result;
use super::id::{CommitId, Node};
use super::reader::Reader;

/// A node takes about 150 bytes.
const MAX_CACHED_NODES: usize = 200_000;

// What a commit has been reached from.
const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const A_BASE: u8 = 4;

impl Reader {
    /// The newest ancestors that two commits share. Where clocks were wrong, an older one may be among them.
    pub(super) fn merge_bases(&mut self, left: &Node, right: &Node) -> Result<Vec<Node>> {
        if right.parents.contains(&left.id) {
            return Ok(vec![left.clone()]);
        }
        self.cancel.check()?;
        if self.nodes.len() > MAX_CACHED_NODES {
            self.nodes.clear();
        }
        let mut marks = HashMap::<CommitId, u8>::default();
        // Each entry says whether it was reached other than from a base. Once none was, no base is left to find.
        let (mut queue, mut open, mut bases) = (BinaryHeap::new(), 2, Vec::new());
        for (node, side) in [(left, LEFT), (right, RIGHT)] {
            *marks.entry(node.id).or_default() |= side;
            queue.push((node.time, true, node.id));
        }
        while open > 0
            && let Some((_, was_open, id)) = queue.pop()
        {
            open -= usize::from(was_open);
            let Some(node) = self.cached_node(id)? else { continue };
            let mut mark = marks.get(&id).copied().unwrap_or_default();
            if mark == LEFT | RIGHT {
                mark |= A_BASE;
                bases.push(node.clone());
            }
            for &parent in &*node.parents {
                let theirs = marks.entry(parent).or_default();
                if *theirs & mark != mark {
                    *theirs |= mark;
                    let is_open = *theirs & A_BASE == 0;
                    if let Some(parent) = self.cached_node(parent)? {
                        open += usize::from(is_open);
                        queue.push((parent.time, is_open, parent.id));
                    }
                }
            }
        }
        bases.retain(|base| marks.get(&base.id).is_some_and(|mark| mark & A_BASE == 0));
        bases.dedup_by_key(|base| base.id);
        Ok(bases)
    }

    fn cached_node(&mut self, id: CommitId) -> Result<Option<Node>> {
        if let Some(node) = self.nodes.get(&id) {
            return Ok(Some(node.clone()));
        }
        let node = self.attempt(|reader| reader.node(id))?;
        self.nodes.extend(node.clone().map(|node| (id, node)));
        Ok(node)
    }
}

//! Merge bases: the commits at which the two sides of a merge parted.

use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashMap;

use super::error::Result;
use super::graph::Graph;
use super::id::Node;
use super::reader::Reader;

/// A node takes about 200 bytes.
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
        if self.visited.nodes.len().max(self.visited.edges.len() / 2) > MAX_CACHED_NODES {
            self.visited = Graph::default();
        }
        let mut marks = HashMap::<usize, u8>::default();
        // Each entry says whether it was reached other than from a base. Once none was, no base is left to find.
        let (mut queue, mut open, mut bases) = (BinaryHeap::new(), 2, Vec::new());
        for (node, side) in [(left, LEFT), (right, RIGHT)] {
            let number = self.visited.add(node);
            *marks.entry(number).or_default() |= side;
            queue.push(self.visited.queued(number, true));
        }
        while open > 0
            && let Some((_, was_open, _, number)) = queue.pop()
        {
            open -= usize::from(was_open);
            let mut mark = marks[&number];
            if mark == LEFT | RIGHT {
                mark |= A_BASE;
                bases.push(number);
            }
            let edges = self.edges_of(number)?;
            for &parent in &self.visited.edges[edges] {
                let theirs = marks.entry(parent).or_default();
                if *theirs & mark != mark {
                    *theirs |= mark;
                    let is_open = *theirs & A_BASE == 0;
                    open += usize::from(is_open);
                    queue.push(self.visited.queued(parent, is_open));
                }
            }
        }
        bases.retain(|base| marks[base] & A_BASE == 0);
        bases.dedup();
        Ok(bases.into_iter().map(|base| self.visited.nodes[base].clone()).collect())
    }

    /// Where the graph's `edges` have those of a commit's parents that can be read.
    fn edges_of(&mut self, number: usize) -> Result<Range<usize>> {
        if let Some(known) = &self.visited.parents[number] {
            return Ok(known.clone());
        }
        let (node, start) = (self.visited.nodes[number].clone(), self.visited.edges.len());
        for parent in self.parents(&node)? {
            let parent = self.visited.add(&parent);
            self.visited.edges.push(parent);
        }
        let edges = start..self.visited.edges.len();
        // A missing parent is a gap each time that it is met.
        self.visited.parents[number] = Some(edges.clone()).filter(|edges| edges.len() == node.parents.len());
        Ok(edges)
    }
}

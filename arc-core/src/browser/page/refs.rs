//! Refs, and the snapshot for whose length they work.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use serde_json::json;

use super::memory::{Handle, RefTable};
use super::records::{Details, Need};
use super::state::Page;
use crate::browser::tree::node::{for_each_mut, preorder};
use crate::browser::tree::{Line, Node, Ref, Tree};
use crate::browser::{Error, Result};

/// A snapshot that has grown to this many refs ends, and the next tree starts another.
const MAX_REFS: usize = 200_000;
/// The reader is asked about no more nodes at once, so that it never looks frozen.
const DETAILS_AT_ONCE: usize = 2000;

impl Page {
    /// Whether a tree's refs still work: no action or navigation has come since it was read.
    pub fn is_current(&mut self, tree: &Tree) -> bool {
        self.ref_table().is_some_and(|table| table.snapshot == tree.snapshot)
    }

    /// Gets lines of a [partial reading](Self::read) ready for their refs, and gives them their rows.
    pub async fn prepare(&mut self, lines: &mut [Line]) -> Result<()> {
        let lacking = |node: &Node| node.source.takes_ref && node.source.handle.is_none();
        let keys = lines.iter().map(|line| &line.node).filter(|node| lacking(node)).map(key_of).collect();
        let mut details = self.details(keys, Need::Line).await?;
        for Line { node, .. } in lines.iter_mut().filter(|line| lacking(&line.node)) {
            details.remove(&key_of(node)).into_iter().for_each(|found| found.add_to(node, &self.memory.mask));
        }
        Ok(())
    }

    /// Gives a [prepared](Self::prepare) node its ref, if it is a control or a region.
    pub fn assign_ref(&mut self, node: &mut Node) {
        if node.source.takes_ref {
            self.force_ref(node);
        }
    }

    /// Gives a ref to any node that has a handle.
    pub(super) fn force_ref(&mut self, node: &mut Node) {
        let Some(number) = node.source.handle else { return };
        let handle = Handle { id: node.source.id, number };
        // A navigation since the reading has ended this table too, which is found when the ref is used.
        let Some(table) = &mut self.refs else { return };
        let reference = *table
            .refs
            .entry(handle)
            .or_insert_with(|| Ref(self.ids.refs.fetch_add(1, Ordering::Relaxed) + 1));
        table.handles.insert(reference, handle);
        node.reference = Some(reference);
    }

    /// Works out more of the nodes that are `wanted`.
    pub(super) async fn add_details(
        &mut self,
        nodes: &mut [Node],
        need: Need,
        wanted: impl Fn(&Node) -> bool,
    ) -> Result<()> {
        let keys = preorder(nodes).filter(|node| wanted(node)).map(key_of).collect();
        let mut details = self.details(keys, need).await?;
        for_each_mut(nodes, &mut |node| {
            details.remove(&key_of(node)).into_iter().for_each(|found| found.add_to(node, &self.memory.mask));
        });
        Ok(())
    }

    async fn details(&mut self, keys: Vec<(u64, u64)>, need: Need) -> Result<HashMap<(u64, u64), Details>> {
        let mut details = HashMap::with_capacity(keys.len());
        for batch in keys.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(DETAILS_AT_ONCE)) {
            let numbers: Vec<_> = batch.iter().map(|(_, key)| key).collect();
            let world = self.world(batch[0].0).ok_or(Error::Interrupted)?;
            let found: Vec<Details> =
                self.call_world(&world, "details", &json!([numbers, need]), &[]).await?;
            details.extend(batch.iter().copied().zip(found));
        }
        Ok(details)
    }

    /// The refs of the current snapshot, unless an action or a navigation has ended it.
    pub(super) fn ref_table(&mut self) -> Option<&mut RefTable> {
        let navigations = self.connection.state().navigations();
        self.refs.take_if(|table| table.navigations != navigations || table.refs.len() > MAX_REFS);
        self.refs.as_mut()
    }

    /// The number of the current snapshot, which is started if there is none.
    pub(super) fn join_snapshot(&mut self) -> u64 {
        if let Some(table) = self.ref_table() {
            return table.snapshot;
        }
        let (snapshot, navigations) = (self.new_id(), self.connection.state().navigations());
        self.refs = Some(RefTable { snapshot, navigations, refs: HashMap::new(), handles: HashMap::new() });
        snapshot
    }

    pub(super) fn resolve(&mut self, reference: Ref) -> Result<Handle> {
        self.ref_table()
            .and_then(|table| table.handles.get(&reference).copied())
            .ok_or(Error::StaleRef(reference))
    }
}

/// A node's reader, and that reader's name for it in its reading.
pub(super) fn key_of(node: &Node) -> (u64, u64) {
    (node.source.id.world, node.source.key)
}

//! Reading one document, and the frames of other origins in it.
//!
//! A script cannot look into such a frame, even from an isolated world that DevTools has granted universal
//! access. So each has a reader of its own, and its nodes are put under the frame's node here.

use std::collections::HashMap;

use serde_json::json;

use super::memory::{Element, World};
use super::reader::on_entry;
use super::records::{self, Reading, Request};
use super::state::Page;
use crate::browser::devtools::commands::{Argument, DescribeNode};
use crate::browser::tree::node::{NodeId, for_each_mut, preorder};
use crate::browser::tree::{Node, NodeState};
use crate::browser::{Error, Result};

/// How many closed shadow roots deep a document is read.
const MAX_CLOSED_DEPTH: usize = 8;
/// How many frames of other origins are read in one page.
const MAX_FRAMES: usize = 20;

impl Page {
    /// Reads a reader's own document. `target` is the element that the request names.
    pub(super) async fn read_document(
        &self,
        world: &World,
        request: Request,
        target: &[Element],
    ) -> Result<Reading> {
        let mut reading: Reading = self.call_world(world, "read", &json!([request]), target).await?;
        for _ in 0..MAX_CLOSED_DEPTH {
            if !reading.suspects || !self.open_closed_roots(world).await.unwrap_or(false) {
                break;
            }
            reading =
                self.call_world(world, "read", &json!([Request { again: true, ..request }]), target).await?;
        }
        Ok(reading)
    }

    /// Fills in the frames among these nodes that their own reader could not look into.
    pub(super) async fn read_frames(&mut self, nodes: &mut [Node], request: Request) -> Result<()> {
        let request = Request { limit: None, within: None, compare: false, remember: false, ..request };
        let mut tried = Vec::new();
        // A frame that has been filled in may have others in it.
        loop {
            let unread = preorder(nodes).filter(|node| node.source.foreign).map(|node| node.source.id);
            let unread: Vec<_> = unread.filter(|id| !tried.contains(id)).collect();
            if unread.is_empty() {
                return Ok(());
            }
            let mut contents = HashMap::new();
            for owner in unread {
                let content =
                    if tried.len() < MAX_FRAMES { self.read_frame(owner, request).await? } else { None };
                contents.insert(owner, content);
                tried.push(owner);
            }
            for_each_mut(nodes, &mut |frame| match contents.remove(&frame.source.id) {
                Some(Some(content)) => fill(frame, content),
                Some(None) => frame.states.push(NodeState::Unavailable),
                None => {}
            });
        }
    }

    /// `None` if the frame has no document that can be read.
    async fn read_frame(&mut self, owner: NodeId, request: Request) -> Result<Option<Vec<Node>>> {
        // The second try is for a frame that has navigated since its reader was loaded.
        for _ in 0..2 {
            let read = async {
                let world = self.frame_world(owner).await?;
                Ok((world.id, self.read_document(&world, request, &[]).await?))
            };
            match read.await {
                Ok((_, Reading { failed: true, .. })) | Err(Error::Script(_)) => break,
                Ok((id, Reading { nodes, first_key, .. })) => {
                    return Ok(Some(records::nodes(nodes, id, first_key, &self.memory.mask)));
                }
                Err(Error::Rejected(_)) => self.memory.worlds.retain(|world| world.owner != Some(owner)),
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    async fn frame_world(&mut self, owner: NodeId) -> Result<World> {
        if let Some(world) = self.memory.worlds.iter().find(|world| world.owner == Some(owner)) {
            return Ok(world.clone());
        }
        let parent = self.world(owner.world).ok_or(Error::Interrupted)?;
        let find = on_entry(
            &parent,
            "function (id) { return this.frameWithId(id); }",
            vec![Argument::Value(owner.node.into())],
        );
        let object_id = self.command(&parent, find).await?.result.object_id.unwrap_or_default();
        let frame_id =
            self.command(&parent, DescribeNode { object_id }).await?.node.frame_id.unwrap_or_default();
        let route = self.connection.state().frame_route(&frame_id).unwrap_or(parent.route);
        self.load_reader(&parent.document, route, frame_id, Some(owner)).await
    }
}

/// A frame's reader knows only its own viewport.
fn fill(frame: &mut Node, mut content: Vec<Node>) {
    for_each_mut(&mut content, &mut |node| {
        node.source.off_screen = frame.source.off_screen;
        if let (Some(inner), Some(outer)) = (&mut node.bounds, frame.bounds) {
            (inner.x, inner.y) = (inner.x + outer.x, inner.y + outer.y);
        }
    });
    frame.children = content;
}

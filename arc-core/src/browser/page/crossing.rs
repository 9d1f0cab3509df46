//! Acting in frames of other origins, each of which has its own viewport and its own work.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::memory::{Element, World};
use super::state::Page;
use super::target::Point;
use crate::browser::error::Result;

/// How to treat the pages around a frame.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Crossing {
    /// They may be scrolled to show the point.
    pub scrolls: bool,
    /// Nothing of theirs may cover it.
    pub hits: bool,
}

impl Crossing {
    pub(super) const POINTER: Self = Self { scrolls: true, hits: true };
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Outer {
    pub point: Point,
    pub scrolled: bool,
}

impl Page {
    /// The readers around an element's own, innermost first, each with its name for the frame that leads to it.
    pub(super) fn frames_around(&self, element: &Element) -> Vec<(World, Value)> {
        let outwards = |world: u64| {
            let frame = self.world(world)?.owner?;
            Some((self.world(frame.world)?, frame.node.into()))
        };
        std::iter::successors(outwards(element.handle.id.world), |(world, _)| outwards(world.id)).collect()
    }

    /// Where a point of an element's frame is in the top viewport, or `None` if it is out of view.
    pub(super) async fn in_top_viewport(
        &self,
        element: &Element,
        point: Point,
        how: Crossing,
    ) -> Result<Option<Outer>> {
        let mut found = Outer { point, scrolled: false };
        for (world, frame) in self.frames_around(element) {
            let arguments = json!([frame, found.point, how]);
            let outer: Option<Outer> = self
                .call_world(&world, "pointThroughFrame", &arguments, std::slice::from_ref(element))
                .await?;
            let Some(outer) = outer else { return Ok(None) };
            found = Outer { point: outer.point, scrolled: found.scrolled || outer.scrolled };
        }
        Ok(Some(found))
    }

    fn frame_worlds(&self) -> impl Iterator<Item = &World> {
        self.memory.worlds.iter().filter(|world| world.owner.is_some() && self.is_at(&world.document))
    }

    pub(super) fn begin_work_in_frames(&self) {
        for world in self.frame_worlds() {
            self.send_to_world(world, "beginWork", &json!([]));
        }
    }

    /// Whether the action at hand has work that goes on in such a frame.
    pub(super) async fn frames_are_working(&self) -> bool {
        for world in self.frame_worlds().collect::<Vec<_>>() {
            if self.call_world(world, "isWorking", &json!([]), &[]).await.unwrap_or(false) {
                return true;
            }
        }
        false
    }
}

//! The layout script, which is large and seldom needed, and so is added to a reader on demand.

use serde_json::json;

use super::memory::{Element, World};
use super::reader::{evaluated, on_entry};
use super::state::Page;
use crate::browser::devtools::commands::{Argument, Evaluate};
use crate::browser::{Result, script};

impl Page {
    /// The reader of an element or, without one, of the document, with the layout script in it.
    pub(super) async fn layout_world(&mut self, element: Option<&Element>) -> Result<World> {
        // This also replaces a reader whose document has gone.
        self.call_reader::<bool>("isExtended", json!([]), element.cloned().as_slice()).await?;
        let document = self.document().await?;
        let world = self.world_for(&document, element).await?;
        self.load_layout_script(&world).await?;
        Ok(world)
    }

    pub(super) async fn load_layout_script(&self, world: &World) -> Result<()> {
        if self.call_world(world, "isExtended", &json!([]), &[]).await? {
            return Ok(());
        }
        let load =
            Evaluate { expression: script::layout(), context_id: Some(world.context), await_promise: false };
        let script = evaluated(self.command(world, load).await?)?.object_id.map(Argument::ObjectId);
        let extend = on_entry(world, "function (make) { this.extend(make); }", script.into_iter().collect());
        evaluated(self.command(world, extend).await?).map(drop)
    }
}

//! The operator's side of a room's documents.

use std::sync::Arc;
use std::time::Duration;

use super::Room;
use crate::blocking;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::tools::{Context, Reply, StartingContext};

const WALK_TIMEOUT: Duration = Duration::from_secs(60);

impl Room {
    /// Has every document tool see `text` as the document at `path`, until the buffer is closed.
    ///
    /// The file need not exist yet. Call it again after each edit; it never waits for an index.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> arc_core::Result<()> {
    /// # let host = arc_core::Host::builder().build()?;
    /// # let room = host.room(".")?;
    /// use arc_core::tools::{ReadFile, Source};
    ///
    /// room.open_buffer("draft.md", "# Not saved yet\n")?;
    /// let draft = room.agent("reviewer").call(ReadFile::new("draft.md")).await?;
    /// assert_eq!(draft.source, Source::Editor);
    /// # Ok(()) }
    /// ```
    pub fn open_buffer(&self, path: &str, text: impl Into<String>) -> Result<()> {
        self.state.ensure_open()?;
        Ok(self.state.workspace()?.open_buffer(path, text)?)
    }

    /// Has the tools see the disk again. It is no error if the document has no buffer.
    pub fn close_buffer(&self, path: &str) -> Result<()> {
        Ok(self.state.workspace()?.close_buffer(path)?)
    }

    /// The paths of the documents that `list_files` covers, in order, whatever the folder switch says.
    ///
    /// It reads no document, so it also names those that `list_files` would report as skipped.
    pub async fn documents(&self) -> Result<Vec<String>> {
        let (room, cancel) = (Arc::clone(&self.state), Cancel::after(WALK_TIMEOUT));
        let _stop = cancel.raise_on_drop();
        let walk = move || Ok(room.workspace()?.with_cancel(cancel).paths()?);
        blocking::run(walk).await
    }

    /// What to put before a model together with a question. It is charged to that agent's budget.
    pub async fn context(&self, agent: &str, request: Context) -> Result<Reply<StartingContext>> {
        self.agent(agent).call(request).await
    }
}

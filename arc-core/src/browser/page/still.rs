//! Holding carets and animations still for a screenshot.

use std::time::{Duration, Instant};

use serde_json::json;

use super::state::Page;
use crate::browser::Result;

/// A page may start one transition after another for ever.
const TRANSITION_LIMIT: Duration = Duration::from_millis(1200);
const POLL: Duration = Duration::from_millis(40);

impl Page {
    /// Lets brief animations end, and pins the others until the capture ends.
    pub(super) async fn hold_still(&mut self) -> Result<()> {
        let limit = Instant::now() + TRANSITION_LIMIT;
        while Instant::now() < limit && self.call_reader("isInTransition", json!([]), &[]).await? {
            tokio::time::sleep(POLL).await;
        }
        self.is_capturing = true;
        self.call_reader::<()>("holdForCapture", json!([]), &[]).await?;
        for frame in self.memory.worlds.iter().skip(1) {
            // A frame that has gone has nothing to hold.
            _ = self.call_world::<()>(frame, "holdForCapture", &json!([]), &[]).await;
        }
        Ok(())
    }
}

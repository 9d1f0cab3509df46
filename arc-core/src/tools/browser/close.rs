use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::tools::{Call, Effect, Reply, Spec, Tool};

/// `arc_browser_close`: ends the agent's own session, and returns when its processes have gone.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CloseBrowser {}

impl CloseBrowser {
    /// Closes the session, if there is one.
    pub fn new() -> Self {
        Self {}
    }
}

/// The reply to [`CloseBrowser`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClosedBrowser {
    /// Whether there was a session to close.
    pub closed: bool,
}

impl Tool for CloseBrowser {
    type Output = ClosedBrowser;

    const SPEC: Spec =
        Spec::new("arc_browser_close", "Close your browser.").starts_processes().effect(Effect::Additive);

    async fn run(self, call: Call) -> Result<Reply<ClosedBrowser>> {
        let closed = call.room.sessions.close(call.agent()).await;
        Ok(Reply::new(
            if closed { "browser closed" } else { "no browser was open" },
            ClosedBrowser { closed },
        ))
    }
}

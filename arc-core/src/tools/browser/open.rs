use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::View;
use super::{WebPage, diagnostics, reply};
use crate::browser::Viewport;
use crate::error::Result;
use crate::event::EventKind;
use crate::policy::LoopbackUrl;
use crate::tools::arguments::within;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

const MAX_SIDE: u32 = 8000;

/// `arc_browser_open`: goes to a page on loopback, in the agent's own browser session.
///
/// It starts the session, reuses it, or replaces one that has crashed or frozen.
///
/// ```no_run
/// # use arc_core::tools::{Click, OpenPage};
/// # async fn example(agent: arc_core::Agent) -> arc_core::Result<()> {
/// let page = agent.call(OpenPage::new("http://localhost:5173")).await?;
/// if let Some(add) = page.find_ref(r#"button "Add""#) {
///     println!("{}", agent.call(Click::new(add)).await?.text);
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct OpenPage {
    url: String,
    /// Default 1280.
    width: Option<u32>,
    /// Default 720.
    height: Option<u32>,
}

impl OpenPage {
    /// Opens an `http` or `https` URL on `127.0.0.1`, `localhost` or `[::1]`, at 1280 × 720.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), width: None, height: None }
    }

    setters! {
        /// The viewport's width in pixels.
        width: u32,
        /// The viewport's height in pixels.
        height: u32,
    }
}

impl Tool for OpenPage {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_open",
        "Open a localhost URL in your own browser. Returns the page as a tree with refs such \
                      as @e3, and console errors and failed requests.",
    )
    .needs(Needs::FullAccess)
    .effect(Effect::Unbounded);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let (room, agent) = (&call.room, &call.caller.name);
        let url = LoopbackUrl::parse(&self.url, &room.services.reserved_ports)?;
        let usual = Viewport::default();
        let viewport = Viewport {
            width: within("width", self.width.unwrap_or(usual.width), 1..=MAX_SIDE)?,
            height: within("height", self.height.unwrap_or(usual.height), 1..=MAX_SIDE)?,
        };
        call.progress(if room.sessions.has(agent) { "loading the page" } else { "starting the browser" });
        let access = room.full_access()?;
        let opened =
            room.sessions.open(agent, url.as_str(), viewport, &call.caller.environment, &access).await;
        let (mut tab, outcome) = opened.map_err(|error| diagnostics::with_server_log(&call, error))?;
        let reply = reply::compose(&call, &mut tab, outcome, View::Tree).await?;
        let (url, title) = (reply.url.clone(), reply.title.clone());
        room.feed.post(EventKind::PageOpened { agent: agent.to_string(), url, title });
        Ok(reply)
    }
}

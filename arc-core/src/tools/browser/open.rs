use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::content::Content;
use super::reply::{self, Extras, WebPage};
use super::step::step_from;
use super::view::View;
use super::{failure, head, journal};
use crate::browser::Outcome;
use crate::error::Result;
use crate::event::EventKind;
use crate::policy::LoopbackUrl;
use crate::room::sessions::PageGuard;
use crate::tools::arguments::within;
use crate::tools::{Call, Effect, Reply, Spec, Tool, setters};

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
    #[schemars(range(min = 1))]
    width: Option<u32>,
    /// Default 720.
    #[schemars(range(min = 1))]
    height: Option<u32>,
}

step_from!(OpenPage, Some("open"));

impl OpenPage {
    /// Opens an `http` or `https` URL on `127.0.0.1`, `localhost` or `[::1]`, at the size that has been
    /// [set](super::SetConditions), or else at 1280 × 720.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), width: None, height: None }
    }

    setters! {
        /// The viewport's width in pixels.
        width: u32,
        /// The viewport's height in pixels.
        height: u32,
    }

    pub(super) fn plan(self, call: &Call) -> Result<Opening> {
        LoopbackUrl::parse(&self.url, &call.room.services.reserved_ports)?;
        let side =
            |name, pixels: Option<u32>| pixels.map(|pixels| within(name, pixels, 1..=MAX_SIDE)).transpose();
        Ok(Opening { url: self.url, size: (side("width", self.width)?, side("height", self.height)?) })
    }
}

impl Tool for OpenPage {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_open",
        "Open a localhost URL in your own browser. Returns the page as a tree, with its localhost frames, and \
         console errors and failed requests. \
         In browser tools, `on` is a ref such as @e3, or a description: a line of the tree without its ref, of which \
         any part may be left out, such as button \"Save\", checkbox (in \"Milk\"), \"Some text\" or listitem #3. \
         It must match one node.",
    )
    .starts_processes()
    .effect(Effect::Unbounded);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let noted = journal::on_any_page(self.clone().into());
        let opening = self.plan(&call)?;
        // Whoever opens another page has no more use for what this one has reported.
        let left = call.room.sessions.page(call.agent()).await.ok().map(|mut tab| {
            tab.take_diagnostics();
            tab.location().url
        });
        let (mut tab, outcome) = opening.run(&call).await?;
        noted.done(&call, Some(&mut tab));
        let content = Content::read(&call, &mut tab, View::Tree).await?;
        reply::compose_all(&call, &mut tab, outcome, content, Extras { left, ..Extras::default() }).await
    }
}

/// An address and a size that have been checked.
pub(super) struct Opening {
    url: String,
    size: (Option<u32>, Option<u32>),
}

impl Opening {
    pub(super) async fn run(self, call: &Call) -> Result<(PageGuard, Outcome)> {
        let (room, agent) = (&call.room, &call.caller.name);
        let url = LoopbackUrl::parse(&self.url, &room.services.reserved_ports)?;
        call.clone().blocking(move |call| call.room.check_reaches(url.port())).await?;
        call.progress(if room.sessions.has(agent) { "loading the page" } else { "starting the browser" });
        let access = room.grant()?;
        let opened = room.sessions.open(agent, &self.url, self.size, &call.caller.environment, &access).await;
        let (mut tab, outcome) = opened.map_err(|error| failure::explained(call, error))?;
        match tab.read_title().await {
            Err(error) if !error.is_halt() => return Err(failure::explained(call, error)),
            _ => {}
        }
        let (location, masker) = (tab.location(), room.previews.masker());
        let (url, title) = (masker.mask(&location.url).into_owned(), masker.mask(&location.title));
        let title = title.chars().take(head::MAX_TITLE_CHARS).collect();
        room.feed.post(EventKind::PageOpened { agent: agent.to_string(), url, title });
        Ok((tab, outcome))
    }
}

//! Who has a browser in a room.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::journal::Journals;
use super::sealing::Grant;
use super::seen::Seen;
use crate::browser::{
    self, BrowserBuilder, BrowserHandle, CloseReason, Outcome, Owner, Page, Secrets, Started,
};
use crate::environment::Environment;
use crate::error::{Code, Error, Remedy, Result};
use crate::event::{self, EventKind, Feed, SessionEnd};
use crate::policy::ReservedPorts;
use crate::preview::Masker;

const MAX_REMEMBERED_ENDS: usize = 64;

/// An agent's browser session. See [`Room::sessions`](crate::Room::sessions).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SessionStatus {
    /// The agent's name.
    pub agent: String,
    /// The address of its page. Empty while the browser starts.
    pub url: String,
    /// The page's title when the agent last saw it, which is the page's own text.
    pub title: String,
    /// When the session started, in RFC 3339.
    pub started_at: String,
    /// How long it has gone unused.
    pub idle_seconds: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct SessionConfig {
    pub builder: BrowserBuilder,
    pub max_sessions: usize,
    pub idle_limit: Duration,
}

impl Default for SessionConfig {
    fn default() -> Self {
        Self { builder: BrowserBuilder::default(), max_sessions: 4, idle_limit: Duration::from_secs(30 * 60) }
    }
}

/// What the sessions of all rooms share.
#[derive(Debug, Clone)]
pub(crate) struct Browsers {
    pub config: SessionConfig,
    slots: Arc<Semaphore>,
}

impl Browsers {
    pub(crate) fn new(config: SessionConfig, reserved: ReservedPorts) -> Self {
        let slots = Arc::new(Semaphore::new(config.max_sessions.min(Semaphore::MAX_PERMITS)));
        Self { config: SessionConfig { builder: config.builder.reserved_ports(reserved), ..config }, slots }
    }
}

/// When a session was last used, or `None` while it is.
#[derive(Debug, Clone)]
struct LastUse(Arc<Mutex<Option<Instant>>>);

impl LastUse {
    fn elapsed(&self) -> Duration {
        self.0.lock().map(|at| at.elapsed()).unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
struct Session {
    started_at: String,
    browser: BrowserHandle,
    /// Locked for the length of a call, so that an agent's calls take turns.
    page: Arc<tokio::sync::Mutex<(Page, Seen)>>,
    last_use: LastUse,
}

impl Session {
    async fn lock(&self) -> PageGuard {
        let page = Arc::clone(&self.page).lock_owned().await;
        *self.last_use.0.lock() = None;
        PageGuard { page, last_use: self.last_use.clone() }
    }
}

/// One call's turn with a session's page.
#[derive(Debug)]
pub(crate) struct PageGuard {
    page: OwnedMutexGuard<(Page, Seen)>,
    last_use: LastUse,
}

impl PageGuard {
    /// The page, and what its agent has been shown of it.
    pub(crate) fn with_seen(&mut self) -> (&mut Page, &mut Seen) {
        let (page, seen) = &mut *self.page;
        (page, seen)
    }
}

impl Deref for PageGuard {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page.0
    }
}

impl DerefMut for PageGuard {
    fn deref_mut(&mut self) -> &mut Page {
        &mut self.page.0
    }
}

impl Drop for PageGuard {
    fn drop(&mut self) {
        *self.last_use.0.lock() = Some(Instant::now());
    }
}

#[derive(Debug, Default)]
struct Table {
    live: BTreeMap<Arc<str>, Session>,
    /// The newest ends that their agents did not ask for, so that the next call can say what happened.
    ended: VecDeque<(Arc<str>, CloseReason)>,
}

/// A session's place in its room, which it gives up when its browser has gone.
struct Registration {
    journals: Journals,
    agent: Arc<str>,
    table: Arc<Mutex<Table>>,
    feed: Feed,
    slot: OwnedSemaphorePermit,
    last_use: LastUse,
    idle_limit: Duration,
}

impl Owner for Registration {
    async fn idle(&self) {
        let mut left = self.idle_limit;
        while !left.is_zero() {
            tokio::time::sleep(left).await;
            left = self.idle_limit.saturating_sub(self.last_use.elapsed());
        }
    }

    fn closed(self, reason: Option<CloseReason>) {
        drop(self.slot);
        self.journals.end(&self.agent);
        let mut table = self.table.lock();
        table.live.remove(&self.agent);
        // A session that never came up leaves no trace.
        let Some(reason) = reason else { return };
        let end = match reason {
            CloseReason::Closed => SessionEnd::Closed,
            CloseReason::Idle => SessionEnd::Idle,
            CloseReason::Revoked => SessionEnd::Revoked,
            CloseReason::Crashed | CloseReason::Frozen => SessionEnd::Crashed,
        };
        if matches!(end, SessionEnd::Crashed | SessionEnd::Idle) {
            table.ended.truncate(MAX_REMEMBERED_ENDS - 1);
            table.ended.push_front((Arc::clone(&self.agent), reason));
        }
        drop(table);
        self.feed.post(EventKind::SessionClosed { agent: self.agent.to_string(), reason: end });
    }
}

/// Closes a new session if its caller goes before its first page has come.
struct CloseOnDrop(Option<BrowserHandle>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(BrowserHandle::close);
    }
}

/// One room's sessions, by agent.
#[derive(Debug)]
pub(crate) struct Sessions {
    pub secrets: Secrets,
    pub journals: Journals,
    browsers: Browsers,
    feed: Feed,
    masker: Masker,
    typed_passwords: Masker,
    table: Arc<Mutex<Table>>,
}

impl Sessions {
    pub(crate) fn new(browsers: &Browsers, feed: Feed, masker: Masker, typed_passwords: Masker) -> Self {
        Self {
            secrets: Secrets::new(),
            journals: Journals::default(),
            browsers: browsers.clone(),
            feed,
            masker,
            typed_passwords,
            table: Arc::default(),
        }
    }

    fn masked(&self, mut page: Page) -> Page {
        let masker = self.masker.clone();
        page.set_mask(move |text| masker.mask(text));
        page.tell_sent_passwords(&self.typed_passwords);
        page.set_secrets(&self.secrets);
        page
    }

    /// Whether there is no session, open or starting.
    pub(crate) fn is_empty(&self) -> bool {
        self.table.lock().live.is_empty()
    }

    pub(crate) fn has(&self, agent: &str) -> bool {
        self.table.lock().live.contains_key(agent)
    }

    pub(crate) fn list(&self) -> Vec<SessionStatus> {
        let status = |(agent, session): (&Arc<str>, &Session)| {
            let location = session.browser.location();
            SessionStatus {
                agent: agent.to_string(),
                url: self.masker.mask(&location.url).into_owned(),
                title: self.masker.mask(&location.title).into_owned(),
                started_at: session.started_at.clone(),
                idle_seconds: session.last_use.elapsed().as_secs(),
            }
        };
        let table = self.table.lock();
        table
            .live
            .iter()
            .filter(|(_, session)| session.browser.close_reason().is_none())
            .map(status)
            .collect()
    }

    /// Goes to a URL in the agent's session, which is started if there is none, or none that works.
    pub(crate) async fn open(
        &self,
        agent: &Arc<str>,
        url: &str,
        (width, height): (Option<u32>, Option<u32>),
        environment: &Environment,
        access: &Grant,
    ) -> browser::Result<(PageGuard, Outcome)> {
        loop {
            let (session, started) = self.find_or_start(agent, environment, access)?;
            let is_new = started.is_some();
            let mut undo = CloseOnDrop(is_new.then(|| session.browser.clone()));
            let mut page = session.lock().await;
            if let Some(started) = started {
                started.wait().await?;
            }
            let was_over = session.browser.close_reason().is_some();
            page.choose_size(width, height);
            let loaded = page.goto(url).await;
            undo.0 = None;
            match loaded {
                Err(browser::Error::Closed(reason))
                    if !is_new && (was_over || reason != CloseReason::Closed) =>
                {
                    session.browser.gone().await;
                }
                loaded => return Ok((page, loaded?)),
            }
        }
    }

    /// The agent's page, which is a blank one in a new session if it has none that works.
    pub(crate) async fn page_or_start(
        &self,
        agent: &Arc<str>,
        environment: &Environment,
        access: &Grant,
    ) -> browser::Result<PageGuard> {
        loop {
            let (session, started) = self.find_or_start(agent, environment, access)?;
            let mut undo = CloseOnDrop(started.is_some().then(|| session.browser.clone()));
            let page = session.lock().await;
            if let Some(started) = started {
                started.wait().await?;
            } else if session.browser.close_reason().is_some() {
                session.browser.gone().await;
                continue;
            }
            undo.0 = None;
            return Ok(page);
        }
    }

    /// The agent's page, once its earlier calls are done with it.
    pub(crate) async fn page(&self, agent: &str) -> Result<PageGuard> {
        let session = {
            let table = self.table.lock();
            let ended = || table.ended.iter().find(|(name, _)| &**name == agent).map(|(_, reason)| *reason);
            table.live.get(agent).cloned().ok_or_else(|| no_session(ended()))?
        };
        let page = session.lock().await;
        session.browser.close_reason().map_or(Ok(page), |reason| Err(no_session(Some(reason))))
    }

    /// Closes the agent's session and waits for its processes. Returns whether it had one.
    pub(crate) async fn close(&self, agent: &str) -> bool {
        let browser = self.table.lock().live.get(agent).map(|session| session.browser.clone());
        if let Some(browser) = &browser {
            browser.close();
            browser.gone().await;
        }
        self.table.lock().ended.retain(|(name, _)| &**name != agent);
        browser.is_some()
    }

    fn find_or_start(
        &self,
        agent: &Arc<str>,
        environment: &Environment,
        access: &Grant,
    ) -> browser::Result<(Session, Option<Started>)> {
        let mut table = self.table.lock();
        if let Some(session) = table.live.get(agent) {
            return Ok((session.clone(), None));
        }
        let Browsers { config, slots } = &self.browsers;
        let slot =
            Arc::clone(slots).try_acquire_owned().map_err(|_| all_in_use(config.max_sessions, &table))?;
        let last_use = LastUse(Arc::new(Mutex::new(Some(Instant::now()))));
        let registration = Registration {
            journals: self.journals.clone(),
            agent: Arc::clone(agent),
            table: Arc::clone(&self.table),
            feed: self.feed.clone(),
            slot,
            last_use: last_use.clone(),
            idle_limit: config.idle_limit,
        };
        let builder = access.seal.iter().fold(config.builder.clone(), BrowserBuilder::seal);
        let (page, browser, started) =
            builder.environment_of(environment).start(&access.permit, registration)?;
        let session = Session {
            started_at: event::now(),
            browser,
            page: Arc::new((self.masked(page), Seen::default()).into()),
            last_use,
        };
        table.ended.retain(|(name, _)| name != agent);
        table.live.insert(Arc::clone(agent), session.clone());
        Ok((session, Some(started)))
    }
}

fn no_session(ended: Option<CloseReason>) -> Error {
    let crashed = matches!(ended, Some(CloseReason::Crashed | CloseReason::Frozen));
    let why = ended.map(|reason| format!(": {reason}")).unwrap_or_default();
    let goal = if ended.is_some() { "start a new session" } else { "open a page" };
    Error::new(
        if crashed { Code::BrowserCrashed } else { Code::NoSession },
        format!("this agent has no browser session{why}"),
    )
    .with_remedy(Remedy::call(goal, "arc_browser_open"))
}

/// Other rooms' agents are none of this one's business.
fn all_in_use(max: usize, table: &Table) -> Error {
    let holders = match table.live.keys().map(|name| &**name).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "none of them in this room".into(),
        names => format!("in this room by {names}"),
    };
    Error::new(Code::SessionLimit, format!("the host's browser sessions are all in use ({max}): {holders}"))
        .with_remedy(Remedy::advice("try again when one is closed"))
        .with_remedy(Remedy::operator("close one", "arc session close"))
}

//! Who has a browser session in a room.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::error::End;
use super::install::Programs;
use super::supervisor::{self, Session, Start};
use super::{BrowserError, Browsers, Outcome, Result, Viewport, Visit};
use crate::environment::Environment;
use crate::event::Feed;
use crate::policy::{FullAccess, LoopbackUrl};

const MAX_REMEMBERED_ENDS: usize = 64;

/// An agent's browser session. See [`Room::sessions`](crate::Room::sessions).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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

/// One room's sessions, by agent.
#[derive(Debug)]
pub(crate) struct Sessions {
    browsers: Browsers,
    feed: Feed,
    table: Arc<Mutex<Table>>,
}

#[derive(Debug, Default)]
pub(super) struct Table {
    live: BTreeMap<Arc<str>, Arc<Session>>,
    /// The newest ends that their agents did not ask for, so that the next call can say what happened.
    ended: VecDeque<(Arc<str>, End)>,
}

impl Table {
    pub(super) fn retire(&mut self, agent: &Arc<str>, end: End) {
        self.live.remove(agent);
        if matches!(end, End::Crashed | End::Frozen | End::Idle) {
            self.ended.truncate(MAX_REMEMBERED_ENDS - 1);
            self.ended.push_front((Arc::clone(agent), end));
        }
    }

    fn forget_end(&mut self, agent: &str) {
        self.ended.retain(|(name, _)| &**name != agent);
    }
}

/// Undoes a start whose caller has gone.
struct Undo(Option<Arc<Session>>);

impl Drop for Undo {
    fn drop(&mut self) {
        if let Some(session) = &self.0 {
            session.link.end(End::Closed);
        }
    }
}

impl Sessions {
    pub(crate) fn new(browsers: &Browsers, feed: Feed) -> Self {
        Self { browsers: browsers.clone(), feed, table: Arc::default() }
    }

    /// Whether there is no session, open or starting.
    pub(crate) fn is_empty(&self) -> bool {
        self.table.lock().live.is_empty()
    }

    pub(crate) fn has(&self, agent: &str) -> bool {
        self.table.lock().live.contains_key(agent)
    }

    pub(crate) fn list(&self) -> Vec<SessionStatus> {
        let status = |session: &Arc<Session>| {
            let location = session.link.location();
            SessionStatus {
                agent: session.agent.to_string(),
                url: location.url,
                title: location.title,
                started_at: session.started_at.clone(),
                idle_seconds: session.unused_for().as_secs(),
            }
        };
        self.table.lock().live.values().filter(|session| session.link.ended().is_none()).map(status).collect()
    }

    /// Goes to a URL in the agent's session, which is started if there is none, or none that works.
    pub(crate) async fn open(
        &self,
        agent: &Arc<str>,
        url: &LoopbackUrl,
        viewport: Viewport,
        environment: &Environment,
        access: &FullAccess,
    ) -> Result<(Visit, Outcome)> {
        loop {
            let (session, start) = self.find_or_start(agent, environment, access)?;
            let is_new = start.is_some();
            let mut undo = Undo(is_new.then(|| Arc::clone(&session)));
            let mut visit = Visit::begin(Arc::clone(&session), &self.browsers).await;
            let usable = match start {
                Some(start) => start.await.unwrap_or(Err(BrowserError::Ended(End::Crashed))),
                None => visit.recover().await,
            };
            if let Err(error) = usable {
                session.link.end(End::Crashed);
                session.gone.cancelled().await;
                if is_new {
                    return Err(error);
                }
                continue;
            }
            let outcome = visit.open(url, viewport).await;
            undo.0 = None;
            return Ok((visit, outcome?));
        }
    }

    /// The agent's session, once its earlier calls are done with it.
    pub(crate) async fn visit(&self, agent: &str) -> Result<Visit> {
        let session = {
            let table = self.table.lock();
            let end = table.ended.iter().find(|(name, _)| &**name == agent).map(|(_, end)| *end);
            table
                .live
                .get(agent)
                .cloned()
                .ok_or(end.map_or(BrowserError::NoSession, BrowserError::EndedEarlier))?
        };
        let visit = Visit::begin(Arc::clone(&session), &self.browsers).await;
        session.link.ended().map_or(Ok(visit), |end| Err(BrowserError::EndedEarlier(end)))
    }

    /// Closes the agent's session and waits for its processes. Returns whether it had one.
    pub(crate) async fn close(&self, agent: &str) -> bool {
        let session = self.table.lock().live.get(agent).cloned();
        if let Some(session) = &session {
            session.link.end(End::Closed);
            session.gone.cancelled().await;
        }
        self.table.lock().forget_end(agent);
        session.is_some()
    }

    fn find_or_start(
        &self,
        agent: &Arc<str>,
        environment: &Environment,
        access: &FullAccess,
    ) -> Result<(Arc<Session>, Option<supervisor::Started>)> {
        let mut table = self.table.lock();
        if let Some(session) = table.live.get(agent) {
            return Ok((Arc::clone(session), None));
        }
        let programs = Programs::find(&self.browsers.config, environment)?;
        let slot = Arc::clone(&self.browsers.slots).try_acquire_owned().map_err(|_| BrowserError::Limit {
            max: self.browsers.config.max_sessions,
            holders: table.live.keys().map(|name| name.to_string()).collect(),
        })?;
        let session = Arc::new(Session::new(agent, &self.browsers));
        let started = supervisor::spawn(Start {
            session: Arc::clone(&session),
            browsers: self.browsers.clone(),
            programs,
            environment: environment.clone(),
            hold: access.hold()?,
            access: access.clone(),
            slot,
            table: Arc::clone(&self.table),
            feed: self.feed.clone(),
        })?;
        table.forget_end(agent);
        table.live.insert(Arc::clone(agent), Arc::clone(&session));
        Ok((session, Some(started)))
    }
}

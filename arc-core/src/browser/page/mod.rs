//! What one call does with a session's current tab.

mod act;
mod capture;
mod keys;
mod look;
mod navigate;
mod reader;
mod refs;
mod settle;

use std::sync::Arc;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

pub(crate) use act::{Action, Verb};
pub(crate) use capture::Area;
pub(crate) use keys::Chord;
pub(crate) use look::{Cursor, Line, Listing, View};
pub(crate) use refs::Ref;

use super::devtools::{Link, Location};
use super::supervisor::Session;
use super::{Browsers, Dialog, News};

/// What a session keeps from one call to the next.
#[derive(Debug, Default)]
pub(super) struct Memory {
    snapshot: Option<refs::Snapshot>,
    world: Option<reader::World>,
}

/// One call's turn with a session.
#[derive(Debug)]
pub(crate) struct Visit {
    session: Arc<Session>,
    browsers: Browsers,
    memory: OwnedMutexGuard<Memory>,
    /// Until when a navigation is waited for.
    patience: Instant,
    /// Set while an action runs, so that one that is cancelled ends the snapshot.
    acting: bool,
}

/// What came of an action.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub navigated: bool,
    /// What it started that had not finished when waiting ended.
    pub pending: Vec<String>,
    /// Something to tell the agent, in Arc's own words.
    pub note: Option<String>,
}

impl Visit {
    pub(super) async fn begin(session: Arc<Session>, browsers: &Browsers) -> Self {
        let memory = Arc::clone(&session.memory).lock_owned().await;
        let patience = Instant::now() + settle::SETTLE_LIMIT;
        Self { session, browsers: browsers.clone(), memory, patience, acting: false }
    }

    pub(crate) fn location(&self) -> Location {
        self.link().location()
    }

    pub(crate) fn dialog(&self) -> Option<Dialog> {
        self.link().state().dialog()
    }

    /// The address for which the tab is waiting.
    pub(crate) fn loading(&self) -> Option<String> {
        self.link().state().loading().map(str::to_owned)
    }

    /// What the page has reported since this was last called.
    pub(crate) fn take_news(&mut self) -> News {
        std::mem::take(&mut self.link().state().journal.news)
    }

    fn link(&self) -> &Link {
        &self.session.link
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if self.acting {
            self.memory.snapshot = None;
        }
        *self.session.last_used.lock() = std::time::Instant::now();
    }
}

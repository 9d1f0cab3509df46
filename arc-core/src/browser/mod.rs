//! Chromium, held to loopback.
//!
//! Each session has a driver, a browser and a thread of its own:
//!
//! - `sessions` is the table of who has one, and `supervisor` is the life of one.
//! - `install` finds the programs, and `driver` starts them behind the network boundary.
//! - `devtools` carries commands to the browser's tabs and keeps track of what they report.
//! - `page` is what one call does with the current tab: navigate, act, wait, read, capture.
//! - `script` is the code that runs inside pages.

mod devtools;
mod driver;
mod error;
mod greeting;
mod install;
mod page;
mod quote;
mod script;
mod sessions;
mod supervisor;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use tokio::sync::Semaphore;

pub use devtools::{ConsoleMessage, Dialog, FailedRequest};
pub(crate) use devtools::{News, Viewport};
pub(crate) use error::BrowserError;
pub use install::BrowserInstall;
pub(crate) use page::{Action, Area, Chord, Cursor, Line, Listing, Outcome, Ref, Verb, View, Visit};
pub(crate) use quote::{address, quoted};
pub use sessions::SessionStatus;
pub(crate) use sessions::Sessions;

use crate::environment::Environment;
use crate::policy::ReservedPorts;

type Result<T, E = BrowserError> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub chrome: Option<PathBuf>,
    pub chromedriver: Option<PathBuf>,
    pub max_sessions: usize,
    pub idle_limit: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self { chrome: None, chromedriver: None, max_sessions: 4, idle_limit: Duration::from_secs(30 * 60) }
    }
}

/// What the sessions of all rooms share.
#[derive(Debug, Clone)]
pub(crate) struct Browsers {
    config: Arc<Config>,
    reserved: ReservedPorts,
    slots: Arc<Semaphore>,
    /// One count for the whole host, so that no ref can be taken for another session's.
    refs_issued: Arc<AtomicU64>,
    listings_issued: Arc<AtomicU64>,
}

impl Browsers {
    pub(crate) fn new(config: Config, reserved: ReservedPorts) -> Self {
        Self {
            slots: Arc::new(Semaphore::new(config.max_sessions.min(Semaphore::MAX_PERMITS))),
            config: Arc::new(config),
            reserved,
            refs_issued: Arc::default(),
            listings_issued: Arc::default(),
        }
    }

    /// Finds the browser and its driver, and checks that they belong together.
    pub(crate) async fn check(&self, environment: &Environment) -> Result<BrowserInstall> {
        install::Programs::find(&self.config, environment)?.check().await
    }
}

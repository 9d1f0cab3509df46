use std::path::PathBuf;
use std::sync::Arc;

use super::{Host, Rooms};
use crate::budget::Counter;
use crate::error::Result;
use crate::policy::ReservedPorts;
use crate::room::{Services, Settings};
#[cfg(feature = "store")]
use crate::store::{DEFAULT_ROOM_QUOTA, SavedRoom, Store};

/// Makes a [`Host`]. With no state directory, nothing outlasts the host.
#[derive(Debug, Default)]
#[must_use]
pub struct HostBuilder {
    counter: Counter,
    unwatched: bool,
    #[cfg(feature = "store")]
    state: State,
    #[cfg(feature = "store")]
    room_quota: Option<u64>,
    #[cfg(feature = "browser")]
    browser: crate::room::sessions::SessionConfig,
}

#[cfg(feature = "store")]
#[derive(Debug, Default)]
enum State {
    #[default]
    None,
    Owned(PathBuf),
    Borrowed(PathBuf),
}

impl HostBuilder {
    /// Counts tokens with the model's own tokenizer in place of o200k.
    ///
    /// It is called on parts of replies, and must never count more tokens than the text has bytes.
    pub fn token_counter(mut self, count: impl Fn(&str) -> usize + Send + Sync + 'static) -> Self {
        self.counter = Counter::custom(count);
        self
    }

    /// Whether to learn of changed files from the kernel where it can tell, as is the default.
    ///
    /// Without that, every search walks the folder, which is quicker for a host that makes one call.
    pub fn watch_folders(mut self, watch: bool) -> Self {
        self.unwatched = !watch;
        self
    }

    /// Builds the host. It needs no runtime and starts nothing.
    ///
    /// Fails with `state_locked` if another host owns the state directory, and with `storage` if
    /// that cannot be used.
    pub fn build(self) -> Result<Host> {
        #[cfg(feature = "store")]
        let (store, saved) = self.state.open(self.room_quota.unwrap_or(DEFAULT_ROOM_QUOTA))?;
        #[cfg(not(feature = "store"))]
        let saved: Saved = Vec::new();
        let reserved_ports = ReservedPorts::default();
        let services = Services {
            counter: self.counter,
            tools: crate::tools::registry::Registry::default(),
            watch_folders: !self.unwatched,
            bus: Arc::default(),
            #[cfg(feature = "preview")]
            preview_ports: crate::preview::PortClaims::default(),
            #[cfg(feature = "store")]
            store,
            #[cfg(feature = "browser")]
            browsers: crate::room::sessions::Browsers::new(self.browser, reserved_ports.clone()),
            reserved_ports,
        };
        Ok(Host { rooms: Arc::new(Rooms::new(services, saved)) })
    }
}

#[cfg(feature = "store")]
impl HostBuilder {
    /// Keeps rooms and evidence in `dir`, which is made if need be. One host owns it at a time.
    pub fn state_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.state = State::Owned(dir.into());
        self
    }

    /// Starts with the rooms saved in a state directory, but neither owns nor writes to it.
    ///
    /// For a short-lived reader that must obey the operator's settings. The directory may be missing.
    pub fn settings_from(mut self, dir: impl Into<PathBuf>) -> Self {
        self.state = State::Borrowed(dir.into());
        self
    }

    /// The bytes of evidence that one room may hold. 1 GiB by default.
    pub fn room_quota(mut self, bytes: u64) -> Self {
        self.room_quota = Some(bytes);
        self
    }
}

#[cfg(feature = "browser")]
impl HostBuilder {
    /// The browser to run. By default it is `ARC_CHROME` in the agent's environment, or is looked for.
    pub fn chrome(mut self, program: impl Into<PathBuf>) -> Self {
        self.browser.builder = self.browser.builder.chrome(program);
        self
    }

    /// Its driver. By default it is `ARC_CHROMEDRIVER` in the agent's environment, or is looked for.
    pub fn chromedriver(mut self, program: impl Into<PathBuf>) -> Self {
        self.browser.builder = self.browser.builder.chromedriver(program);
        self
    }

    /// How many browser sessions may be open at once, in all rooms together. 4 by default.
    pub fn max_sessions(mut self, sessions: usize) -> Self {
        self.browser.max_sessions = sessions;
        self
    }

    /// How long a browser session may go unused before it is closed. 30 minutes by default.
    pub fn session_idle_limit(mut self, limit: std::time::Duration) -> Self {
        self.browser.idle_limit = limit;
        self
    }
}

type Saved = Vec<(String, PathBuf, Settings)>;

#[cfg(feature = "store")]
impl State {
    fn open(self, room_quota: u64) -> Result<(Store, Saved)> {
        let (rooms, store) = match self {
            Self::None => (Vec::new(), Store::ephemeral(room_quota)),
            Self::Borrowed(dir) => (Store::peek_rooms(&dir)?, Store::ephemeral(room_quota)),
            Self::Owned(dir) => {
                let store = Store::open(&dir, room_quota)?;
                (store.rooms()?, store)
            }
        };
        // Falling back to the defaults would silently drop the room's `deny`.
        let read = |SavedRoom { id, folder, settings }| match serde_json::from_str(&settings) {
            Ok(settings) => Ok((id, folder, settings)),
            Err(error) => Err(crate::Error::new(
                crate::Code::Storage,
                format!("the settings of room {id} are unreadable: {error}"),
            )
            .with_hint("use the version of Arc that saved them, or another state directory")),
        };
        Ok((store, rooms.into_iter().map(read).collect::<Result<_>>()?))
    }
}

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Host;
use super::rooms::{Record, Rooms};
use crate::budget::Counter;
use crate::error::{Error, Result};
use crate::event::{Invocation, Observer, Outcome};
use crate::policy::ReservedPorts;
use crate::room::Services;
#[cfg(feature = "store")]
use crate::store::{DEFAULT_ROOM_QUOTA, SavedRoom, Store};
use crate::tools::Tool;
use crate::tools::entry::Entry;
use crate::tools::registry::Registry;

const DEFAULT_CALLS_KEPT: usize = 1000;

/// Makes a [`Host`]. With no state directory, nothing outlasts the host.
#[derive(Debug, Default)]
#[must_use]
pub struct HostBuilder {
    counter: Counter,
    unwatched: bool,
    tools: Registry,
    /// The first mistake in choosing the tools, which `build` reports.
    mistake: Option<Error>,
    observers: Vec<Observer>,
    calls_kept: Option<usize>,
    #[cfg(feature = "store")]
    state: StateDir,
    #[cfg(feature = "store")]
    room_quota: Option<u64>,
    #[cfg(feature = "browser")]
    browser: crate::room::sessions::SessionConfig,
}

#[cfg(feature = "store")]
#[derive(Debug, Default)]
enum StateDir {
    #[default]
    None,
    Owned(PathBuf),
    Borrowed(PathBuf),
}

impl HostBuilder {
    /// Adds a tool of your own, which gets the same checks, deadline, cap and budget as a built-in one.
    ///
    /// `schema` is a JSON Schema for `T`, from `schemars::schema_for!` or written with `json!`. Arc reduces
    /// it to what model APIs accept, and checks each call's arguments against it.
    ///
    /// ```
    /// use arc_core::tools::{Call, Effect, Reply, Spec, Tool};
    ///
    /// #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    /// struct Shout {
    ///     words: String,
    /// }
    ///
    /// impl Tool for Shout {
    ///     type Output = ();
    ///     const SPEC: Spec = Spec::new("shout", "Say it in capitals.").effect(Effect::ReadOnly);
    ///
    ///     async fn run(self, _: Call) -> arc_core::Result<Reply<()>> {
    ///         Ok(Reply::new(self.words.to_uppercase(), ()))
    ///     }
    /// }
    ///
    /// # #[tokio::main] async fn main() -> arc_core::Result<()> {
    /// let host = arc_core::Host::builder().tool::<Shout>(schemars::schema_for!(Shout)).build()?;
    /// let reply = host.room(".")?.agent("model").call_json("shout", serde_json::json!({"words": "hi"})).await;
    /// assert_eq!(reply.text(), "HI");
    /// # Ok(()) }
    /// ```
    pub fn tool<T: Tool + DeserializeOwned>(mut self, schema: impl Serialize) -> Self {
        let schema = serde_json::to_value(schema).unwrap_or_default();
        let added = Entry::custom::<T>(&schema).and_then(|entry| self.tools.add(entry));
        self.mistake = self.mistake.or(added.err());
        self
    }

    /// Leaves out a tool, for typed calls too. A tool of your own may then take its name.
    ///
    /// [`built_in`](crate::tools::built_in) lists those that there are.
    pub fn without_tool(mut self, name: &str) -> Self {
        let removed = self.tools.leave_out(name);
        self.mistake = self.mistake.or(removed.err());
        self
    }

    /// Has `observe` called once for each call of any agent, when it has ended: done, refused or cancelled.
    ///
    /// It runs on the caller's task before the caller gets the answer, and must not block.
    pub fn observer(mut self, observe: impl Fn(&Invocation, &Outcome<'_>) + Send + Sync + 'static) -> Self {
        self.observers.push(Observer(Arc::new(observe)));
        self
    }

    /// How many calls each room keeps for [`Room::calls`](crate::Room::calls). 1,000 by default.
    ///
    /// With 0 and no observer, no call is recorded or announced, which spares counting each reply's tokens.
    pub fn calls_kept(mut self, calls: usize) -> Self {
        self.calls_kept = Some(calls);
        self
    }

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
    /// that cannot be used. A tool whose name is taken or whose schema cannot be used gets `invalid_argument`.
    pub fn build(self) -> Result<Host> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        #[cfg(feature = "store")]
        let is_owner = matches!(self.state, StateDir::Owned(_));
        #[cfg(all(feature = "preview", feature = "store"))]
        let state_dir = match &self.state {
            StateDir::Owned(dir) | StateDir::Borrowed(dir) => std::path::absolute(dir).ok(),
            StateDir::None => None,
        };
        #[cfg(all(feature = "preview", not(feature = "store")))]
        let state_dir = None;
        #[cfg(feature = "store")]
        let (store, saved) = self.state.open(self.room_quota.unwrap_or(DEFAULT_ROOM_QUOTA))?;
        #[cfg(not(feature = "store"))]
        let saved: Saved = Vec::new();
        let reserved_ports = ReservedPorts::default();
        let services = Services {
            counter: self.counter,
            observers: self.observers,
            calls_kept: self.calls_kept.unwrap_or(DEFAULT_CALLS_KEPT),
            denials: Default::default(),
            watch_folders: !self.unwatched,
            bus: Arc::default(),
            #[cfg(feature = "preview")]
            preview_ports: crate::preview::PortClaims::default(),
            #[cfg(feature = "preview")]
            reaches: Default::default(),
            #[cfg(feature = "preview")]
            sealed_ports: ReservedPorts::default(),
            #[cfg(feature = "preview")]
            state_dir,
            #[cfg(feature = "store")]
            store,
            #[cfg(feature = "browser")]
            browsers: crate::room::sessions::Browsers::new(self.browser, reserved_ports.clone()),
            reserved_ports,
        };
        let rooms = Rooms::new(services, self.tools, saved);
        #[cfg(feature = "store")]
        if is_owner {
            rooms.identify_folders();
        }
        Ok(Host { rooms: Arc::new(rooms) })
    }
}

#[cfg(feature = "store")]
impl HostBuilder {
    /// Keeps rooms and evidence in `dir`, which is made if need be. One host owns it at a time.
    pub fn state_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.state = StateDir::Owned(dir.into());
        self
    }

    /// Starts with the rooms saved in a state directory, but neither owns nor writes to it.
    ///
    /// For a short-lived reader that must obey the operator's settings. The directory may be missing.
    pub fn settings_from(mut self, dir: impl Into<PathBuf>) -> Self {
        self.state = StateDir::Borrowed(dir.into());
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

type Saved = Vec<(String, PathBuf, Record)>;

#[cfg(feature = "store")]
impl StateDir {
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
            Ok(record) => Ok((id, folder, record)),
            Err(error) => Err(Error::new(
                crate::Code::Storage,
                format!("the settings of room {id} are unreadable: {error}"),
            )
            .with_hint("use the version of Arc that saved them, or another state directory")),
        };
        Ok((store, rooms.into_iter().map(read).collect::<Result<_>>()?))
    }
}

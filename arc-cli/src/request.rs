//! What a command asks of a host, whether that is the daemon's or one in this process.

use std::ffi::OsString;
use std::sync::Arc;

use arc_core::tools::{self, Needs};
use arc_core::{Agent, Code, Envelope, Error, Host, Result, Room};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::platform;

/// A request that has one answer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Request {
    Call { room: RoomName, caller: Caller, tool: String, arguments: Value },
    Tools { room: RoomName },
    Operate { room: Option<RoomName>, operation: Value },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum RoomName {
    Id(String),
    /// Absolute, since the daemon has another working folder.
    Folder(OsText),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Caller {
    pub name: String,
    pub budgeted: bool,
    /// Left empty for the tools that start no process.
    pub environment: Vec<(OsText, OsText)>,
    /// The umask and the nice value for its targets, likewise.
    #[serde(default)]
    pub umask: Option<u32>,
    #[serde(default)]
    pub nice: Option<i32>,
}

/// A path or a variable, which is nearly always UTF-8.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    Text(String),
    Bytes(Vec<u8>),
}

/// What a tool declares that it needs, if there is one of that name.
pub fn needs(tool: &str) -> Option<Needs> {
    tools::built_in().find(|(_, spec)| spec.name == tool).map(|(_, spec)| spec.needs)
}

/// Whether a tool only reads the work folder, and so needs neither lasting state nor processes.
pub fn reads_folder(tool: &str) -> bool {
    matches!(needs(tool), Some(Needs::Folder | Needs::Repository))
}

/// Keeps disk and database work off the async workers.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::new(Code::Internal, error.to_string()))
}

impl Request {
    /// A tool call on behalf of this process.
    pub fn call(room: RoomName, name: String, budgeted: bool, tool: String, arguments: Value) -> Self {
        let starts_processes = needs(&tool) == Some(Needs::FullAccess);
        let variables = starts_processes.then(std::env::vars_os).into_iter().flatten();
        let environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
        let (umask, nice) =
            (starts_processes.then(platform::umask), starts_processes.then(platform::nice).flatten());
        Self::Call { room, caller: Caller { name, budgeted, environment, umask, nice }, tool, arguments }
    }

    pub async fn answer(self, host: &Arc<Host>, progress: impl Fn(&str) + Send + Sync + 'static) -> Envelope {
        let answer = async {
            Ok(match self {
                Self::Call { room, caller, tool, arguments } => {
                    let Caller { name, budgeted, environment, umask, nice } = caller;
                    let room = room.open(host).await?;
                    let agent = if budgeted { room.agent(&name) } else { room.agent_without_budget(&name) };
                    let agent = umask.into_iter().fold(agent, Agent::with_umask);
                    let agent = nice.into_iter().fold(agent, Agent::with_nice);
                    agent
                        .with_environment(environment)
                        .with_progress(progress)
                        .call_json(&tool, arguments)
                        .await
                }
                Self::Tools { room } => {
                    let agent = room.open(host).await?.agent("");
                    blocking(move || agent.tools_json()).await?
                }
                Self::Operate { room, mut operation } => {
                    if let (Some(room), Some(fields)) = (room, operation.as_object_mut()) {
                        fields.insert("room_id".into(), room.open(host).await?.id().into());
                    }
                    host.operate(operation).await
                }
            })
        };
        answer.await.unwrap_or_else(|error: arc_core::Error| error.into())
    }
}

impl RoomName {
    pub async fn open(&self, host: &Arc<Host>) -> Result<Room> {
        let (name, host) = (self.clone(), Arc::clone(host));
        blocking(move || name.open_blocking(&host)).await?
    }

    pub fn open_blocking(&self, host: &Host) -> Result<Room> {
        match self {
            Self::Id(id) => host.room_by_id(id),
            Self::Folder(folder) => host.room(OsString::from(folder.clone())),
        }
    }
}

impl From<OsString> for OsText {
    fn from(text: OsString) -> Self {
        text.into_string().map_or_else(|bytes| Self::Bytes(bytes.into_encoded_bytes()), Self::Text)
    }
}

impl From<OsText> for OsString {
    fn from(text: OsText) -> Self {
        match text {
            OsText::Text(text) => text.into(),
            OsText::Bytes(bytes) => platform::os_string(bytes),
        }
    }
}

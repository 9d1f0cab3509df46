//! What a command asks of a host, whether that is the daemon's or one in this process.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use arc_core::{Envelope, Host, Result, Room};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
}

/// A path or a variable, which is nearly always UTF-8.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    Text(String),
    Bytes(Vec<u8>),
}

/// Whether a tool only reads the work folder, and so needs neither lasting state nor processes.
pub fn reads_folder(tool: &str) -> bool {
    !tool.starts_with("arc_")
}

impl Request {
    /// A tool call on behalf of this process.
    pub fn call(room: RoomName, name: String, budgeted: bool, tool: String, arguments: Value) -> Self {
        let variables = (!reads_folder(&tool)).then(std::env::vars_os).into_iter().flatten();
        let environment = variables.map(|(name, value)| (name.into(), value.into())).collect();
        Self::Call { room, caller: Caller { name, budgeted, environment }, tool, arguments }
    }

    pub async fn answer(self, host: &Host, progress: impl Fn(&str) + Send + Sync + 'static) -> Envelope {
        let answer = async {
            Ok(match self {
                Self::Call { room, caller: Caller { name, budgeted, environment }, tool, arguments } => {
                    let room = room.open(host)?;
                    let agent = if budgeted { room.agent(&name) } else { room.agent_without_budget(&name) };
                    agent
                        .with_environment(environment)
                        .with_progress(progress)
                        .call_json(&tool, arguments)
                        .await
                }
                Self::Tools { room } => room.open(host)?.agent("").tools_json(),
                Self::Operate { room, mut operation } => {
                    if let (Some(room), Some(fields)) = (room, operation.as_object_mut()) {
                        fields.insert("room_id".into(), room.open(host)?.id().into());
                    }
                    host.operate(operation).await
                }
            })
        };
        answer.await.unwrap_or_else(|error: arc_core::Error| error.into())
    }
}

impl RoomName {
    pub fn open(&self, host: &Host) -> Result<Room> {
        match self {
            Self::Id(id) => host.room_by_id(id),
            Self::Folder(folder) => host.room(Path::new(&OsString::from(folder.clone()))),
        }
    }
}

impl From<OsString> for OsText {
    fn from(text: OsString) -> Self {
        text.into_string().map_or_else(|bytes| Self::Bytes(bytes.into_vec()), Self::Text)
    }
}

impl From<OsText> for OsString {
    fn from(text: OsText) -> Self {
        match text {
            OsText::Text(text) => text.into(),
            OsText::Bytes(bytes) => Self::from_vec(bytes),
        }
    }
}

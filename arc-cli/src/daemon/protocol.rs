//! The daemon's protocol: lines of JSON, one connection for each request. Closing it cancels.
//!
//! It is private, with one exception. `Hello`, `Status`, `Stop` and `Done` keep their shape, so that
//! any version of the client can see and stop any version of the daemon.

use std::io;

use arc_core::Envelope;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::request::{Request, RoomName};

/// The package's version, and a number that goes up when this file's types change.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+p2");

/// Holds the largest editor buffer with the usual escapes of JSON, and the largest image in base64.
pub const MAX_LINE_BYTES: u64 = 80 << 20;

/// The daemon's first line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    /// Its executable has been replaced since it started.
    pub outdated: bool,
}

/// The client's only line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Ask {
    Status,
    Stop,
    Once(Request),
    /// Streams the room's events.
    Events {
        room: RoomName,
        calls: bool,
    },
    /// Streams lists of a target's log lines.
    Logs {
        room: RoomName,
        name: String,
        tail: usize,
    },
    /// Keeps an agent alive, and streams the names of its tools whenever they change.
    Attach {
        room: RoomName,
        agent: String,
    },
    /// Keeps the desk served, and streams its URL.
    Desk {
        room: RoomName,
        /// Whether the user named the room, and did not merely happen to be in its folder.
        named: bool,
    },
}

/// The daemon's further lines.
#[derive(Debug, Serialize, Deserialize)]
pub enum Frame {
    Progress(String),
    Item(Value),
    Done(Envelope),
}

pub async fn write(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    to.write_all(&line(message)?).await
}

pub fn line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    if line.len() as u64 > MAX_LINE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(line)
}

/// Not safe to cancel and then call again.
pub async fn read<T: DeserializeOwned>(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    from.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await?;
    match line.last() {
        Some(b'\n') => Ok(serde_json::from_slice(&line)?),
        _ if line.len() as u64 == MAX_LINE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

//! Lets an AI agent look things up and show what it saw, without being handed a shell.

#![deny(missing_docs)]

#[cfg(feature = "browser")]
mod browser;
mod budget;
mod cancel;
mod environment;
mod error;
pub mod event;
#[cfg(feature = "git")]
mod history;
mod host;
mod policy;
#[cfg(feature = "preview")]
mod preview;
#[cfg(feature = "preview")]
mod process;
mod room;
mod search;
#[cfg(feature = "store")]
mod store;
mod text;
pub mod tools;
mod workspace;

pub use error::{Code, Error, Result};
pub use host::{Agent, Envelope, Host, HostBuilder, Room};
pub use policy::{Language, ReservedPort};
pub use room::{Access, AgentStatus, AllowedCommand, Commands, Settings};

//! The host behind the CLI: one process for each state directory, started on demand.

mod attachments;
mod client;
mod connection;
mod launch;
mod protocol;
mod server;
mod socket;
mod state;

pub use client::{Client, Update};
pub use protocol::{Ask, VERSION};
pub use server::serve;

//! The part of a seal that runs outside the host, since a process with threads cannot enter a user namespace.
//!
//! It is built into the keeper's program, with nothing but `std`, and its stderr is a socket to the host.
//! It gets no variable, argument or working folder from the command that it confines.

mod channel;
mod command;
mod network;
mod privileges;
#[cfg(not(test))]
#[path = "../protocol.rs"]
mod protocol;
mod root;
mod sys;

use std::io::{self, Write};

#[cfg(test)]
use crate::seal::protocol;
use channel::Channel;

/// Plays the role that the program's argument names.
pub(super) fn main(role: &str) -> io::Result<()> {
    let host = Channel::from_stderr()?;
    let outcome = match role {
        protocol::HOLD_NETWORK => network::hold(&host),
        protocol::RUN_COMMAND => command::run(&host),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    };
    if let Err(error) = outcome {
        // The host words it, so nothing is printed into the command's log.
        _ = host
            .send(protocol::FAILED, None)
            .and_then(|()| host.stream().write_all(error.to_string().as_bytes()));
        std::process::exit(1);
    }
    Ok(())
}

/// Says which step an error comes from.
fn during(step: impl std::fmt::Display) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{step} failed: {error}"))
}

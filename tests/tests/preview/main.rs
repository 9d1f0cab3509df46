//! Preview targets, against real servers.

mod arguments;
mod command_line;
mod endings;
mod engine;
mod health;
mod logs;
mod restarting;
mod running;
#[cfg(target_os = "linux")]
mod sealed;
mod secrets;
mod slow;
mod starting;

use arc_core::Error;

/// An error as a person reads it, with what differs from run to run replaced by a name.
fn shown(error: &Error, varying: &[(&dyn ToString, &str)]) -> String {
    let text = format!("{}: {}\nhint: {}", error.code(), error.message(), error.hint().unwrap_or("none"));
    varying.iter().fold(text, |text, (value, name)| text.replace(&value.to_string(), name))
}

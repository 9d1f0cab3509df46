//! The `arc` command and its daemon, as a user meets them.

mod commands;
mod daemon;
mod main_job;
#[cfg(target_os = "linux")]
mod sealed;
mod terminal;

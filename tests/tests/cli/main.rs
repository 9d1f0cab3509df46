//! The `arc` command and its daemon, as a user meets them.

mod commands;
mod daemon;
mod main_job;
mod sealed;
mod terminal;

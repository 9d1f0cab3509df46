//! The `arc` command. It holds no tool logic: it turns words into requests for `arc-core`.

mod args;
mod commands;
mod daemon;
mod desk;
mod doctor;
mod home;
mod mcp;
mod other_homes;
mod output;
mod platform;
mod request;

use std::process::ExitCode;

fn main() -> ExitCode {
    match commands::parse() {
        Ok(cli) => commands::run(cli),
        Err(status) => status,
    }
}

//! The store, flows, `arc_artifact`, `arc_ui_command` and the events that carry it.

mod command_line;
mod compare;
mod crashes;
mod directory;
mod endings;
mod flow_files;
mod listeners;
mod loss;
mod media;
mod ownership;
mod replays;
mod reports;
mod requests;
mod secrets;
mod staleness;
mod support;
mod ui_command;

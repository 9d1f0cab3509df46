//! The store, `arc_artifact`, `arc_ui_command` and the events that carry it.

mod command_line;
mod crashes;
mod directory;
mod listeners;
mod loss;
mod media;
mod ownership;
mod requests;
mod support;
mod ui_command;

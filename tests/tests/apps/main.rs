//! Whole jobs on the applications in tests/apps. Each is judged by what reached the application's server.

mod ant_design;
mod app;
mod django;
mod dnd_kit;
mod editors;
mod layout;
mod mui;
mod next;
#[cfg(target_os = "linux")]
mod sealed;
mod tailwind;

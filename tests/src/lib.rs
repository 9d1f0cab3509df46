//! Fixtures for Arc's tests and benchmarks. They panic where a test should fail.

pub mod browser;
mod calls;
pub mod cli;
mod folder;
pub mod history;
pub mod preview;
pub mod probe;
mod project;
pub mod soak;
mod system;

pub use calls::{Calls, Fixture, tokens, tool_count};
pub use folder::Folder;
pub use project::project;
pub use system::*;

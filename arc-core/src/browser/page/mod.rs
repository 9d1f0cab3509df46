//! What can be done with a browser's current tab. Each file adds its job's methods to [`Page`].

mod act;
mod capture;
mod frames;
mod keys;
mod locate;
mod look;
mod memory;
mod navigate;
mod outcome;
mod reader;
mod records;
mod refs;
mod settle;
mod state;

pub(crate) use act::{Action, Verb};
pub(crate) use capture::Area;
pub(crate) use keys::Chord;
pub use look::{Changes, TreeQuery};
pub use outcome::Outcome;
pub(super) use state::Ids;
pub use state::Page;

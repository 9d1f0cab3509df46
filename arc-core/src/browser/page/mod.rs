//! What can be done with a browser's current tab. Each file adds its job's methods to [`Page`].

mod act;
mod capture;
mod keys;
mod look;
mod navigate;
mod outcome;
mod reader;
mod refs;
mod settle;
mod state;

pub(crate) use act::{Action, Verb};
pub(crate) use capture::Area;
pub(crate) use keys::Chord;
pub(crate) use look::{Cursor, Line, Listing, TreeQuery};
pub use outcome::Outcome;
pub use refs::Ref;
pub(super) use state::Ids;
pub use state::Page;

//! What can be done with a browser's current tab. Each file adds its job's methods to [`Page`].

mod aim;
mod capture;
mod click;
mod crossing;
mod drag;
mod expectation;
mod fill;
mod frames;
mod input;
mod keyboard;
mod keys;
mod locate;
mod look;
mod memory;
mod mouse;
mod navigate;
mod outcome;
mod reader;
mod records;
mod refs;
mod scroll;
mod settle;
mod state;
mod target;
mod wait;

pub use capture::{Area, Capture, Scroller};
pub use click::ClickOptions;
pub use drag::Destination;
pub use expectation::Expectation;
pub use keys::{Chord, Modifiers};
pub use look::{Changes, TreeQuery};
pub use mouse::Button;
pub use outcome::{Outcome, Remark};
pub(super) use state::Ids;
pub use state::Page;
pub use target::{IntoLocator, Point, Position};

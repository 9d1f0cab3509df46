//! Finds things in a [`Workspace`](crate::workspace::Workspace): sections by their words, lines by
//! their text, and quotes. It is synchronous.
//!
//! ```
//! use arc_core::Scope;
//! use arc_core::search::{Index, Pattern, QuoteFinder};
//! use arc_core::workspace::{Filter, Workspace};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("plan.md"), "# Plan\n\n## Dates\n\nWe launch\non 3 March.\n")?;
//! let notes = Workspace::open(Scope::new(&folder)?)?;
//!
//! for hit in Index::build(&notes)?.search("launch date").take(8) {
//!     assert_eq!((&*hit.path, hit.lines, &*hit.headings.join(" > ")), ("plan.md", 3..=6, "Plan > Dates"));
//! }
//!
//! let pattern = Pattern::builder(r"\d+ march").regex(true).ignore_case(true).build()?;
//! for (document, _) in pattern.search(&notes, &Filter::new())?.documents {
//!     assert_eq!(pattern.lines(&document).next().map(|found| found.line), Some(6));
//! }
//!
//! assert_eq!(QuoteFinder::new(notes.read("plan.md")?.text()).find("launch on 3 March", 1), Some(5));
//! # Ok(()) }
//! ```
//!
//! It sees only the documents that a workspace gives it, so nothing out of scope can affect a result.

mod analyzer;
mod block;
mod bounds;
mod dictionary;
mod error;
mod hits;
mod index;
mod interner;
mod literal;
mod memo;
mod near_miss;
mod pattern;
mod prose;
mod query;
mod quote;
mod rank;
mod score;
mod segment;
mod segments;
mod snippet;
mod spelling;
mod words;

pub use error::{Error, Result};
pub use hits::{Hit, Hits};
pub use index::Index;
pub use near_miss::NearMiss;
pub use pattern::{LineMatch, Matches, Pattern, PatternBuilder};
pub use quote::QuoteFinder;
pub use spelling::nearest_paths;

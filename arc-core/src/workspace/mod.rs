//! Reads the Markdown of one folder, as it is on disk and in an editor. It is synchronous.
//!
//! ```
//! use arc_core::Scope;
//! use arc_core::workspace::{Filter, Workspace};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("plan.md"), "---\nstatus: draft\n---\n# Launch\n\nOn 3 March.\n")?;
//! let notes = Workspace::open(Scope::new(&folder)?.deny("private/")?)?;
//!
//! assert_eq!(notes.read("plan.md")?.title(), Some("Launch"));
//! assert!(notes.read("private/pay.md").is_err());
//!
//! let drafts = notes.select(&Filter::new().condition("status=draft".parse()?))?;
//! assert_eq!(drafts[0].path(), "plan.md");
//! # Ok(()) }
//! ```
//!
//! A [`Workspace`] shows nothing outside its [`Scope`](crate::Scope), and follows no link. Each call sees
//! the folder as it is at that moment. A [`Document`] is one state of one file, and never changes.
//! To search documents, see [`search`](crate::search).

mod anchors;
mod buffers;
mod cache;
mod cached_file;
mod condition;
mod date;
mod document;
mod documents;
mod error;
mod filter;
mod front_matter;
mod gitignore;
mod handle;
mod headings;
mod links;
mod markdown;
mod open;
mod outline;
pub(crate) mod parallel;
mod paths;
mod references;
mod skim;
mod strings;
mod tree;
mod walk;

pub use condition::Condition;
pub use date::Date;
pub use document::{Document, Heading};
pub use documents::{Documents, Skipped};
pub use error::{Error, Result};
pub use filter::Filter;
pub use handle::Workspace;
pub use links::{Link, LinkStatus, Links};
pub(crate) use outline::Section;
pub(crate) use parallel::Job;

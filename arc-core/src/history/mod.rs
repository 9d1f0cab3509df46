//! A folder's Git history, seen only through the documents in a [`Scope`](crate::Scope).
//!
//! ```
//! use arc_core::Scope;
//! use arc_core::history::Repository;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let notes = folder.path();
//! # let git = |words: &str| {
//! #     let mut git = std::process::Command::new("git");
//! #     git.current_dir(notes).env("GIT_CONFIG_GLOBAL", "/dev/null");
//! #     git.args(["-c", "user.name=Writer", "-c", "user.email=writer@example.invalid"]);
//! #     assert!(git.args(words.split(' ')).output().unwrap().status.success());
//! # };
//! # git("init");
//! # for (day, subject) in [(3, "Plan"), (9, "Postpone")] {
//! #     std::fs::write(notes.join("plan.md"), format!("Release: {day} May\n"))?;
//! #     git("add .");
//! #     git(&format!("commit -m {subject}"));
//! # }
//! let repository = Repository::open(Scope::new(notes)?)?;
//! for commit in repository.log().path("plan.md") {
//!     let commit = commit?;
//!     println!("{} {}: {}", commit.id, commit.author, commit.subject());
//! }
//!
//! let first = repository.resolve("HEAD~1")?;
//! assert_eq!(repository.read(first, "plan.md")?.text, "Release: 3 May\n");
//!
//! let found = repository.log().search("9 May").next().ok_or("no commit has it")??;
//! assert_eq!(found.commit.subject(), "Postpone");
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | List commits, filter them, and go on later | [`Repository::log`] |
//! | Find who added or removed a text | [`Log::search`] |
//! | See what a commit changed | [`Repository::commit`], then [`Repository::diff`] |
//! | Compare two commits, or a commit with texts of your own | [`Repository::changes`], [`Repository::changes_to_texts`] |
//! | Find who wrote a line | [`Repository::blame`], [`Repository::blame_text`] |
//!
//! Everything here is synchronous. Nothing is written and no program is run. Every tree is filtered to
//! the scope as it is read, so no rename, count or diff can reveal a path that is out of it.

mod align;
mod blame;
mod cache;
mod change;
mod commit;
#[cfg(feature = "browser")]
mod committed;
mod database;
mod date;
mod diff;
mod entries;
mod error;
mod filter;
mod follow;
mod graph;
mod id;
mod log;
mod merge;
mod merge_search;
mod needle;
mod paths;
mod reader;
mod reftable;
mod renames;
mod repository;
mod revision;
mod scan;
mod search;
mod staged;
mod texts;
mod tree;
mod trust;
mod walk;
mod words;

pub use blame::Attribution;
pub use cache::Cache;
pub use change::{Change, Version};
pub use commit::Commit;
#[cfg(feature = "browser")]
pub(crate) use committed::CommittedFiles;
pub use date::DateBound;
pub use diff::{Diff, Edit, TextDiff};
pub use error::{Error, Result};
pub use id::CommitId;
pub use log::Log;
pub use needle::ChangedLine;
pub use reader::Gaps;
pub use repository::{Repository, VersionText};
pub use scan::Bookmark;
pub use search::{Match, Search};
pub(crate) use staged::StagedFiles;

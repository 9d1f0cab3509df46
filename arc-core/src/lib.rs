//! Lets an AI agent look things up and show what it saw, without being handed a shell.
//!
//! The crate has two layers. Use an engine when your own code wants the result, and a [`Host`] when a
//! model makes the calls.
//!
//! # Engines
//!
//! ```
//! use arc_core::Scope;
//! use arc_core::search::Index;
//! use arc_core::workspace::Workspace;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("plan.md"), "# Launch\n\nThe date is 3 March.\n")?;
//!
//! let notes = Workspace::open(Scope::new(&folder)?.deny("private/")?)?;
//! let best = Index::build(&notes)?.search("launch date").next().ok_or("no hit")?;
//! assert_eq!((&*best.path, best.lines), ("plan.md", 1..=3));
//! # Ok(())
//! # }
//! ```
//!
//! An engine gives typed values, uncapped, and takes its permission as a value.
//!
//! | Engine | Does | Takes |
//! |---|---|---|
//! | [`workspace`] | Reads a folder of Markdown | A [`Scope`] |
//! | [`search`] | Finds sections, lines and quotes | A workspace |
//! | [`history`] | Logs, searches, diffs and blames | A [`Scope`] |
//! | [`preview`] | Keeps a development server running | [`FullAccess`], and tokio |
//! | [`browser`] | Operates pages on loopback | [`FullAccess`], and tokio |
//! | [`seal`] | Confines servers and their browser | A [`Scope`], and Linux |
//! | [`compare`] | Finds the pixels in which two PNGs differ | Nothing |
//!
//! # Agents
//!
//! ```
//! use arc_core::tools::SearchDocuments;
//! use arc_core::{Code, Host};
//! use serde_json::json;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let notes = tempfile::tempdir()?;
//! std::fs::write(notes.path().join("plan.md"), "# Launch\n\nThe date is 3 March.\n")?;
//!
//! let host = Host::builder().build()?;
//! let room = host.room(notes.path())?;
//! let agent = room.agent("reviewer");
//!
//! // Typed, for your own code.
//! let found = agent.call(SearchDocuments::new("launch date")).await?;
//! assert_eq!((&*found.hits[0].path, found.hits[0].start_line), ("plan.md", 1));
//!
//! // JSON, for a model's tool loop. The policy is the same.
//! let reply = agent.call_json("read_file", json!({"path": "../secrets.md"})).await;
//! assert_eq!(reply.error().map(|error| error.code()), Some(Code::OutOfScope));
//! # Ok(())
//! # }
//! ```
//!
//! - A [`Host`] owns rooms and all that they start. Keep it alive: dropping it stops everything.
//! - A [`Room`] is a work folder with its [`Settings`]. It is the operator's, which means yours.
//! - An [`Agent`] calls [`tools`] and can do nothing else. It is the model's.
//!
//! A room starts Safe: its agents can read and search its Markdown and its Git history, and show
//! things to the operator, who hears of them as [`event`]s. With [`Access::Sealed`] they can also run a
//! development server, confined, and operate it in a browser. [`Access::Full`] runs it unconfined.
//!
//! Every reply has a `text` of at most 6,000 tokens for the model, and the same items as typed `data`.
//! Every [`Error`] has a [`Code`], and says what to do next. [`HostBuilder`] takes [tools](tools::Tool)
//! of your own, and an observer that sees every call.
//!
//! # Runtime
//!
//! Calls are `Send` futures for your tokio runtime, which needs its timer and I/O enabled. Dropping
//! one cancels it. The crate prints nothing, installs no signal handler and has no global state.
//!
//! # Cargo features
//!
//! All are on by default. [`workspace`], [`search`] and the document tools need none.
//!
//! | Feature | Adds |
//! |---|---|
//! | `git` | [`history`] and its tools |
//! | `preview` | [`preview`], [`seal`] and the preview tool |
//! | `store` | The state directory, evidence and UI commands |
//! | `browser` | [`browser`], [`flow`] and their tools, with `preview` and `store` |
//! | `tokenizer` | o200k token counts. Without it a byte counts as a token, so replies are shorter |

#![deny(missing_docs)]
// The shared layers serve every feature, so only the full build can tell what is unused.
#![cfg_attr(not(all(feature = "browser", feature = "git")), allow(dead_code, unused_imports))]

mod blocking;
#[cfg(feature = "browser")]
pub mod browser;
mod budget;
mod cancel;
#[cfg(feature = "store")]
pub mod compare;
mod conditions;
mod environment;
mod error;
pub mod event;
#[cfg(feature = "browser")]
pub mod flow;
#[cfg(feature = "git")]
pub mod history;
mod host;
#[cfg(feature = "preview")]
mod mask;
mod platform;
mod policy;
#[cfg(feature = "preview")]
pub mod preview;
#[cfg(feature = "preview")]
mod process;
mod room;
mod screening;
#[cfg(feature = "preview")]
pub mod seal;
pub mod search;
#[cfg(feature = "store")]
mod store;
mod text;
pub mod tools;
pub mod workspace;

#[cfg(feature = "browser")]
pub use browser::BrowserInstall;
pub use cancel::Cancel;
pub use error::{Code, Error, Remedy, Result};
pub use host::{Agent, Envelope, Host, HostBuilder, Room};
pub use policy::{FullAccess, Glob, Language, ReservedPort, Scope};
#[cfg(feature = "preview")]
pub use preview::LogFollower;
#[cfg(feature = "browser")]
pub use room::sessions::SessionStatus;
pub use room::{Access, AgentStatus, AllowedCommand, Commands, Settings};
#[cfg(feature = "store")]
pub use store::{Damage, DamageKind, Verification};

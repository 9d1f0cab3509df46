//! Confinement for servers and their browser: any command may run, and gets only what the seal grants.
//!
//! ```
//! use arc_core::preview::{Command, Supervisor};
//! use arc_core::seal::Seal;
//! use arc_core::{FullAccess, Scope};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # if cfg!(target_os = "macos") { return Ok(()); }
//! # let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
//! # let project = tempfile::tempdir()?;
//! std::fs::write(project.path().join("index.html"), "Hello")?;
//! std::fs::write(project.path().join("pay.csv"), "Ada,100")?;
//!
//! let seal = Seal::builder(Scope::new(&project)?.deny("*.csv")?).share_toolchains().build()?;
//! let script = "ls; touch made-here; exec python3 -m http.server -b 127.0.0.1 $PORT";
//! let command = Command::new("sh").args(["-c", script]).current_dir(seal.folder()).port(port);
//! let server = Supervisor::new(&FullAccess::grant()).seal(&seal).start(command).await?;
//! server.stop().await?;
//!
//! let output = server.logs().tail(100).lines;
//! assert!(output.contains(&"index.html".into()) && !output.contains(&"pay.csv".into()));
//! assert!(!project.path().join("made-here").exists());
//! # Ok(())
//! # }
//! ```
//!
//! | A sealed command gets | |
//! |---|---|
//! | Files | The system's programs and libraries, and what is [shared](SealBuilder::share), read-only |
//! | The work folder | A private copy at the same path, which follows the real folder's edits. It lacks what is denied, `.git`, hidden files that Git does not track, and what Git ignores, but has node_modules and virtual environments |
//! | Writes | They succeed, and vanish with the command |
//! | Network | The seal's other servers, and the ports that it may [reach](SealBuilder::reach) |
//! | Variables | Those that toolchains need, and those that the command sets |
//!
//! A seal needs Linux 5.14 with user namespaces, and neither root nor any program. [`check`] tries that.
//! Where it is impossible the answer is `unsupported`, and nothing ever runs unconfined.

mod builder;
mod handle;
mod launch;
mod mirror;
mod missing;
mod network;
pub(crate) mod protocol;
mod relay;
mod sandbox;
mod shares;
#[cfg(feature = "browser")]
mod socks;
mod support;
mod toolchains;
mod view;

pub use builder::SealBuilder;
pub use handle::Seal;
pub use missing::Missing;
pub use support::{Bounds, check};
pub use toolchains::toolchains;

pub(crate) use missing::Failure;
pub(crate) use network::{Network, connect, socket_outside};
pub(crate) use sandbox::{Order, Sandbox, StartError};
pub(crate) use shares::tidy;
#[cfg(feature = "browser")]
pub(crate) use socks::SocksProxy;

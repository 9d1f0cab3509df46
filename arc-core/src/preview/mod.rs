//! Development servers under supervision: started, probed, restarted after a crash, and never left behind.
//!
//! ```
//! use arc_core::FullAccess;
//! use arc_core::preview::{Command, Supervisor};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
//! let permit = FullAccess::grant();
//! let command = Command::new("python3").args(["-m", "http.server", "-b", "127.0.0.1", &port.to_string()]);
//! let server = Supervisor::new(&permit).start(command.port(port)).await?;
//! assert_eq!(server.url(), format!("http://127.0.0.1:{port}/"));
//!
//! server.restart().await?;
//! for line in server.logs().tail(10).lines {
//!     println!("{line}");
//! }
//! server.stop().await?;
//! # Ok(())
//! # }
//! ```
//!
//! A [`Server`] is watched by a task on the tokio runtime that started it, which needs its timer and
//! I/O enabled. The server stops when its handle is dropped, its permit is revoked, that runtime ends,
//! or this process dies.

mod command;
mod error;
mod health;
mod http;
mod lifecycle;
mod logs;
mod not_run;
mod ports;
mod probe;
mod problem;
mod run;
mod server;
mod shared;
mod site;
mod status;
mod supervisor;

pub use command::Command;
pub use error::{Error, ErrorKind};
pub use logs::{LogFollower, Logs, Tail};
pub use ports::PortClaims;
pub use problem::HealthProblem;
pub use server::Server;
pub use status::{Change, ServerState, ServerStatus};
pub use supervisor::Supervisor;

pub use crate::mask::Masker;

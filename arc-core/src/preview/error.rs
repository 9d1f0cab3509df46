//! Why a server was refused, did not start, or ended.

use std::io;
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use super::problem::HealthProblem;
use crate::error::{Code, Remedy};
use crate::policy::FullAccess;
use crate::process::{Exit, ProcessError};
use crate::seal::Missing;
use crate::text::inline;

/// Why a server was refused, did not start, or ended.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{kind}{}", guesses(missing))]
pub struct Error {
    kind: ErrorKind,
    #[source]
    cause: Option<SharedCause>,
    output: Option<Box<[String]>>,
    missing: Box<[Missing]>,
}

/// Lets every waiter have the error, while `source()` still gives the `io::Error` itself.
#[derive(Debug, Clone)]
struct SharedCause(Arc<io::Error>);

impl Deref for SharedCause {
    type Target = io::Error;

    fn deref(&self) -> &io::Error {
        &self.0
    }
}

/// What went wrong with a server.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting of the command is missing or wrong.
    #[error("`{setting}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The name of its setter.
        setting: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The permit has been revoked.
    #[error("the permission to start processes has been revoked")]
    Revoked,
    /// The command's guard said no.
    #[error("the command is no longer allowed")]
    Refused,

    /// Another server with the same [`PortClaims`](super::PortClaims) has this port.
    #[error("port {0} belongs to another supervised server")]
    PortClaimed(u16),
    /// Something else has the port.
    #[error("port {port} is in use by {}", owner.as_deref().unwrap_or("another user's process, or a connection that has just closed"))]
    #[non_exhaustive]
    PortInUse {
        /// The command's port.
        port: u16,
        /// The name and pid of the process, if this user may know them.
        owner: Option<String>,
    },

    /// The working folder is missing or closed.
    #[error("the folder {} cannot be entered", inline(&.0.to_string_lossy(), 200))]
    NoFolder(PathBuf),
    /// There is no such program.
    #[error("the program \"{}\" was not found", inline(.0, 200))]
    NoProgram(String),
    /// The program is in the working folder, and was named without `./`.
    #[error("the program \"{}\" is in the server's folder, but not on the PATH", inline(.0, 200))]
    NotOnPath(String),
    /// The program's name holds its arguments too.
    #[error("the program is a whole command line, \"{}\", and no shell splits it", inline(.0, 200))]
    CommandLine(String),
    /// The program's name starts with `NAME=value`.
    #[error("the command starts by setting a variable, which only a shell would understand")]
    Assignment,
    /// The program is a script whose `#!` line leads nowhere.
    #[error("\"{}\" exists, but the interpreter that it names does not", inline(.0, 200))]
    NoInterpreter(String),
    /// The program may not be executed.
    #[error("\"{}\" is not an executable file", inline(.0, 200))]
    NotExecutable(String),
    /// The system refused to run the program, or the process that supervises it, for this reason.
    #[error("{0}")]
    NotRun(String),

    /// The program ended.
    #[error("the command {}", ending(Exit { status: *status, detached: *detached }))]
    #[non_exhaustive]
    Exited {
        /// How it ended.
        status: ExitStatus,
        /// Whether it left other processes running, which were then ended.
        detached: bool,
    },
    /// The server listens, but not on its port on loopback.
    #[error("the server listens on {}, not on port {port}", places(listening, *port))]
    #[non_exhaustive]
    WrongAddress {
        /// The command's port.
        port: u16,
        /// Where it listens.
        listening: Vec<SocketAddr>,
    },
    /// The server did not become healthy in time.
    #[error("the server was not healthy after {} s: {}", timeout.as_secs_f32(), problem.describe(*port, path))]
    #[non_exhaustive]
    TimedOut {
        /// The command's timeout.
        timeout: Duration,
        /// The command's port.
        port: u16,
        /// The command's health path.
        path: String,
        /// What the last probe found.
        problem: HealthProblem,
    },
    /// The server kept crashing.
    #[error("{failures} failures in a row; the last: {last}")]
    #[non_exhaustive]
    GaveUp {
        /// How many times.
        failures: u32,
        /// The last failure.
        last: Box<Self>,
    },
    /// The server has been stopped.
    #[error("the server was stopped before it became healthy")]
    Stopped,
    /// Its processes were killed, and some have yet to end.
    #[error("{}", ProcessError::Lingering)]
    Lingering,

    /// The port is one that a seal may reach, so it belongs to a service outside.
    #[error("port {0} is in a seal's `reach`, which is for services outside")]
    PortInReach(u16),
    /// The seal could not be made, for this reason. Nothing was run.
    #[error("{}", .0.message())]
    NotSealed(Box<crate::Error>),
}

fn guesses(missing: &[Missing]) -> String {
    let guesses: Vec<_> = missing.iter().map(Missing::to_string).collect();
    if guesses.is_empty() {
        String::new()
    } else {
        format!("; it probably needs {}, which the seal lacks", guesses.join(" or "))
    }
}

/// A crash often leaves helpers behind too, so only a clean exit is called detaching.
fn ending(exit: Exit) -> String {
    if exit.detached && exit.status.success() {
        format!("detached: it {exit} while its children went on")
    } else {
        exit.to_string()
    }
}

fn places(listening: &[SocketAddr], port: u16) -> String {
    let place = |address: &SocketAddr| match address.port() {
        same if same == port => address.to_string(),
        other => format!("port {other}"),
    };
    let mut places: Vec<_> = listening.iter().map(place).collect();
    places.dedup();
    places.truncate(5);
    places.join(" and ")
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The code that it has as an [`arc_core::Error`](crate::Error).
    pub fn code(&self) -> Code {
        match self.kind {
            ErrorKind::Invalid { .. } => Code::InvalidArgument,
            ErrorKind::Revoked => Code::FullAccessRequired,
            ErrorKind::Refused => Code::CommandRefused,
            ErrorKind::PortClaimed(_) | ErrorKind::PortInUse { .. } | ErrorKind::PortInReach(_) => {
                Code::PortInUse
            }
            ErrorKind::NotSealed(ref error) => error.code(),
            ErrorKind::Lingering => Code::Timeout,
            _ => Code::StartFailed,
        }
    }

    /// The server's last 40 log lines, if it ran. They usually name the real cause.
    pub fn output(&self) -> Option<&[String]> {
        self.output.as_deref()
    }

    /// What a sealed server probably lacks, as its output suggests. Likeliest first.
    pub fn missing(&self) -> &[Missing] {
        &self.missing
    }

    pub(super) fn lacking(self, missing: Vec<Missing>) -> Self {
        Self { missing: missing.into(), ..self }
    }

    pub(super) fn caused_by(self, cause: io::Error) -> Self {
        Self { cause: Some(SharedCause(Arc::new(cause))), ..self }
    }

    pub(super) fn with_output(self, lines: impl FnOnce() -> Vec<String>) -> Self {
        use ErrorKind::{Exited, GaveUp, Stopped, TimedOut, WrongAddress};
        let ran = matches!(
            self.kind,
            Exited { .. } | WrongAddress { .. } | TimedOut { .. } | GaveUp { .. } | Stopped
        );
        Self { output: ran.then(|| lines().into()), ..self }
    }
}

impl ErrorKind {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::Invalid { .. } | Self::Revoked | Self::Refused | Self::NotSealed(_) => return None,
            Self::PortClaimed(_) | Self::PortInUse { .. } | Self::PortInReach(_) => {
                "choose another port; nothing was started"
            }
            Self::NoFolder(_) => "check that it still exists, and its permissions",
            Self::NoProgram(_) => "check its name, install it, or give its path; the PATH is the caller's",
            Self::NotOnPath(program) => return Some(format!("call it ./{}", inline(program, 200))),
            Self::CommandLine(_) => r#"give each word as an item of its own, as in ["npm", "run", "dev"]"#,
            Self::Assignment => "start the command with the program",
            Self::NoInterpreter(_) => "check its #! line, also for a Windows line ending",
            Self::NotExecutable(_) => "make it executable, or start the command with its interpreter",
            Self::NotRun(_) => "check that it runs in a terminal, and the limits on processes and files",
            Self::Exited { status, .. } if status.success() => {
                "run the server in the foreground, with no & or daemon flag; nothing was left running"
            }
            Self::Exited { .. } | Self::GaveUp { .. } => "fix what the logs show, then start it again",
            Self::WrongAddress { port, listening } if listening.iter().any(|at| at.port() == *port) => {
                "have it listen on 127.0.0.1 or ::1"
            }
            Self::WrongAddress { .. } => "tell the server its port (Vite: --port N --strictPort)",
            Self::TimedOut { problem: HealthProblem::Closed, .. } => "check that it is told this port",
            Self::TimedOut { problem: HealthProblem::NotHttp, .. } => "have it serve HTTP/1.1 on this port",
            Self::TimedOut { .. } => return None,
            Self::Stopped => "start it again if it is still needed",
            Self::Lingering => "one may be stuck in the kernel, or be another user's",
        };
        Some(advice.into())
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, cause: None, output: None, missing: Box::default() }
    }
}

pub(super) fn exited(Exit { status, detached }: Exit) -> Error {
    ErrorKind::Exited { status, detached }.into()
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::Revoked => FullAccess::required(),
            ErrorKind::NotSealed(error) => *error,
            _ if !error.missing.is_empty() => {
                let plain = Self::new(error.code(), error.to_string());
                let plain = error.missing.iter().map(Missing::remedy).fold(plain, Self::with_remedy);
                error
                    .kind
                    .advice()
                    .map(|advice| Remedy::advice(format!("otherwise {advice}")))
                    .into_iter()
                    .fold(plain, Self::with_remedy)
            }
            _ => error
                .kind
                .advice()
                .into_iter()
                .fold(Self::new(error.code(), error.to_string()), Self::with_hint),
        }
    }
}

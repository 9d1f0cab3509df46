//! Why a target was refused, did not start, or ended, and what to do about it.

use std::net::SocketAddr;

use super::MAX_TARGETS;
use super::supervisor::MAX_FAILURES;
use crate::error::{Code, Error};
use crate::process::{Exit, ProcessError};
use crate::text::inline;

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Failure {
    #[error("there is no target called \"{}\"", inline(name, 60))]
    NoSuchTarget { name: String, others: Vec<String> },
    #[error("the target \"{name}\" exists, and differs in {}", differences.join(", "))]
    NameTaken { name: String, differences: Vec<&'static str> },
    #[error("this room already has {MAX_TARGETS} targets")]
    TooMany,
    #[error("the room's `commands` setting no longer allows its command")]
    NoLongerPermitted,

    #[error("port {port} belongs to the target \"{name}\"")]
    PortOfTarget { port: u16, name: String },
    #[error("port {0} belongs to a target in another room")]
    PortOfOtherRoom(u16),
    #[error("port {port} is in use by {}", owner.as_deref().unwrap_or("another user's process, or a connection that has just closed"))]
    PortInUse { port: u16, owner: Option<String> },

    #[error("the folder {} cannot be entered", inline(.0, 200))]
    NoFolder(String),
    #[error("the program \"{}\" was not found", inline(.0, 200))]
    NoProgram(String),
    #[error("the program \"{}\" is in `cwd`, but not on the PATH", inline(.0, 200))]
    NotOnPath(String),
    #[error("`argv[0]` is a whole command line, \"{}\", and no shell splits it", inline(.0, 200))]
    CommandLine(String),
    #[error("`argv[0]` sets a variable, which only a shell would understand")]
    AssignmentInArgv,
    #[error("\"{}\" exists, but the interpreter that it names does not", inline(.0, 200))]
    NoInterpreter(String),
    #[error("\"{}\" is not an executable file", inline(.0, 200))]
    NotExecutable(String),
    #[error("\"{}\" could not be run: {cause}", inline(program, 200))]
    NotRun { program: String, cause: String },

    #[error("the command {}", ending(*.0))]
    Exited(Exit),
    #[error("the server listens on {}, not on port {port}", places(taken, *port))]
    Moved { port: u16, taken: Vec<SocketAddr> },
    #[error("the server was not healthy after {seconds} s: {problem}")]
    TimedOut { seconds: f32, problem: String, hint: &'static str },
    #[error("{MAX_FAILURES} failures in a row; the last: {0}")]
    GaveUp(Box<Self>),
    #[error("the target was stopped before it became healthy")]
    Stopped,
    #[error("{}", ProcessError::Lingering)]
    Lingering,
    #[error("{}", .0.message())]
    Other(#[from] Error),
}

/// A crash often leaves helpers behind too, so only a clean exit is called detaching.
fn ending(exit: Exit) -> String {
    if exit.detached && exit.status.success() {
        format!("detached: it {exit} while its children went on")
    } else {
        exit.to_string()
    }
}

fn places(taken: &[SocketAddr], port: u16) -> String {
    let place = |address: &SocketAddr| match address.port() {
        same if same == port => address.to_string(),
        other => format!("port {other}"),
    };
    let mut places: Vec<_> = taken.iter().map(place).collect();
    places.dedup();
    places.truncate(5);
    places.join(" and ")
}

impl Failure {
    /// Whether the command ran, so that its logs say something about this.
    pub(super) fn ran(&self) -> bool {
        matches!(
            self,
            Self::Exited(_) | Self::Moved { .. } | Self::TimedOut { .. } | Self::GaveUp(_) | Self::Stopped
        )
    }

    fn code(&self) -> Code {
        match self {
            Self::NoSuchTarget { .. } => Code::NotFound,
            Self::NameTaken { .. } => Code::NameTaken,
            Self::TooMany => Code::TooLarge,
            Self::NoLongerPermitted => Code::CommandRefused,
            Self::PortOfTarget { .. } | Self::PortOfOtherRoom(_) | Self::PortInUse { .. } => Code::PortInUse,
            _ => Code::StartFailed,
        }
    }

    fn hint(&self) -> String {
        let hint = match self {
            Self::NoSuchTarget { others, .. } if others.is_empty() => "this room has no targets",
            Self::NoSuchTarget { others, .. } => return format!("the targets are {}", others.join(", ")),
            Self::NameTaken { .. } => "stop it first, or choose another name",
            Self::TooMany => "stop one that is no longer needed",
            Self::NoLongerPermitted => "ask the operator to allow it (arc room allow --cwd DIR -- ARGV)",
            Self::PortOfTarget { .. } => "stop that target, or choose another port",
            Self::PortOfOtherRoom(_) | Self::PortInUse { .. } => "choose another port; nothing was started",
            Self::NoFolder(_) => "check that it still exists, and its permissions",
            Self::NoProgram(_) => "check its name, install it, or give its path; the PATH is the caller's",
            Self::NotOnPath(program) => return format!("call it ./{}", inline(program, 200)),
            Self::CommandLine(_) => r#"give each word as an item of its own, as in ["npm", "run", "dev"]"#,
            Self::AssignmentInArgv => "put it in `env`, and start `argv` with the program",
            Self::NoInterpreter(_) => "check its #! line, also for a Windows line ending",
            Self::NotExecutable(_) => "make it executable, or put its interpreter first in `argv`",
            Self::NotRun { .. } => "check that the same command runs in a terminal",
            Self::Exited(exit) if exit.status.success() => {
                "run the server in the foreground, with no & or daemon flag; nothing was left running"
            }
            Self::Exited(_) | Self::GaveUp(_) => "mend what the logs show, then register it again",
            Self::Moved { port, taken } if taken.iter().any(|address| address.port() == *port) => {
                "have it listen on 127.0.0.1 or ::1"
            }
            Self::Moved { .. } => {
                "register it with the port that it takes, or pass the port in `argv` (Vite: --port N \
                 --strictPort); if it only opens the port later, raise `timeout_seconds`"
            }
            Self::TimedOut { hint, .. } => hint,
            Self::Stopped | Self::Lingering | Self::Other(_) => "register it again if it is still needed",
        };
        hint.into()
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Other(error) => error,
            Failure::Lingering => ProcessError::Lingering.into(),
            failure => Self::new(failure.code(), failure.to_string()).with_hint(failure.hint()),
        }
    }
}

//! One run of a server's command, from its start to the last byte of its output.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::command::Command;
use super::error::{Error, ErrorKind};
use super::logs::Logs;
use crate::platform::processes;
use crate::policy::FullAccess;
use crate::process::{self, Output, Process, ProcessError};
use crate::text;

/// How long a server has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(3);
/// The output ends with the processes, unless one of them handed the pipe to another process.
const DRAIN_DEADLINE: Duration = Duration::from_secs(2);
const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Run {
    pub process: Arc<Process>,
    /// How it runs otherwise than it was asked to.
    pub warning: Option<String>,
    drained: CancellationToken,
}

impl Run {
    pub(super) async fn start(command: Arc<Command>, access: FullAccess, logs: Logs) -> Result<Self, Error> {
        let order = process::Command::new(&command.argv, &command.cwd, command.environment());
        let started = order.grace(GRACE).umask(command.umask).nice(command.nice).start(&access).await;
        let (process, output) = match started {
            Ok(started) => started,
            Err(ProcessError::Revoked(_)) => return Err(ErrorKind::Revoked.into()),
            Err(ProcessError::Lingering) => return Err(ErrorKind::Lingering.into()),
            Err(ProcessError::Keeper(cause)) => return Err(no_keeper(cause)),
            Err(ProcessError::Exec(cause)) => {
                let explain = move || Error::from(why_not_run(&command, &cause)).caused_by(cause);
                return Err(tokio::task::spawn_blocking(explain).await.unwrap_or(ErrorKind::Stopped.into()));
            }
        };
        let warning = command.nice.zip(process.nice()).filter(|(wanted, actual)| actual > wanted.max(&-20));
        let warning = warning.map(|(wanted, actual)| {
            format!(
                "it runs at nice {actual}, not {wanted}: the process that supervises it was started at \
                 {actual}, and may not lower that"
            )
        });
        Ok(Self { process: Arc::new(process), warning, drained: drain(output, logs).map_err(no_keeper)? })
    }

    /// Stops the processes and waits for their last output. Returns whether they have all gone.
    pub(super) async fn end(&self) -> bool {
        let gone = self.process.stop().await.is_ok();
        _ = tokio::time::timeout(DRAIN_DEADLINE, self.drained.cancelled()).await;
        gone
    }
}

fn no_keeper(cause: io::Error) -> Error {
    let reason = format!("the process that supervises the program could not be started: {cause}");
    Error::from(ErrorKind::NotRun(reason)).caused_by(cause)
}

/// On a thread of its own, so that a flood takes no time from the caller's runtime, and a busy
/// runtime never blocks the server.
fn drain(output: Output, logs: Logs) -> io::Result<CancellationToken> {
    let (mut pipe, drained) = (processes::blocking_pipe(output)?, CancellationToken::new());
    let done = drained.clone().drop_guard();
    std::thread::Builder::new().name("arc-logs".into()).spawn(move || {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            match pipe.read(&mut chunk) {
                Ok(length @ 1..) => logs.write(&chunk[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => break,
            }
        }
        logs.end_of_run();
        drop(done);
    })?;
    Ok(drained)
}

/// The kernel says "not found" for a folder, a program and an interpreter alike.
fn why_not_run(command: &Command, error: &io::Error) -> ErrorKind {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};

    let program = command.argv[0].to_string_lossy().into_owned();
    let in_cwd = command.cwd.join(&program).is_file();
    let is_path = program.contains('/');
    // Looking up "." takes the right to enter the folder.
    if !command.cwd.join(".").is_dir() {
        return ErrorKind::NoFolder(command.cwd.clone());
    }
    match error.kind() {
        NotFound if is_path && in_cwd || !is_path && is_on_path(command, &program) => {
            ErrorKind::NoInterpreter(program)
        }
        NotFound if in_cwd => ErrorKind::NotOnPath(program),
        NotFound | NotADirectory | InvalidFilename => {
            match program.split_whitespace().collect::<Vec<_>>()[..] {
                [first, ..] if first.split_once('=').is_some_and(|(name, _)| !name.contains('/')) => {
                    ErrorKind::Assignment
                }
                [first, _, ..] if !first.contains('/') || command.cwd.join(first).is_file() => {
                    ErrorKind::CommandLine(program)
                }
                _ => ErrorKind::NoProgram(program),
            }
        }
        // An unreadable folder on the PATH gives this too, for a program that is nowhere.
        PermissionDenied if !is_path && !is_on_path(command, &program) => {
            why_not_run(command, &NotFound.into())
        }
        PermissionDenied => ErrorKind::NotExecutable(program),
        _ => ErrorKind::NotRun(format!("\"{}\" could not be run: {error}", text::inline(&program, 200))),
    }
}

fn is_on_path(command: &Command, program: &str) -> bool {
    let path = command.environment().into_iter().rfind(|(name, _)| name == "PATH").unwrap_or_default().1;
    std::env::split_paths(&path)
        .any(|folder| !folder.as_os_str().is_empty() && command.cwd.join(folder).join(program).is_file())
}

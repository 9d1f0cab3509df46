//! One run of a target's command, from its start to the last byte of its output.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Plan;
use super::failure::Failure;
use super::logs::Logs;
use crate::policy::FullAccess;
use crate::process::{Command, Output, Process, ProcessError};

/// How long a server has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(3);
/// The output ends with the processes, unless one of them handed the pipe to a stranger.
const DRAIN_DEADLINE: Duration = Duration::from_secs(2);
const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Run {
    pub process: Arc<Process>,
    drained: CancellationToken,
}

impl Run {
    pub(super) async fn start(plan: Arc<Plan>, access: FullAccess, logs: Arc<Logs>) -> Result<Self, Failure> {
        let command = Command::new(&plan.argv, &plan.cwd, plan.environment()).grace(GRACE);
        let (process, output) = command.start(&access).await.map_err(|error| match error {
            ProcessError::Exec(error) => why_not_run(&plan, &error),
            other => Failure::Other(other.into()),
        })?;
        let drained = drain(output, logs).map_err(|e| Failure::Other(ProcessError::from(e).into()))?;
        Ok(Self { process: Arc::new(process), drained })
    }

    /// Stops the processes and waits for their last words. Returns whether they have all gone.
    pub(super) async fn end(&self) -> bool {
        let gone = self.process.stop().await.is_ok();
        _ = tokio::time::timeout(DRAIN_DEADLINE, self.drained.cancelled()).await;
        gone
    }
}

/// On a thread of its own, so that a flood takes no time from the caller's runtime, and a busy
/// runtime never blocks the server.
fn drain(output: Output, logs: Arc<Logs>) -> io::Result<CancellationToken> {
    let (mut pipe, drained) = (io::PipeReader::from(output.into_blocking_fd()?), CancellationToken::new());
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
fn why_not_run(plan: &Plan, error: &io::Error) -> Failure {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};

    let program = plan.argv.first().cloned().unwrap_or_default();
    let in_cwd = plan.cwd.join(&program).is_file();
    let is_path = program.contains('/');
    // Looking up "." takes the right to enter the folder.
    if !plan.cwd.join(".").is_dir() {
        return Failure::NoFolder(plan.cwd.display().to_string());
    }
    match error.kind() {
        NotFound if is_path && in_cwd || !is_path && is_on_path(plan, &program) => {
            Failure::NoInterpreter(program)
        }
        NotFound if in_cwd => Failure::NotOnPath(program),
        NotFound | NotADirectory | InvalidFilename => {
            match program.split_whitespace().collect::<Vec<_>>()[..] {
                [first, ..] if first.split_once('=').is_some_and(|(name, _)| !name.contains('/')) => {
                    Failure::AssignmentInArgv
                }
                [first, _, ..] if !first.contains('/') || plan.cwd.join(first).is_file() => {
                    Failure::CommandLine(program)
                }
                _ => Failure::NoProgram(program),
            }
        }
        // An unreadable folder on the PATH gives this too, for a program that is nowhere.
        PermissionDenied if !is_path && !is_on_path(plan, &program) => why_not_run(plan, &NotFound.into()),
        PermissionDenied => Failure::NotExecutable(program),
        _ => Failure::NotRun { program, cause: error.to_string() },
    }
}

fn is_on_path(plan: &Plan, program: &str) -> bool {
    let path = plan.environment().into_iter().rfind(|(name, _)| name == "PATH").unwrap_or_default().1;
    std::env::split_paths(&path)
        .any(|folder| !folder.as_os_str().is_empty() && plan.cwd.join(folder).join(program).is_file())
}

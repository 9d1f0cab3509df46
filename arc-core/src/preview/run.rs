//! One run of a server's command, from its start to the last byte of its output.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::command::Command;
use super::error::{Error, ErrorKind};
use super::logs::Logs;
use super::not_run;
use super::site::Site;
use crate::platform::{namespaces, processes};
use crate::policy::FullAccess;
use crate::process::{self, Output, Process, ProcessError};
use crate::seal::{Order, Sandbox, StartError};

/// How long a server has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(3);
/// The output ends with the processes, unless one of them handed the pipe to another process.
const DRAIN_DEADLINE: Duration = Duration::from_secs(2);
const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Run {
    pub process: Arc<Process>,
    /// Of the command itself, which in a seal is not the keeper's child.
    pub pid: u32,
    pub site: Site,
    /// How it runs otherwise than it was asked to.
    pub warning: Option<String>,
    sandbox: Arc<Mutex<Option<Sandbox>>>,
    drained: CancellationToken,
}

impl Run {
    pub(super) async fn start(command: Arc<Command>, access: FullAccess, logs: Logs) -> Result<Self, Error> {
        let Some(seal) = command.seal.clone() else {
            let order = process::Command::new(&command.argv, &command.cwd, command.environment());
            return Self::under_keeper(order, command, access, logs).await;
        };
        let port = command.port;
        if seal.reaches(port) {
            return Err(ErrorKind::PortInReach(port).into());
        }
        let made = blocking(move || Sandbox::new(&seal, port)).await?;
        let (sandbox, launcher) = made.map_err(|error| not_sealed(&command, error))?;
        let mut run =
            Self::under_keeper(launcher, Arc::clone(&command), access.clone(), logs.clone()).await?;
        run.site = Site::Seal(Arc::downgrade(sandbox.network()));
        let (slot, launcher) = (Arc::clone(&run.sandbox), run.pid);
        let start = move || {
            let (argv, cwd, inherited) =
                (command.argv.clone(), command.cwd.clone(), command.inherited.clone());
            let order = Order { argv, cwd, inherited, variables: command.own_variables() };
            let warn = move |line| logs.write(format!("[arc] {line}\n").as_bytes());
            let started = slot.lock().insert(sandbox).run(order, warn);
            started.map(|()| namespaces::command_of(launcher)).map_err(|error| not_sealed(&command, error))
        };
        match blocking(start).await.flatten() {
            Ok(pid) => Ok(Self { pid: pid.unwrap_or(launcher), ..run }),
            Err(error) => {
                run.end().await;
                Err(if access.is_revoked() { ErrorKind::Revoked.into() } else { error })
            }
        }
    }

    async fn under_keeper(
        order: process::Command,
        command: Arc<Command>,
        access: FullAccess,
        logs: Logs,
    ) -> Result<Self, Error> {
        let started = order.grace(GRACE).umask(command.umask).nice(command.nice).start(&access).await;
        let (process, output) = match started {
            Ok(started) => started,
            Err(ProcessError::Revoked(_)) => return Err(ErrorKind::Revoked.into()),
            Err(ProcessError::Lingering) => return Err(ErrorKind::Lingering.into()),
            Err(ProcessError::Exec(cause)) if command.seal.is_none() => {
                let explain = move || {
                    Error::from(not_run::explain(&command, &cause, &|path| path.metadata())).caused_by(cause)
                };
                return Err(blocking(explain).await?);
            }
            Err(ProcessError::Keeper(cause) | ProcessError::Exec(cause)) => return Err(no_keeper(cause)),
        };
        let warning = command.nice.zip(process.nice()).filter(|(wanted, actual)| actual > wanted.max(&-20));
        let warning = warning.map(|(wanted, actual)| {
            format!(
                "it runs at nice {actual}, not {wanted}: the process that supervises it was started at \
                 {actual}, and may not lower that"
            )
        });
        let (pid, drained) = (process.pid(), drain(output, logs).map_err(no_keeper)?);
        Ok(Self {
            process: Arc::new(process),
            pid,
            site: Site::Machine,
            warning,
            sandbox: Arc::default(),
            drained,
        })
    }

    /// Stops the processes and waits for their last output. Returns whether they have all gone.
    pub(super) async fn end(&self) -> bool {
        let gone = self.process.stop().await.is_ok();
        _ = tokio::time::timeout(DRAIN_DEADLINE, self.drained.cancelled()).await;
        if self.site.is_sealed() {
            // Under the lock, so that a second call waits for a first that was cancelled.
            let sandbox = Arc::clone(&self.sandbox);
            _ = blocking(move || *sandbox.lock() = None).await;
        }
        gone
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| ErrorKind::Stopped.into())
}

fn not_sealed(command: &Command, error: StartError) -> Error {
    match error {
        StartError::PortInUse => {
            ErrorKind::PortInUse { port: command.port, owner: Some("another process".into()) }.into()
        }
        StartError::NotSealed(error) => ErrorKind::NotSealed(Box::new(error)).into(),
        StartError::NotRun(refused) => {
            let kind = not_run::explain(command, &refused.cause, &|path| refused.metadata(path));
            Error::from(kind).caused_by(refused.cause)
        }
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

//! Processes that cannot outlive their owner.
//!
//! Each command runs under a keeper: a small program, carried inside the library, that adopts every
//! orphan the command makes. When the command ends, its [`Process`] is stopped or dropped, the
//! lease is revoked, or the host dies in any way, the keeper ends them all and then itself.

mod exit;
mod helper;
mod image;
// Compiled on its own by the build script. This puts it under rustfmt and clippy too.
#[cfg(test)]
#[path = "keeper/main.rs"]
#[expect(dead_code, reason = "nothing calls its `main`")]
mod keeper;
mod protocol;
#[cfg(test)]
mod tests;
mod watcher;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::sync::watch;

use crate::error::{Code, Error};
use crate::platform::children;
pub(crate) use crate::platform::children::has_dead_child;
use crate::platform::processes::{self, AsyncPipe, Channel, Streams};
use crate::policy::FullAccess;
pub(crate) use exit::Exit;
pub(crate) use helper::Helper;
use protocol::Order;
use watcher::{Progress, Watcher, request_stop};

/// How long a keeper may take to run its command, and to end it after the grace period.
const KEEPER_DEADLINE: Duration = Duration::from_secs(10);

/// The stdout and stderr of a command and its descendants. Read it, or they block when it is full.
/// It ends when they have all gone.
pub(crate) type Output = AsyncPipe;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error(transparent)]
    Revoked(#[from] Error),
    /// The command's own fault, such as `NotFound` or `PermissionDenied`.
    #[error("the program could not be run: {0}")]
    Exec(io::Error),
    #[error("the process that supervises the program could not be started: {0}")]
    Keeper(#[from] io::Error),
    #[error("the processes were killed, but some have not ended yet")]
    Lingering,
}

impl From<ProcessError> for Error {
    fn from(error: ProcessError) -> Self {
        let (code, hint) = match error {
            ProcessError::Revoked(refusal) => return refusal,
            ProcessError::Exec(_) => (Code::StartFailed, "check that it is installed and executable"),
            ProcessError::Keeper(_) => (
                Code::StartFailed,
                "check the limits on processes and files, and that TMPDIR allows programs",
            ),
            ProcessError::Lingering => {
                (Code::Timeout, "one may be stuck in the kernel, or be another user's")
            }
        };
        Self::new(code, error.to_string()).with_hint(hint)
    }
}

/// What to run. No shell is involved, and stdin stays open with nothing to read.
pub(crate) struct Command {
    order: Order,
    scratch: Option<TempDir>,
    channel: Option<Channel>,
}

impl Command {
    /// `environment` is all that the command gets, and its `PATH` finds `argv[0]`. Of two variables
    /// with one name, the later counts.
    pub(crate) fn new(
        argv: impl IntoIterator<Item = impl Into<OsString>>,
        cwd: impl Into<PathBuf>,
        environment: Vec<(OsString, OsString)>,
    ) -> Self {
        let argv = argv.into_iter().map(Into::into).collect();
        Self {
            order: Order { argv, cwd: cwd.into(), environment, ..Order::default() },
            scratch: None,
            channel: None,
        }
    }

    /// The keeper's own program in another role, with no variables and with `channel` as its stderr.
    pub(crate) fn helper(role: &str, channel: Channel) -> Self {
        let mut command = Self::new(["/proc/self/exe", role], "/", Vec::new());
        (command.order.inherits_stderr, command.channel) = (true, Some(channel));
        command
    }

    /// The time between TERM and KILL, however the stop comes about. By default there is only KILL.
    pub(crate) fn grace(mut self, grace: Duration) -> Self {
        self.order.grace = grace;
        self
    }

    /// By default the command has this process's.
    pub(crate) fn umask(mut self, umask: Option<u32>) -> Self {
        self.order.umask = umask;
        self
    }

    /// By default the command has this process's. [`Process::nice`] tells what the system granted.
    pub(crate) fn nice(mut self, nice: Option<i32>) -> Self {
        self.order.nice = nice;
        self
    }

    /// A folder that is removed when every process has gone, even if the host was killed.
    pub(crate) fn scratch(mut self, folder: TempDir) -> Self {
        self.order.scratch = std::path::absolute(folder.path()).ok();
        self.scratch = Some(folder);
        self
    }

    /// Returns once `argv` is running. Dropping the future stops whatever it has started.
    pub(crate) async fn start(self, access: &FullAccess) -> Result<(Process, Output), ProcessError> {
        let permit = access.clone();
        let spawned = tokio::task::spawn_blocking(move || self.spawn_keeper(&permit));
        let (mut process, output) = spawned.await.map_err(io::Error::other)??;
        let reported = process.progress.wait_for(|progress| progress.start.is_some());
        let start = tokio::time::timeout(KEEPER_DEADLINE, reported).await.map(|seen| seen.ok()?.start);
        match start {
            Ok(Some(Ok(pid))) => process.pid = pid,
            Ok(Some(Err(errno))) => {
                process.stop().await?;
                return Err(ProcessError::Exec(io::Error::from_raw_os_error(errno)));
            }
            _ if access.is_revoked() => return Err(FullAccess::required().into()),
            Ok(None) => return Err(io::Error::other("it ended at once").into()),
            Err(_) => return Err(io::Error::from(io::ErrorKind::TimedOut).into()),
        }
        Ok((process, output))
    }

    fn spawn_keeper(self, access: &FullAccess) -> Result<(Process, Output), ProcessError> {
        let (socket, keepers_socket) = Channel::pair()?;
        let (reader, writer) = io::pipe()?;
        let (socket, output) = (Arc::new(socket), processes::async_pipe(reader)?);
        let streams = || {
            let stderr = self.channel.as_ref().map_or(Ok(Stdio::null()), processes::stream)?;
            Ok(Streams([processes::stream(&keepers_socket)?, writer.try_clone()?.into(), stderr]))
        };
        let ((keeper, program_file), _hold) = access.start(|| {
            let socket = Arc::clone(&socket);
            Ok::<_, ProcessError>((image::spawn(&[], streams)?, move || request_stop(&socket)))
        })?;
        let (sender, progress) = watch::channel(Progress::default());
        let process = Process {
            pid: 0,
            keeper_pid: keeper.id(),
            grace: self.order.grace,
            socket: Arc::clone(&socket),
            progress,
        };
        Watcher { keeper, socket, program_file, _scratch: self.scratch, _hold, progress: sender }
            .spawn(self.order)?;
        Ok((process, output))
    }
}

/// A running command with all its descendants. Dropping it stops them, and neither blocks nor needs
/// a runtime.
#[derive(Debug)]
pub(crate) struct Process {
    pid: u32,
    keeper_pid: u32,
    grace: Duration,
    socket: Arc<Channel>,
    progress: watch::Receiver<Progress>,
}

impl Process {
    /// The pid of `argv`.
    pub(crate) fn pid(&self) -> u32 {
        self.pid
    }

    /// Waits for `argv` to end. The keeper then ends what it left, and [`stop`](Self::stop) waits for that.
    pub(crate) async fn exited(&self) -> Exit {
        let killed = Exit { status: processes::killed_status(), detached: false };
        let mut progress = self.progress.clone();
        let reported = progress.wait_for(|progress| progress.exit.is_some()).await;
        reported.ok().and_then(|progress| progress.exit).unwrap_or(killed)
    }

    /// Returns when every descendant and the scratch folder have gone.
    pub(crate) async fn stop(&self) -> Result<(), ProcessError> {
        request_stop(&self.socket);
        let mut progress = self.progress.clone();
        let gone = async { while progress.changed().await.is_ok() {} };
        tokio::time::timeout(self.grace + KEEPER_DEADLINE, gone).await.map_err(|_| ProcessError::Lingering)
    }

    /// The nice value with which `argv` was started, which is its keeper's.
    pub(crate) fn nice(&self) -> Option<i32> {
        processes::nice_value(self.keeper_pid)
    }

    pub(crate) fn descendants(&self) -> Descendants {
        Descendants { keeper: self.keeper_pid }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        request_stop(&self.socket);
    }
}

/// A command's processes, whichever they are when asked. For looking only: the keeper alone signals them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Descendants {
    keeper: u32,
}

impl Descendants {
    /// The process from which they all descend.
    pub(crate) fn root(self) -> u32 {
        self.keeper
    }

    pub(crate) fn contains(self, pid: u32) -> bool {
        children::is_below(self.keeper, pid)
    }
}

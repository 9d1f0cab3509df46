//! Starting a helper program, and asking after processes.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal};

/// One end of a two-way channel to a child.
pub(crate) type Channel = std::os::unix::net::UnixStream;
/// The end of a pipe that a runtime reads.
pub(crate) type AsyncPipe = tokio::net::unix::pipe::Receiver;

pub(crate) fn async_pipe(pipe: PipeReader) -> io::Result<AsyncPipe> {
    AsyncPipe::from_owned_fd(pipe.into())
}

pub(crate) fn blocking_pipe(pipe: AsyncPipe) -> io::Result<PipeReader> {
    pipe.into_blocking_fd().map(PipeReader::from)
}

/// Stdin, stdout and stderr.
pub(crate) struct Streams(pub [Stdio; 3]);

pub(crate) fn stream(channel: &Channel) -> io::Result<Stdio> {
    Ok(OwnedFd::from(channel.try_clone()?).into())
}

/// Runs `program` under `name`, with no variables.
pub(crate) fn spawn(program: &Path, name: &CStr, arguments: &[&str], streams: Streams) -> io::Result<Child> {
    let (mut command, Streams([stdin, stdout, stderr])) = (Command::new(program), streams);
    command.arg0(OsStr::from_bytes(name.to_bytes())).args(arguments).env_clear();
    command.stdin(stdin).stdout(stdout).stderr(stderr).spawn()
}

pub(crate) fn make_executable(file: &File) -> io::Result<()> {
    file.set_permissions(PermissionsExt::from_mode(0o500))
}

/// From what `waitpid` gave.
pub(crate) fn exit_status(raw: i32) -> ExitStatus {
    ExitStatus::from_raw(raw)
}

pub(crate) fn killed_status() -> ExitStatus {
    ExitStatus::from_raw(Signal::KILL.as_raw())
}

pub(crate) fn kill_group(leader: u32) {
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

pub(crate) fn nice_value(pid: u32) -> Option<i32> {
    rustix::process::getpriority_process(Some(Pid::from_raw(pid.cast_signed())?)).ok()
}

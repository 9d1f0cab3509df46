//! The host's side of the talk with a launcher.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::time::Duration;

use super::protocol::{DONE, FAILED, Plan};
use crate::platform::namespaces;
use crate::platform::processes::Channel;

/// No step takes a launcher more than milliseconds, unless a mount is dead.
const STEP_DEADLINE: Duration = Duration::from_secs(15);

/// The channel to a launcher. Closing it ends the launcher and all that it has started.
#[derive(Debug)]
pub(super) struct Launcher(Channel);

/// A command that could not be run, with the root that it would have had.
#[derive(Debug)]
pub(crate) struct NotRun {
    pub cause: io::Error,
    root: OwnedFd,
}

impl NotRun {
    /// What the command would have found at a path. The machine's own files are never looked at.
    pub(crate) fn metadata(&self, path: &std::path::Path) -> io::Result<std::fs::Metadata> {
        namespaces::metadata_in(&self.root, path)
    }
}

impl Launcher {
    /// With the other end of its channel.
    pub(super) fn pair() -> io::Result<(Self, Channel)> {
        let (ours, theirs) = Channel::pair()?;
        ours.set_read_timeout(Some(STEP_DEADLINE))?;
        ours.set_write_timeout(Some(STEP_DEADLINE))?;
        Ok((Self(ours), theirs))
    }

    pub(super) fn channel(&self) -> &Channel {
        &self.0
    }

    /// Waits for a step to end, and returns the descriptor that it has made, if any.
    pub(super) fn done(&self) -> io::Result<Option<OwnedFd>> {
        match self.reply()? {
            (DONE, descriptor) => Ok(descriptor),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// Has the files mounted and the command run.
    pub(super) fn run(&self, plan: &Plan) -> io::Result<Result<(), NotRun>> {
        (&self.0).write_all(&plan.encode())?;
        match self.reply()? {
            (DONE, _) => Ok(Ok(())),
            (errno, Some(root)) => {
                Ok(Err(NotRun { cause: io::Error::from_raw_os_error(errno.into()), root }))
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn reply(&self) -> io::Result<(u8, Option<OwnedFd>)> {
        let reply = namespaces::receive(&self.0)?;
        if reply.0 != FAILED {
            return Ok(reply);
        }
        let mut reason = [0; 4096];
        let length = (&self.0).read(&mut reason)?;
        Err(io::Error::other(String::from_utf8_lossy(&reason[..length])))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // Unlike closing, this is seen even if a forked host holds a copy of the socket.
        _ = self.0.shutdown(std::net::Shutdown::Both);
    }
}

//! Whether this machine can seal, and within which bounds.

use std::{fmt, io};

use super::launch::Launcher;
use super::network::Network;
use super::protocol::{MAX_BYTES, MAX_FILES, MAX_PROCESSES, Mount, MountKind, Plan, RUN_COMMAND};
use super::view::View;
use crate::error::{Code, Error, Remedy, Result};
use crate::platform::namespaces;
use crate::process::Helper;

/// What the kernel holds a sealed command to. Its memory and its CPU time are not bounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The bytes of its copy of the work folder and of all that it writes, together.
    pub bytes: u64,
    /// The number of those files and folders.
    pub files: u64,
    /// Its processes and threads. `None` for root before Linux 6.14.
    pub processes: Option<u32>,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "writes are bounded at {} GiB and {} files; ", self.bytes >> 30, self.files)?;
        match self.processes {
            Some(processes) => {
                write!(f, "processes are bounded at {processes}; memory and CPU are not bounded")
            }
            None => f.write_str("processes (as root, before Linux 6.14), memory and CPU are not bounded"),
        }
    }
}

/// Makes an empty seal, to see whether this machine allows it. It blocks for some milliseconds.
///
/// Fails with `unsupported`, and with what to do about it.
pub fn check() -> Result<Bounds> {
    let network = Network::new()?;
    let trial = || {
        let (launcher, channel) = Launcher::pair()?;
        let _process = Helper::spawn(RUN_COMMAND, channel)?;
        network.admit(&launcher)?;
        launcher.done()?;
        let mut mounts = View::of_system(Vec::new())?.into_mounts();
        mounts.push(Mount { kind: MountKind::Copy, at: "/work".into(), from: "".into(), hidden: Vec::new() });
        let plan = Plan { mounts, has_own_pid_max: namespaces::has_own_pid_max(), ..Plan::default() };
        launcher.run(&plan)?.map_err(|refused| refused.cause)
    };
    trial().map_err(refused_by_kernel)?;
    let are_counted = namespaces::has_own_pid_max() || namespaces::counts_processes();
    Ok(Bounds { bytes: MAX_BYTES, files: MAX_FILES, processes: are_counted.then_some(MAX_PROCESSES) })
}

pub(super) fn refused_by_kernel(cause: io::Error) -> Error {
    unsupported(&cause, namespaces::HOW_TO_ALLOW)
}

pub(super) fn unsupported(reason: &dyn fmt::Display, remedy: &str) -> Error {
    Error::new(Code::Unsupported, format!("sealing is not possible on this machine: {reason}"))
        .with_remedy(Remedy::advice(remedy))
}

//! What a seal grants.

use std::path::PathBuf;

use super::handle::Seal;
use super::{support, toolchains};
use crate::error::{Error, Result};
use crate::policy::{ReservedPorts, Scope};

/// Makes a [`Seal`].
#[derive(Debug, Clone)]
#[must_use]
pub struct SealBuilder {
    pub(super) files: Files,
    pub(super) reach: Vec<u16>,
    pub(super) ports: HostPorts,
}

/// All that decides which files a command gets. A running command cannot follow a change of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Files {
    pub scope: Scope,
    pub share: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

/// The ports to which no `reach` leads, whenever they are taken.
#[derive(Debug, Clone, Default)]
pub(super) struct HostPorts {
    pub reserved: ReservedPorts,
    /// Those of all the host's sealed servers.
    pub published: ReservedPorts,
}

impl SealBuilder {
    pub(super) fn new(scope: Scope) -> Self {
        let files = Files { scope, share: Vec::new(), hidden: Vec::new() };
        Self { files, reach: Vec::new(), ports: HostPorts::default() }
    }

    /// Lets commands read one more file or folder. A relative path starts at the work folder.
    ///
    /// It may not be or hold the work folder, the home folder or what is [hidden](Self::hide).
    pub fn share(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.share.push(self.files.scope.folder().join(path.into()));
        self
    }

    /// Shares the [`toolchains`](super::toolchains()) that this process's variables lead to. It reads the disk.
    pub fn share_toolchains(self) -> Self {
        let found = toolchains(std::env::vars_os()).into_iter();
        let allowed: Vec<_> = found.filter(|path| self.check_share(path).is_ok()).collect();
        allowed.into_iter().fold(self, Self::share)
    }

    /// Keeps a file or folder from commands, also if it lies in the work folder or among the system's files.
    pub fn hide(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.hidden.push(self.files.scope.folder().join(path.into()));
        self
    }

    /// Lets commands connect to a TCP port on this machine's loopback, such as a database's.
    pub fn reach(mut self, port: u16) -> Self {
        self.reach.push(port);
        self
    }

    /// Checks what is shared, and that this machine can seal. It blocks for some milliseconds.
    pub fn build(mut self) -> Result<Seal> {
        if self.reach.contains(&0) {
            return Err(Error::argument("reach", "must be a port from 1 to 65535"));
        }
        self.files.share =
            self.files.share.iter().map(|path| self.check_share(path)).collect::<Result<_>>()?;
        support::check()?;
        Ok(self.build_unchecked())
    }

    /// Each start checks all of it again.
    pub(crate) fn build_unchecked(self) -> Seal {
        Seal::new(self)
    }

    pub(crate) fn host_ports(self, reserved: &ReservedPorts, published: &ReservedPorts) -> Self {
        Self { ports: HostPorts { reserved: reserved.clone(), published: published.clone() }, ..self }
    }

    /// The path as it is to be saved, if it may be shared. It blocks.
    pub(crate) fn check_share(&self, path: &std::path::Path) -> Result<PathBuf> {
        self.files.check_share(path)
    }
}

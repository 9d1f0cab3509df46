//! Where the state directory is, and the daemon's files in it.

use std::path::{Path, PathBuf};

use arc_core::{Code, Error, Result};

use crate::platform;

#[derive(Debug, Clone)]
pub struct Home {
    path: PathBuf,
    is_named: bool,
}

impl Home {
    /// `--state-dir`, `ARC_HOME`, or the platform's place for state. Touches nothing.
    pub fn locate(flag: Option<&Path>) -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let named = flag.map(Path::to_owned).or_else(|| variable("ARC_HOME"));
        let is_named = named.is_some();
        let xdg = || Some(variable("XDG_STATE_HOME").filter(|dir| dir.is_absolute())?.join("arc"));
        let path =
            named.or_else(xdg).or_else(Self::default_path).and_then(|dir| std::path::absolute(dir).ok());
        path.map(|path| Self { path, is_named }).ok_or_else(|| {
            Error::new(Code::Storage, "there is no home folder to keep Arc's state in")
                .with_hint("set ARC_HOME to a folder of your own")
        })
    }

    pub fn at(path: PathBuf) -> Self {
        Self { path, is_named: true }
    }

    /// Where a process with no variable but `HOME` keeps its state.
    pub fn default_path() -> Option<PathBuf> {
        Some(std::env::home_dir()?.join(platform::STATE_FOLDER).join("arc"))
    }

    /// Whether the user chose this one for Arc, with the flag or `ARC_HOME`.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn socket(&self) -> PathBuf {
        self.path.join("daemon.sock")
    }

    /// Held by the client that is starting a daemon.
    pub fn start_lock(&self) -> PathBuf {
        self.path.join("daemon.start")
    }

    /// Held by the daemon for as long as it lives.
    pub fn run_lock(&self) -> PathBuf {
        self.path.join("daemon.lock")
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("daemon.log")
    }

    pub fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Code::Storage, format!("cannot use the state directory {}: {cause}", self.path.display()))
            .with_hint("make it writable, or set ARC_HOME to a folder of your own")
    }
}

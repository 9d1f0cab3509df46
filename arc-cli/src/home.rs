//! Where the state directory is, and the daemon's files in it.

use std::path::{Path, PathBuf};

use arc_core::{Code, Error, Result};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `ARC_HOME`, or the platform's place for state. Touches nothing.
    pub fn locate() -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let under_home =
            if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
        let platform = || {
            let xdg = variable("XDG_STATE_HOME").filter(|dir| dir.is_absolute());
            Some(xdg.or_else(|| Some(std::env::home_dir()?.join(under_home)))?.join("arc"))
        };
        let dir = variable("ARC_HOME").or_else(platform).and_then(|dir| std::path::absolute(dir).ok());
        dir.map(Self).ok_or_else(|| {
            Error::new(Code::Storage, "there is no home folder to keep Arc's state in")
                .with_hint("set ARC_HOME to a folder of your own")
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("daemon.sock")
    }

    /// Held by the client that is starting a daemon.
    pub fn start_lock(&self) -> PathBuf {
        self.0.join("daemon.start")
    }

    /// Held by the daemon for as long as it lives.
    pub fn run_lock(&self) -> PathBuf {
        self.0.join("daemon.lock")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    pub fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Code::Storage, format!("cannot use the state directory {}: {cause}", self.0.display()))
            .with_hint("make it writable, or set ARC_HOME to a folder of your own")
    }
}

//! All that it takes to start a server, and to start it again.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::error::{Error, ErrorKind};
use super::status::{Change, ServerStatus};
use crate::seal::Seal;
use crate::text;

const MAX_PATH_BYTES: usize = 2000;

type Guard = dyn Fn() -> bool + Send + Sync;
type OnChange = dyn Fn(&Change, &ServerStatus) + Send + Sync;

/// A server's program, its port, and how to tell that it is healthy. No shell is involved.
#[derive(Clone)]
#[must_use]
pub struct Command {
    pub(super) argv: Vec<OsString>,
    pub(super) cwd: PathBuf,
    pub(super) port: u16,
    pub(super) health_path: String,
    pub(super) health_status: u16,
    pub(super) timeout: Duration,
    pub(super) env: Vec<(OsString, OsString)>,
    pub(super) inherited: Vec<(OsString, OsString)>,
    pub(super) umask: Option<u32>,
    pub(super) nice: Option<i32>,
    pub(super) guard: Option<Arc<Guard>>,
    pub(super) on_change: Option<Arc<OnChange>>,
    /// Its supervisor's.
    pub(super) seal: Option<Seal>,
}

impl Command {
    /// Runs `program`, which is looked for on the `PATH` that the server gets. It needs a [`port`](Self::port).
    pub fn new(program: impl Into<OsString>) -> Self {
        Self {
            argv: vec![program.into()],
            cwd: ".".into(),
            port: 0,
            health_path: "/".into(),
            health_status: 200,
            timeout: Duration::from_secs(30),
            env: Vec::new(),
            inherited: std::env::vars_os().collect(),
            umask: None,
            nice: None,
            guard: None,
            on_change: None,
            seal: None,
        }
    }

    /// Adds an argument.
    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        self.args([argument])
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.argv.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// The folder to run in. The default is this process's.
    pub fn current_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cwd: folder.into(), ..self }
    }

    /// The port on which the server will listen. It gets this as `PORT`.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// The path that is probed. The default is `/`.
    pub fn health_path(self, path: impl Into<String>) -> Self {
        Self { health_path: path.into(), ..self }
    }

    /// The status with which a healthy server answers. The default is 200.
    pub fn health_status(self, health_status: u16) -> Self {
        Self { health_status, ..self }
    }

    /// How long each start may take to become healthy. The default is 30 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets a variable, over those that are inherited and over `PORT`.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Has the server inherit these variables, in place of this process's.
    pub fn inherit(
        self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let inherited = variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { inherited, ..self }
    }

    /// The server's umask, such as `0o022`. The default is this process's.
    pub fn umask(self, umask: u32) -> Self {
        Self { umask: Some(umask), ..self }
    }

    /// The server's nice value. The default is this process's.
    ///
    /// A value below this process's needs a privilege. Without it the server keeps the higher value,
    /// and its status has a warning.
    pub fn nice(self, nice: i32) -> Self {
        Self { nice: Some(nice), ..self }
    }

    /// Asks `allows` before every start and restart, on a thread that may block. If it says no, the
    /// start fails with [`ErrorKind::Refused`].
    pub fn guard(self, allows: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { guard: Some(Arc::new(allows)), ..self }
    }

    /// Calls `report` with every change, in order, and with the status after it. It must not block.
    pub fn on_change(self, report: impl Fn(&Change, &ServerStatus) + Send + Sync + 'static) -> Self {
        Self { on_change: Some(Arc::new(report)), ..self }
    }

    /// Checks the port and the health settings, as a start does first.
    pub fn validate(&self) -> Result<(), Error> {
        let invalid = |setting, problem| Err(ErrorKind::Invalid { setting, problem }.into());
        let path = &self.health_path;
        // A URL parser reads a backslash as a slash, and skips tabs and line ends.
        let is_plain = !path.contains(|c: char| c == '\\' || c.is_control());
        if self.port == 0 {
            invalid("port", "must be the port on which the server will listen".into())
        } else if !path.starts_with('/') || path.starts_with("//") || !is_plain {
            let found = text::inline(path, 80);
            invalid("health_path", format!("must start with one /, as in /health, and not be \"{found}\""))
        } else if path.len() > MAX_PATH_BYTES {
            invalid("health_path", format!("is longer than {MAX_PATH_BYTES} bytes"))
        } else if !(200..=599).contains(&self.health_status) {
            invalid("health_status", format!("must be from 200 to 599, not {}", self.health_status))
        } else {
            Ok(())
        }
    }

    /// Later variables override earlier ones.
    pub(super) fn environment(&self) -> Vec<(OsString, OsString)> {
        [self.inherited.clone(), self.own_variables()].concat()
    }

    /// Those that are not inherited.
    pub(super) fn own_variables(&self) -> Vec<(OsString, OsString)> {
        let added: [(&str, OsString); 3] = [
            ("PORT", self.port.to_string().into()),
            // The inherited one would name the folder that the caller is in.
            ("PWD", self.cwd.clone().into()),
            // Python holds its output back when that is a pipe.
            ("PYTHONUNBUFFERED", "1".into()),
        ];
        let added = added.map(|(name, value)| (name.into(), value));
        [&added[..], &self.env].concat()
    }

    pub(super) async fn ask_guard(&self) -> Result<(), Error> {
        let Some(allows) = self.guard.clone() else { return Ok(()) };
        match tokio::task::spawn_blocking(move || allows()).await {
            Ok(true) => Ok(()),
            _ => Err(ErrorKind::Refused.into()),
        }
    }
}

/// Arguments and variables are often secrets, so they stay out of logs.
impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Command").field("cwd", &self.cwd).field("port", &self.port).finish_non_exhaustive()
    }
}

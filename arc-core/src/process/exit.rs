use std::fmt;
use std::process::ExitStatus;

/// How `argv` ended. It reads "exited with status 1" or "was killed by signal 9 (SIGKILL)".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Exit {
    pub status: ExitStatus,
    /// It ended by itself and left other processes running.
    pub detached: bool,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status.code() {
            Some(code) => write!(f, "exited with status {code}"),
            None => write!(f, "was killed by {}", self.status.to_string().replacen(':', "", 1)),
        }
    }
}

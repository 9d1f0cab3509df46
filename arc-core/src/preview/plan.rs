use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::HealthPath;

/// All that it takes to start a target, and to start it again.
pub(crate) struct Plan {
    pub name: String,
    /// Absolute, with no links in it.
    pub cwd: PathBuf,
    pub argv: Vec<String>,
    pub port: u16,
    pub health_path: HealthPath,
    /// How long each start may take to become healthy.
    pub timeout: Duration,
    /// The variables that the registration set, in order of name.
    pub env: Vec<(String, String)>,
    /// The environment of whoever registered it.
    pub inherited: Vec<(OsString, OsString)>,
}

impl Plan {
    /// The arguments in which two registrations differ. How long the caller would wait, and from
    /// which shell it called, do not make it another target.
    pub(super) fn differences(&self, other: &Self) -> Vec<&'static str> {
        let same = [
            ("cwd", self.cwd == other.cwd),
            ("argv", self.argv == other.argv),
            ("port", self.port == other.port),
            ("health_path", self.health_path == other.health_path),
            ("env", self.env == other.env),
        ];
        same.into_iter().filter(|(_, same)| !same).map(|(name, _)| name).collect()
    }

    /// Later variables override earlier ones.
    pub(super) fn environment(&self) -> Vec<(OsString, OsString)> {
        let added: [(&str, OsString); 3] = [
            ("PORT", self.port.to_string().into()),
            // The caller's would name the folder that the caller is in.
            ("PWD", self.cwd.clone().into()),
            // Python holds its output back when that is a pipe.
            ("PYTHONUNBUFFERED", "1".into()),
        ];
        let mut variables = self.inherited.clone();
        variables.extend(added.map(|(name, value)| (name.into(), value)));
        variables.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        variables
    }
}

/// Variables are often secrets, so they stay out of logs.
impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("name", &self.name).field("port", &self.port).finish_non_exhaustive()
    }
}

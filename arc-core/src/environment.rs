//! The environment variables of whoever makes a call, which need not be this process's.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) enum Environment {
    /// This process's own, read when it is needed.
    #[default]
    Inherited,
    Given(Arc<[(OsString, OsString)]>),
}

impl Environment {
    pub(crate) fn variables(&self) -> Vec<(OsString, OsString)> {
        match self {
            Self::Inherited => std::env::vars_os().collect(),
            Self::Given(variables) => variables.to_vec(),
        }
    }

    pub(crate) fn get(&self, name: impl AsRef<OsStr>) -> Option<OsString> {
        self.variables().into_iter().rfind(|(key, _)| key == name.as_ref()).map(|(_, value)| value)
    }
}

/// Values are often secrets, so they stay out of logs.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Environment(..)")
    }
}

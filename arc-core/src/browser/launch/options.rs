//! How a browser is to be started.

use std::path::PathBuf;

use crate::environment::Environment;
use crate::platform;
use crate::policy::ReservedPorts;
use crate::seal::Seal;

#[derive(Debug, Clone, Default)]
pub(super) struct Options {
    pub chrome: Option<PathBuf>,
    pub chromedriver: Option<PathBuf>,
    pub environment: Environment,
    pub reserved: ReservedPorts,
    pub seal: Option<Seal>,
    pub keeps_no_requests: bool,
}

impl Options {
    /// Chromium's sandbox cannot be had as root. Anyone else has to ask to go without it.
    pub(super) fn sandbox(&self) -> bool {
        !platform::user::is_root() && self.environment.get("ARC_NO_SANDBOX").is_none_or(|value| value != "1")
    }
}

//! The keeper's program in another role, run directly.

use std::io;
use std::process::{Child, Stdio};

use tempfile::TempPath;

use super::image;
use crate::platform::processes::{self, Channel, Streams};

/// For a role that starts nothing lasting, and ends by itself when its channel closes. Dropping it kills and reaps it.
#[derive(Debug)]
pub(crate) struct Helper {
    child: Child,
    _program_file: Option<TempPath>,
}

impl Helper {
    pub(crate) fn spawn(role: &str, channel: Channel) -> io::Result<Self> {
        let streams = || Ok(Streams([Stdio::null(), Stdio::null(), processes::stream(&channel)?]));
        image::spawn(&[role], streams).map(|(child, _program_file)| Self { child, _program_file })
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        // Both fail, once it has gone, in a host that reaps every child itself.
        if let Ok(None) = self.child.try_wait() {
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}

//! Sealed rooms. All that a probe tries is a file, a process or a listener of the test's own.

mod boundary;
mod editing;
mod hints;
mod network;
mod running;
mod settings;

use std::os::unix::process::CommandExt;
use std::process::Command;

use arc_tests::{Fixture, probe, succeed};

/// A sealed room whose folder has the probe and these files.
async fn sealed(files: &[(&str, &str)]) -> Fixture {
    Fixture::new(probe::folder(files)).sealed().await
}

/// The kernel treats root and other users differently at almost every step of a seal.
#[test]
fn the_same_holds_for_an_ordinary_user() {
    const NOBODY: u32 = 65534;
    let mut command = Command::new("/proc/self/exe");
    command.args(["sealed::boundary::", "sealed::editing::", "sealed::network::", "sealed::running::"]);
    // Root's own folders, and the toolchains in them, are closed to that user.
    if rustix::process::geteuid().is_root() {
        let search_path = succeed(Command::new("getconf").arg("PATH"));
        command.uid(NOBODY).gid(NOBODY).env_clear().env("PATH", search_path.trim());
    }
    let report = succeed(command.current_dir("/"));
    assert!(report.contains("every_try_is_refused_in_a_seal ... ok"), "{report}");
}

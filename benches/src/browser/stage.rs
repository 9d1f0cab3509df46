//! What the contenders share: one Chromium, and an environment in which none of them calls out.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use arc_tests::browser::on_path;
use arc_tests::{Folder, repository_root};

use crate::Setup;

const OFFLINE: [&str; 5] = [
    "CI",
    "NO_UPDATE_NOTIFIER",
    "AGENT_BROWSER_NO_VERSION_CHECK",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS",
];
/// These come first, so a contender's own flag of the same name replaces one.
const CHROMIUM_FLAGS: &str = "--disable-background-networking --disable-component-update --disable-sync \
    --disable-quic --no-first-run '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";

pub(super) struct Stage {
    pub arc: PathBuf,
    /// The wrapper around `chromium`.
    pub chromium: PathBuf,
    home: Folder,
}

impl Stage {
    pub(super) fn new(setup: &Setup) -> Self {
        let home = Folder::empty();
        let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        home.write(
            "chromium",
            format!("#!/bin/sh\nexec {:?} {sandbox} {CHROMIUM_FLAGS} \"$@\"\n", on_path("chromium")),
        );
        std::fs::create_dir(home.join("work")).unwrap();
        let stage = Self { arc: setup.arc(), chromium: executable(home.join("chromium")), home };
        for state in ["mcp", "cli"] {
            crate::run_quietly(stage.arc_command(state).args(["room", "set", "--access", "full"]));
            crate::run_quietly(stage.arc_command(state).args(["daemon", "stop"]));
        }
        stage
    }

    pub(super) fn work_folder(&self) -> PathBuf {
        self.home.join("work")
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(OFFLINE.map(|name| (name, "1")));
        command.env("HOME", self.home.path()).env("TMPDIR", self.home.path()).current_dir(self.work_folder());
        command
    }

    /// `arc` with one of two state directories, each with a Full Access room.
    pub(super) fn arc_command(&self, state: &str) -> Command {
        let mut command = self.command(&self.arc);
        command.env("ARC_HOME", self.home.join(state)).env("ARC_CHROME", &self.chromium);
        command
    }

    pub(super) fn node_program(&self, name: &str) -> Command {
        self.command(&installed(&format!(".bin/{name}")))
    }

    /// The native binary, as a global install would link it. Its launcher would add Node's start to each call.
    pub(super) fn agent_browser(&self) -> Command {
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let program = executable(installed(&format!("agent-browser/bin/agent-browser-linux-{processor}")));
        let mut command = self.command(&program);
        command.env("AGENT_BROWSER_EXECUTABLE_PATH", &self.chromium);
        command
    }
}

fn installed(path: &str) -> PathBuf {
    let file = repository_root().join("benches/node_modules").join(path);
    assert!(file.exists(), "{} is missing: use benches/run.sh", file.display());
    file
}

fn executable(file: PathBuf) -> PathBuf {
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
    file
}

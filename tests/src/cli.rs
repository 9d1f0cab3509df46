//! Drives the built `arc` from outside.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use arc_core::Envelope;
use serde_json::Value;

use crate::{Calls, Folder};

/// What Cargo built beside the tests. They cannot depend on another package's binary, so
/// tests/run.sh builds it first.
pub fn built(name: &str) -> PathBuf {
    let target =
        std::env::var_os("CARGO_TARGET_DIR").map_or(crate::repository_root().join("target"), PathBuf::from);
    let path = target.join("debug").join(name);
    assert!(path.exists(), "{} is missing: use tests/run.sh", path.display());
    path
}

/// `arc` in one folder, with a state directory of its own. Dropping it stops its daemon.
#[derive(Debug)]
pub struct Cli {
    pub program: PathBuf,
    pub folder: PathBuf,
    pub home: PathBuf,
    /// Holds the state directory, and is the user's home folder.
    scratch: Folder,
}

impl Cli {
    pub fn new(folder: &Path) -> Self {
        Self::of(built("arc"), folder)
    }

    pub fn of(program: PathBuf, folder: &Path) -> Self {
        let scratch = Folder::empty();
        Self { program, folder: folder.to_owned(), home: scratch.join("state"), scratch }
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(&self.folder)
            .env("ARC_HOME", &self.home)
            .env("HOME", self.scratch.path())
            .env_remove("CLICOLOR_FORCE")
            .args(words);
        command
    }

    pub fn run(&self, words: &[&str], stdin: &[u8]) -> Output {
        let mut command = self.command(words);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that wants no input, or no more of it, may have closed the pipe.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        child.wait_with_output().unwrap()
    }

    /// What a command that must succeed prints.
    pub fn text(&self, words: &[&str]) -> String {
        let output = self.run(words, b"");
        assert!(output.status.success(), "arc {words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The envelope of a command run with `--json`, with which its exit status must agree.
    pub fn json(&self, words: &[&str], stdin: &[u8]) -> Envelope {
        let output = self.run(&[&["--json"], words].concat(), stdin);
        let envelope: Envelope =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{words:?}: {output:?}"));
        assert_eq!(envelope.is_ok(), output.status.success(), "{words:?}: {output:?}");
        envelope
    }

    /// The `data` of a command that must succeed.
    pub fn data(&self, words: &[&str]) -> Value {
        self.json(words, b"").into_result().unwrap_or_else(|error| panic!("arc {words:?}: {error}")).data
    }

    /// The daemon's process id, if it runs.
    pub fn daemon_pid(&self) -> Option<u32> {
        self.data(&["daemon", "status"])["pid"].as_u64().map(|pid| pid as u32)
    }
}

impl Calls for Cli {
    async fn envelope(&self, tool: &str, arguments: Value) -> Envelope {
        self.json(&["call", tool, "-"], arguments.to_string().as_bytes())
    }
}

impl Drop for Cli {
    fn drop(&mut self) {
        let _ = self.command(&["daemon", "stop"]).current_dir("/").output();
    }
}

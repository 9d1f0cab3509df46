use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A temporary folder, removed when it is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _dir: TempDir,
}

impl Folder {
    pub fn empty() -> Self {
        let dir = tempfile::Builder::new().prefix("arc-test-").tempdir().unwrap();
        Self { path: dir.path().canonicalize().unwrap(), _dir: dir }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::empty();
        files.iter().for_each(|(path, content)| folder.write(path, content));
        folder
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.join(path)
    }

    /// Writes a file, and the folders on the way to it.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The real `git` in this folder, with none of the user's configuration.
    pub fn git_command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.path).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for setting in ["user.name=Test", "user.email=test@example.invalid", "init.defaultBranch=main"] {
            git.args(["-c", setting]);
        }
        git.args(["-c", "core.quotePath=false", "-c", "gc.auto=0"]);
        git
    }

    /// Runs `git`, which must succeed, and returns what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.git_command().args(arguments).output().expect("git is installed");
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Commits everything, making the repository if need be, and returns the hash.
    pub fn commit(&self, message: &str) -> String {
        if !self.join(".git").exists() {
            self.git(&["init", "-q"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }
}

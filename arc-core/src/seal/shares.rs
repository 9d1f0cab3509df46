//! Which paths may be shared.

use std::path::{Component, Path, PathBuf};

use super::builder::Files;
use crate::error::{Error, Result};
use crate::text;

/// A seal has its own, or none.
const NEVER_INSIDE: [&str; 3] = ["/proc", "/sys", "/dev"];
const NEVER_WHOLE: [&str; 6] = ["/etc", "/run", "/tmp", "/var/tmp", "/dev/shm", "/home"];

/// A share, as it is found on the disk.
#[derive(Debug)]
pub(super) struct Share {
    /// As it was given.
    pub path: PathBuf,
    /// With links resolved.
    pub real: PathBuf,
}

impl Files {
    /// The path as it is to be saved, if it may be shared.
    pub(super) fn check_share(&self, given: &Path) -> Result<PathBuf> {
        let (folder, path) = (self.scope.folder(), tidy(&self.scope.folder().join(given)));
        let refusal = |problem: &str| {
            Error::argument(
                "share",
                format!("cannot have {}: {problem}", text::inline(&path.to_string_lossy(), 200)),
            )
        };
        let real = path.canonicalize().map_err(|error| {
            refusal(&error.kind().to_string()).with_hint("name a file or a folder that exists")
        })?;
        if !real.is_dir() && !real.is_file() {
            return Err(refusal("it is neither a file nor a folder").with_hint(
                "a sealed server reaches no Unix socket: have the service listen on a port, and reach that",
            ));
        }
        if let Some(problem) = self.forbids(&real).or_else(|| self.forbids(&path)) {
            return Err(refusal(problem).with_hint("share only the files or folders that the server needs"));
        }
        // A checkout can change where a link in the work folder leads, so such a link is not followed again.
        Ok(if passes_through(&path, folder) { real } else { path })
    }

    /// The shares that may still be shared, since a path can come to lead elsewhere.
    pub(super) fn shares(&self) -> Vec<Share> {
        let found = |path: &PathBuf| {
            self.check_share(path).ok().filter(|saved| saved == path)?;
            Some(Share { path: path.clone(), real: path.canonicalize().ok()? })
        };
        self.share.iter().filter_map(found).collect()
    }

    /// What is hidden, with links resolved.
    pub(super) fn real_hidden(&self) -> Vec<PathBuf> {
        self.hidden.iter().map(|path| real(path)).collect()
    }

    /// Why a path may not be shared, whether or not it exists.
    pub(super) fn forbids(&self, path: &Path) -> Option<&'static str> {
        let (folder, hidden) = (self.scope.folder(), self.real_hidden());
        let holds = |other: &Path| other.starts_with(path) || real(other).starts_with(path);
        let is_system = NEVER_INSIDE.iter().any(|own| path.starts_with(own)) && !path.starts_with("/dev/shm");
        let inside = path.strip_prefix(folder).ok();
        if holds(folder) {
            Some("it is or holds the work folder, whose denied files and history it would show")
        } else if std::env::home_dir().is_some_and(|home| holds(&home)) {
            Some("it is or holds the home folder")
        } else if hidden.iter().any(|hidden| holds(hidden) || (path.starts_with(hidden) && inside.is_none()))
        {
            Some("it would show Arc's state, or what else the seal hides")
        } else if is_system
            || NEVER_WHOLE.iter().any(|own| holds(own.as_ref()))
            || holds(&std::env::temp_dir())
        {
            Some("it is a folder of the whole system, which a seal keeps apart")
        } else if inside.is_some_and(|inside| inside.iter().any(|name| name.eq_ignore_ascii_case(".git"))) {
            Some("the repository holds denied files too")
        } else if inside.is_some_and(|inside| self.scope.denies(&inside.to_string_lossy(), path.is_dir())) {
            Some("it is denied")
        } else {
            None
        }
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn passes_through(path: &Path, folder: &Path) -> bool {
    path.ancestors().any(|ancestor| real(ancestor).starts_with(folder))
}

/// The path without `.` and `..`, worked out from its text alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
        tidy
    })
}

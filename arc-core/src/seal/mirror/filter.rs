//! Which entries of the work folder a sealed command gets.

use std::path::{Path, PathBuf};

use cap_std::fs::FileType;

use super::git::{GitRules, REPOSITORY};
use crate::policy::Scope;
use crate::seal::builder::Files;
use crate::seal::shares::Share;

pub(super) const NODE_MODULES: &str = "node_modules";
/// Marks a Python virtual environment.
const VENV_MARKER: &str = "pyvenv.cfg";

#[derive(Debug)]
pub(super) struct Filter {
    pub scope: Scope,
    /// Real paths, like the next.
    shared: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

/// What holds for the entries of one folder.
#[derive(Debug, Clone, Default)]
pub(super) struct Context {
    pub git: GitRules,
    pub admits: Admits,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Admits {
    #[default]
    Usual,
    /// The folder is hidden or ignored, and was entered for what is tracked or shared in it.
    OnlyNamed,
    /// The folder is shared.
    Everything,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// No setting but `deny` could let it in, or none at all.
    Refused,
    /// It is hidden or ignored, and sharing it would let it in.
    Withheld,
    /// It is a folder that is mounted, and not copied.
    Layer,
    /// For a folder, with what it admits.
    Copied(Admits),
}

impl Filter {
    pub(super) fn new(files: &Files, shares: &[Share]) -> Self {
        let shared = shares.iter().map(|share| share.real.clone()).collect();
        Self { scope: files.scope.clone(), shared, hidden: files.real_hidden() }
    }

    /// For an entry, by its path from the work folder, of a folder that was itself copied.
    pub(super) fn judge(&self, context: &Context, inside: &Path, kind: FileType) -> Verdict {
        let (path, name, is_folder) =
            (self.scope.folder().join(inside), inside.file_name().unwrap_or_default(), kind.is_dir());
        if name.eq_ignore_ascii_case(REPOSITORY)
            || !(is_folder || kind.is_file() || kind.is_symlink())
            || self.scope.denies_entry(&inside.to_string_lossy(), is_folder)
            || self.hidden.iter().any(|hidden| *hidden == path || hidden == self.scope.folder())
        {
            return Verdict::Refused;
        }
        let is_tracked = || context.git.tracks(&path, is_folder);
        // A folder of sources may have the marker too, and then its secrets must not pass as dependencies.
        if is_folder && (name == NODE_MODULES || (path.join(VENV_MARKER).is_file() && !is_tracked())) {
            return Verdict::Layer;
        }
        let is_excluded = match context.admits {
            Admits::Usual => {
                name.as_encoded_bytes().starts_with(b".") || context.git.ignores(&path, is_folder)
            }
            Admits::OnlyNamed => true,
            Admits::Everything => false,
        };
        if self.shared.contains(&path) {
            if is_folder && is_excluded && !is_tracked() {
                Verdict::Layer
            } else {
                Verdict::Copied(Admits::Everything)
            }
        } else if !is_excluded {
            Verdict::Copied(context.admits)
        } else if is_tracked() || self.leads_to_share(&path, kind) {
            Verdict::Copied(Admits::OnlyNamed)
        } else {
            Verdict::Withheld
        }
    }

    /// Whether it is a folder on the way to a share, or a link into one.
    fn leads_to_share(&self, path: &Path, kind: FileType) -> bool {
        let target = kind.is_symlink().then(|| path.canonicalize().ok()).flatten();
        self.shared
            .iter()
            .any(|share| share.starts_with(path) || target.as_ref().is_some_and(|to| to.starts_with(share)))
    }
}

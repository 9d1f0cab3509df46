//! What Git ignores and what it tracks in one folder, read from its files. No `git` is run.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::ambient_authority;
use cap_std::fs::{File, OpenOptions};
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::index;
use crate::platform::descriptors::path_of;
use crate::policy::escape_braces;

pub(super) const REPOSITORY: &str = ".git";
pub(super) const IGNORE_FILE: &str = ".gitignore";
/// The files whose change can change a verdict, in the folders that [`GitRules`] asks to have watched.
pub(super) const RULE_FILES: [&str; 5] = [IGNORE_FILE, "index", "exclude", "ignore", "config"];

#[derive(Debug, Clone, Default)]
pub(super) struct GitRules {
    /// Each with the folder that it starts at. The last one that matches decides.
    ignores: Vec<Arc<(PathBuf, Gitignore)>>,
    /// The top of the nearest repository, and its tracked paths in order.
    tracked: Option<Arc<(PathBuf, Vec<Vec<u8>>)>>,
    /// Differs when the text of any ignore file does.
    pub fingerprint: u64,
}

impl GitRules {
    /// The rules that come from outside the work folder. `watch` gets each folder in which they may change.
    pub(super) fn above(folder: &Path, watch: &mut Vec<PathBuf>) -> Self {
        let top = folder.ancestors().find(|above| above.join(REPOSITORY).exists());
        let mut rules = Self::default();
        if let Some(global) = gitconfig_excludes_path() {
            rules.add_file(top.unwrap_or(folder), &global);
            watch.extend(global.parent().map(Path::to_owned));
        }
        let outer: Vec<_> = folder
            .ancestors()
            .skip(1)
            .filter(|above| top.is_some_and(|top| above.starts_with(top)))
            .collect();
        for above in outer.into_iter().rev() {
            rules = rules.entering(above, watch);
            watch.push(above.to_owned());
        }
        // Rules that ignore the work folder itself do not apply: the operator chose it on purpose.
        rules.ignores.retain(|level| {
            let way_down = folder.strip_prefix(&level.0).unwrap_or(Path::new(""));
            !way_down.ancestors().any(|step| step != Path::new("") && level.1.matched(step, true).is_ignore())
        });
        rules
    }

    /// These rules with those of a folder's own .gitignore, and of its repository if it is the top of one.
    pub(super) fn entering(&self, folder: &Path, watch: &mut Vec<PathBuf>) -> Self {
        let mut rules = self.clone();
        if let Some(own) = git_folder(folder) {
            let common = named_in(&own.join("commondir"), b"", &own).unwrap_or_else(|| own.clone());
            let config =
                String::from_utf8_lossy(&read(&common.join("config")).unwrap_or_default()).into_owned();
            if let Some(file) = setting(&config, "excludesfile") {
                let at_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
                rules.add_file(folder, &at_home.unwrap_or_else(|| folder.join(file)));
            }
            rules.add_file(folder, &common.join("info/exclude"));
            let hash_bytes = if setting(&config, "objectformat") == Some("sha256") { 32 } else { 20 };
            let paths = read(&own.join("index")).ok().and_then(|index| index::paths(&index, hash_bytes));
            rules.tracked = Some(Arc::new((folder.to_owned(), paths.unwrap_or_default())));
            watch.extend([common.join("info"), own]);
        }
        rules.add_file(folder, &folder.join(IGNORE_FILE));
        rules
    }

    /// Whether a rule matches this absolute path itself, tracked or not.
    pub(super) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let verdict = |level: &Arc<(PathBuf, Gitignore)>| {
            let found = level.1.matched(path.strip_prefix(&level.0).ok()?, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        };
        self.ignores.iter().rev().find_map(verdict).unwrap_or(false)
    }

    /// Whether the file at this absolute path is tracked, or anything in the folder.
    pub(super) fn tracks(&self, path: &Path, is_folder: bool) -> bool {
        let Some((top, paths)) = self.tracked.as_deref() else { return false };
        let Ok(path) = path.strip_prefix(top).map(|path| path.as_os_str().as_encoded_bytes()) else {
            return false;
        };
        let first_from = |start: &[u8]| paths.get(paths.partition_point(|tracked| &tracked[..] < start));
        let inside = [path, b"/"].concat();
        first_from(path).is_some_and(|tracked| tracked == path)
            || (is_folder && first_from(&inside).is_some_and(|tracked| tracked.starts_with(&inside)))
    }

    fn add_file(&mut self, start: &Path, file: &Path) {
        use io::ErrorKind::{InvalidInput, NotADirectory, NotFound};
        let text = match read(file) {
            Ok(text) => text,
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidInput) => return,
            // Git does not read it either, if the way to it is closed.
            Err(_) if file.symlink_metadata().is_err() => return,
            // Nobody can tell what it would keep out.
            Err(_) => b"*".to_vec(),
        };
        let (mut builder, mut hasher) = (GitignoreBuilder::new("."), DefaultHasher::new());
        for line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
            // Git, too, passes over a line that it cannot read.
            _ = builder.add_line(None, &escape_braces(line));
        }
        (self.fingerprint, text).hash(&mut hasher);
        self.fingerprint = hasher.finish();
        let everything = || GitignoreBuilder::new(".").add_line(None, "*").and_then(|all| all.build());
        self.ignores
            .extend(builder.build().or_else(|_| everything()).map(|globs| Arc::new((start.into(), globs))));
    }
}

/// A linked worktree and a submodule have a file that names it.
fn git_folder(top: &Path) -> Option<PathBuf> {
    let marker = top.join(REPOSITORY);
    if marker.is_dir() { Some(marker) } else { named_in(&marker, b"gitdir: ", top) }
}

fn named_in(file: &Path, prefix: &[u8], base: &Path) -> Option<PathBuf> {
    Some(base.join(path_of(read(file).ok()?.strip_prefix(prefix)?.trim_ascii_end())))
}

fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let mut settings = config.lines().filter_map(|line| line.split_once('='));
    settings
        .rfind(|(name, _)| name.trim().eq_ignore_ascii_case(key))
        .map(|(_, value)| value.trim().trim_matches('"'))
}

/// Fails with `InvalidInput` on all but a regular file, without waiting for a FIFO's writer.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file =
        File::open_ambient_with(path, OpenOptions::new().read(true).nonblock(true), ambient_authority())?;
    let mut bytes = Vec::new();
    if file.metadata()?.is_file() {
        file.read_to_end(&mut bytes).map(|_| bytes)
    } else {
        Err(io::ErrorKind::InvalidInput.into())
    }
}

//! Git's rule on other users' repositories: one is read only if `safe.directory` names it.

use std::path::{Path, PathBuf};

use super::error::{Error, Result};
use crate::platform::ownership::is_foreign;

pub(super) fn check_owner<'a>(top: &Path, mut parts: impl Iterator<Item = &'a Path>) -> Result<()> {
    if parts.any(is_foreign) && !is_declared_safe(top) {
        Err(Error::OtherOwner(top.to_owned()))
    } else {
        Ok(())
    }
}

fn is_declared_safe(top: &Path) -> bool {
    use gix::config::{File, Source};

    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let home = variable("HOME");
    let at_home = |path: &str| home.as_ref().map(|home| home.join(path));
    let system = variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into()));
    let xdg = variable("XDG_CONFIG_HOME").or_else(|| at_home(".config")).map(|dir| dir.join("git/config"));
    // gix can find these files too, but it may run `git` to do so.
    let files = match variable("GIT_CONFIG_GLOBAL") {
        Some(global) => [system, Some(global), None],
        None => [system, xdg, at_home(".gitconfig")],
    };
    let files = files.into_iter().filter_map(|path| File::from_path_no_includes(path?, Source::User).ok());
    let entries = files.flat_map(|file| file.strings("safe.directory").unwrap_or_default());
    entries.fold(false, |safe, entry| {
        let entry = entry.to_string();
        let real = |path: &str| {
            path.strip_prefix("~/").map_or_else(|| Some(path.into()), at_home)?.canonicalize().ok()
        };
        match (entry.as_str(), entry.strip_suffix("/*")) {
            ("", _) => false,
            ("*", _) => true,
            (_, Some(parent)) => safe || real(parent).is_some_and(|parent| top.starts_with(parent)),
            (path, None) => safe || real(path).is_some_and(|path| path == top),
        }
    })
}

//! Where version managers keep their programs, which variables those need, and which of their files are secret.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The variable that names a toolchain's folder, its usual place under the home folder, and the parts to share.
/// `""` is all of it.
const TOOLCHAINS: [(&str, &str, &[&str]); 16] = [
    ("NVM_DIR", ".nvm", &[""]),
    ("FNM_DIR", ".local/share/fnm", &[""]),
    ("VOLTA_HOME", ".volta", &["bin", "tools"]),
    ("BUN_INSTALL", ".bun", &["bin"]),
    ("DENO_INSTALL", ".deno", &["bin"]),
    ("PYENV_ROOT", ".pyenv", &[""]),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", &[""]),
    ("RUSTUP_HOME", ".rustup", &[""]),
    ("CARGO_HOME", ".cargo", &["bin", "registry"]),
    ("RBENV_ROOT", ".rbenv", &[""]),
    ("ASDF_DATA_DIR", ".asdf", &[""]),
    ("MISE_DATA_DIR", ".local/share/mise", &["installs"]),
    ("SDKMAN_DIR", ".sdkman", &["candidates"]),
    // It may have been made in a folder of sources.
    ("VIRTUAL_ENV", "", &["bin", "lib", "lib64", "pyvenv.cfg"]),
    ("GOROOT", "", &[""]),
    ("JAVA_HOME", "", &[""]),
];

/// Beside those above.
const VARIABLES: [&str; 16] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TERM",
    "NVM_BIN",
    "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN",
    "RBENV_VERSION",
    "ASDF_DIR",
    "CONDA_PREFIX",
];

/// Left out of every shared folder. `*` stands for the rest of one name.
pub(super) const CREDENTIALS: [&str; 16] = [
    ".env*",
    ".git",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pypirc",
    "credentials",
    "credentials.toml",
    "pip.conf",
    "etc/npmrc",
    "versions/*/pip.conf",
    "versions/*/envs/*/pip.conf",
    "versions/node/*/.npmrc",
    "versions/node/*/etc/npmrc",
    "node-versions/*/installation/etc/npmrc",
    "installs/*/*/etc/npmrc",
];

/// The folders of the toolchains that a user with these variables has, such as nvm, pyenv and rustup. It reads the disk.
///
/// A seal leaves out their credentials, such as an `npmrc` or a `credentials.toml`.
pub fn toolchains(
    variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
) -> Vec<PathBuf> {
    let variables: HashMap<OsString, OsString> =
        variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    let folder =
        |name: &str| variables.get(OsStr::new(name)).map(PathBuf::from).filter(|path| path.is_absolute());
    let on_path: Vec<_> =
        variables.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths).collect();
    let home = folder("HOME");

    let mut found = Vec::new();
    for (variable, usual, parts) in TOOLCHAINS {
        let by_path =
            on_path.iter().flat_map(|entry| entry.ancestors()).find(|folder| folder.ends_with(usual));
        let unnamed = by_path.map(Path::to_owned).or_else(|| Some(home.as_ref()?.join(usual)));
        let Some(root) = folder(variable).or(unnamed.filter(|_| !usual.is_empty())) else { continue };
        let paths = parts.iter().map(|part| super::tidy(&root.join(part)));
        found.extend(paths.filter(|path| {
            path.is_absolute() && path.exists() && !home.as_ref().is_some_and(|home| home.starts_with(path))
        }));
    }
    found
}

/// Whether a sealed command inherits this variable.
pub(super) fn is_needed(name: &OsStr) -> bool {
    VARIABLES.into_iter().chain(TOOLCHAINS.map(|(variable, ..)| variable)).any(|needed| name == needed)
}

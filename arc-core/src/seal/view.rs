//! Which files a command sees, as a list of mounts.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::builder::Files;
use super::protocol::{Mount, MountKind};
use super::shares::Share;
use super::toolchains::CREDENTIALS;
use crate::platform::namespaces;

/// Under each of the next. Their other folders, such as `etc` and `src`, hold people's own things.
const SYSTEM: [&str; 8] = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include"];
const SYSTEM_ROOTS: [&str; 3] = ["/", "/usr", "/usr/local"];
/// A `*` at the end of a name stands for the rest of it.
const ETC: [&str; 26] = [
    "alternatives",
    "ca-certificates",
    "fonts",
    "group",
    "hosts",
    "java*",
    "ld.so.cache",
    "ld.so.conf",
    "ld.so.conf.d",
    "locale.alias",
    "localtime",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "perl",
    "php",
    "pki/ca-trust",
    "pki/tls/certs",
    "pki/tls/openssl.cnf",
    "protocols",
    "python3*",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
    "timezone",
];
const SCRATCH: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// Left out of the top of node_modules and of a virtual environment.
const NO_DEPENDENCIES: [&str; 3] = [".git", ".env*", "pip.conf"];
/// Vite renames these, which an overlay refuses for a folder that comes from below. The first is copied instead.
pub(super) const CACHES: [&str; 2] = [".vite", ".vite-temp"];

pub(super) struct View {
    mounts: Vec<Mount>,
    mount_points: Vec<PathBuf>,
    /// Real paths, left out of whatever holds them.
    hidden: Vec<PathBuf>,
}

impl View {
    /// The system's programs and libraries, and places to write.
    pub(super) fn of_system(hidden: Vec<PathBuf>) -> io::Result<Self> {
        let mut view = Self { mounts: Vec::new(), mount_points: namespaces::mount_points()?, hidden };
        SCRATCH.into_iter().for_each(|path| view.add_scratch(path.as_ref()));
        for path in system_paths() {
            let Ok(real) = path.canonicalize() else { continue };
            match fs::read_link(&path) {
                // Such as /bin, and /etc/localtime, from whose target programs take the zone's name.
                Ok(_) if real.starts_with("/usr") && is_system(&real) => {
                    view.push(MountKind::Link, &path, &real)
                }
                _ => view.add_real(MountKind::Folder, &path, &real, Vec::new())?,
            }
        }
        Ok(view)
    }

    pub(super) fn add_scratch(&mut self, path: &Path) {
        self.push(MountKind::Scratch, path, path);
    }

    /// The shares that lie outside the work folder, at their real paths and at those that were given.
    pub(super) fn add_shares(&mut self, shares: &[Share], folder: &Path) -> io::Result<()> {
        let mut outer: Vec<_> = shares.iter().filter(|share| !share.real.starts_with(folder)).collect();
        outer.sort_by_key(|share| &share.real);
        let real_places = outer.iter().map(|share| (&share.real, &share.real));
        for (at, real) in real_places.chain(outer.iter().map(|share| (&share.path, &share.real))) {
            let shows_it = |mount: &Mount| mount.kind != MountKind::Scratch && at.starts_with(&mount.at);
            if !self.mounts.iter().any(shows_it) {
                self.add_real(MountKind::Folder, at, real, Vec::new())?;
            }
        }
        Ok(())
    }

    /// The copy of the work folder, and the folders in it that are too large to copy.
    pub(super) fn add_work_folder(
        &mut self,
        files: &Files,
        shares: &[Share],
        layers: &[PathBuf],
    ) -> io::Result<()> {
        let folder = files.scope.folder();
        self.push(MountKind::Copy, folder, folder);
        for layer in layers.iter().map(|layer| folder.join(layer)) {
            let mut hidden = unless_shared(matching(&layer, &NO_DEPENDENCIES), shares);
            hidden.extend(matching(&layer, &CACHES));
            hidden.extend(denied_in(files, &layer));
            self.add_real(MountKind::Layer, &layer, &layer, hidden)?;
        }
        Ok(())
    }

    /// Outermost first, so that each lies on what holds it.
    pub(super) fn into_mounts(mut self) -> Vec<Mount> {
        self.mounts.sort_by_key(|mount| (mount.kind == MountKind::Link, mount.at.components().count()));
        self.mounts
    }

    fn push(&mut self, kind: MountKind, at: &Path, from: &Path) {
        self.mounts.push(Mount { kind, at: at.into(), from: from.into(), hidden: Vec::new() });
    }

    /// Shows what is at the real path `from`, less the real paths in `hidden`. `kind` is that of a folder.
    fn add_real(
        &mut self,
        kind: MountKind,
        at: &Path,
        from: &Path,
        mut hidden: Vec<PathBuf>,
    ) -> io::Result<()> {
        hidden.extend(self.hidden.iter().filter(|path| path.starts_with(from) && path.exists()).cloned());
        let Ok(found) = fs::symlink_metadata(from) else { return Ok(()) };
        if hidden.iter().any(|path| path == from) {
            return Ok(());
        }
        if found.is_symlink() {
            self.push(MountKind::Link, at, &fs::read_link(from)?);
        } else if found.is_file() {
            self.push(MountKind::File, at, from);
        } else if found.is_dir()
            && self.mount_points.iter().any(|point| point != from && point.starts_with(from))
        {
            // An overlay cannot be laid on a folder with a mount inside, so each entry is shown by itself.
            for entry in fs::read_dir(from)? {
                let name = entry?.file_name();
                self.add_real(kind, &at.join(&name), &from.join(&name), hidden.clone())?;
            }
        } else if found.is_dir() {
            hidden.sort();
            hidden.dedup_by(|inner, outer| inner.starts_with(outer));
            let hidden =
                hidden.iter().filter_map(|path| path.strip_prefix(from).ok()).map(Path::to_owned).collect();
            self.mounts.push(Mount { kind, at: at.into(), from: from.into(), hidden });
        }
        Ok(())
    }
}

/// To be hidden in every mount, since a share may lie in a system folder, in another share or in a layer.
pub(super) fn credentials(shares: &[Share]) -> Vec<PathBuf> {
    unless_shared(shares.iter().flat_map(|share| matching(&share.real, &CREDENTIALS)).collect(), shares)
}

/// A secret is shared only if it is named itself.
fn unless_shared(mut secrets: Vec<PathBuf>, shares: &[Share]) -> Vec<PathBuf> {
    secrets.retain(|path| shares.iter().all(|share| share.real != *path));
    secrets
}

/// Whether every seal has this path.
pub(super) fn is_system(path: &Path) -> bool {
    let in_etc =
        |name: &&str| path.to_string_lossy().starts_with(&format!("/etc/{}", name.trim_end_matches('*')));
    system_folders().any(|folder| path.starts_with(folder)) || ETC.iter().any(in_etc)
}

fn system_folders() -> impl Iterator<Item = PathBuf> {
    SYSTEM_ROOTS.into_iter().flat_map(|root| SYSTEM.map(|name| Path::new(root).join(name)))
}

fn system_paths() -> Vec<PathBuf> {
    let (plain, patterns): (Vec<_>, Vec<_>) = ETC.into_iter().partition(|name| !name.contains('*'));
    let etc = Path::new("/etc");
    system_folders()
        .chain(plain.into_iter().map(|name| etc.join(name)))
        .chain(matching(etc, &patterns))
        .collect()
}

/// The paths under `root` that match a pattern and exist, through no link.
fn matching(root: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let step = |paths: Vec<PathBuf>, name: &str| {
        let folders = paths.iter().filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_dir()));
        let Some(start) = name.strip_suffix('*') else {
            return folders
                .map(|folder| folder.join(name))
                .filter(|path| path.symlink_metadata().is_ok())
                .collect();
        };
        let entries = folders.flat_map(fs::read_dir).flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path())
            .collect()
    };
    patterns.iter().flat_map(|pattern| pattern.split('/').fold(vec![root.to_owned()], step)).collect()
}

/// What `deny` matches in a layer now. A folder that cannot be listed counts as denied.
fn denied_in(files: &Files, layer: &Path) -> Vec<PathBuf> {
    let (scope, mut denied) = (&files.scope, Vec::new());
    let mut unvisited = Vec::from_iter(scope.has_denials().then(|| layer.to_owned()));
    while let Some(folder) = unvisited.pop() {
        let Ok(entries) = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) else {
            denied.extend(folder.exists().then_some(folder));
            continue;
        };
        let inside = folder.strip_prefix(scope.folder()).unwrap_or(&folder).to_string_lossy();
        for entry in entries {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if scope.denies_entry(&format!("{inside}/{}", entry.file_name().to_string_lossy()), is_folder) {
                denied.push(entry.path());
            } else if is_folder {
                unvisited.push(entry.path());
            }
        }
    }
    denied
}

//! Builds a command's file system from an empty root.
//!
//! A real folder is never bound, but laid under an overlay. That hides names without a trace, and no socket
//! or FIFO can be reached through it, as it could through a read-only bind.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::during;
use super::protocol::{COPY, MAX_BYTES, MAX_FILES, MAX_PROCESSES, Mount, MountKind, Plan};
use super::sys::{self, BIND, NO_DEVICES, NO_PROGRAMS, NO_SETUID};

/// While the new root is built, the machine's files are under `OLD`.
const OLD: &str = "/old";
const NEW: &str = "/new";
/// The one file system that a command can write to, so that its size bounds all writes.
const STORE: &str = "/store";

const DEVICES: [&str; 5] = ["null", "zero", "full", "random", "urandom"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];
/// These tell of processes, keys and memory outside, some of them only to root. Secrets are passed in `cmdline`.
const EMPTIED_IN_PROC: [&str; 10] = [
    "cmdline",
    "keys",
    "key-users",
    "kpagecgroup",
    "kpagecount",
    "kpageflags",
    "sched_debug",
    "slabinfo",
    "timer_list",
    "vmallocinfo",
];

/// Moves to a root in which to build, and returns the store.
pub(super) fn make_store() -> io::Result<File> {
    let make = || {
        sys::mount("", Path::new(""), Path::new("/"), sys::ALL_PRIVATE, "")?;
        // Any folder would do, since the mount leaves it again with the pivot.
        tmpfs("/proc", "mode=755")?;
        fs::create_dir(below("/proc", OLD))?;
        sys::pivot_root("/proc", &format!("/proc{OLD}"))?;
        std::env::set_current_dir("/")?;
        tmpfs(NEW, "mode=755")?;
        tmpfs(STORE, &format!("mode=700,size={MAX_BYTES},nr_inodes={MAX_FILES}"))?;
        fs::create_dir(below(STORE, COPY))?;
        File::open(STORE)
    };
    make().map_err(during("mounting in a user namespace"))
}

/// Mounts what the plan lists, and leaves the machine's files behind.
pub(super) fn build(plan: &Plan) -> io::Result<()> {
    devices().map_err(during("mounting /dev"))?;
    processes(plan.has_own_pid_max).map_err(during("mounting /proc"))?;
    let folder = plan.mounts.iter().find(|mount| mount.kind == MountKind::Copy).map(|copy| &*copy.at);
    for (number, mount) in plan.mounts.iter().enumerate() {
        place(mount, &number.to_string(), folder)
            .map_err(during(format!("mounting {}", mount.at.display())))?;
    }
    let enter = || {
        sys::make_read_only(Path::new(NEW))?;
        std::env::set_current_dir(NEW)?;
        sys::pivot_root(".", ".")?;
        sys::detach(".")?;
        std::env::set_current_dir("/")
    };
    enter().map_err(during("entering the new root"))
}

fn place(mount: &Mount, name: &str, work_folder: Option<&Path>) -> io::Result<()> {
    let (at, own) = (below(NEW, &mount.at), below(STORE, name));
    let is_folder = !matches!(mount.kind, MountKind::File | MountKind::Link);
    fs::create_dir_all(if is_folder { &at } else { at.parent().unwrap_or(&at) })?;
    match mount.kind {
        MountKind::Scratch => fs::create_dir(&own).and_then(|()| bind(&own, &at)),
        MountKind::Copy => bind(&below(STORE, COPY), &at),
        MountKind::Link => symlink(&mount.from, &at),
        MountKind::File => {
            let real = Real::open(&mount.from)?;
            if !real.0.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            bind_file(&real.path(), &at)
        }
        MountKind::Folder => overlay(mount, name, ""),
        MountKind::Layer => {
            let inside = work_folder.and_then(|folder| mount.at.strip_prefix(folder).ok());
            let upper = below(STORE, COPY).join(inside.ok_or(io::ErrorKind::InvalidInput)?);
            let upper = Real(sys::open_through_no_link(&upper)?.into());
            fs::create_dir(&own)?;
            overlay(mount, name, &format!(",upperdir={},workdir={}", upper.path().display(), own.display()))
        }
    }
}

fn overlay(mount: &Mount, name: &str, writing: &str) -> io::Result<()> {
    let (real, mask) = (Real::open(&mount.from)?, below("/masks", name));
    fs::create_dir_all(&mask)?;
    for hidden in mount.hidden.iter().map(|hidden| mask.join(hidden)) {
        fs::create_dir_all(hidden.parent().unwrap_or(&mask))?;
        sys::whiteout(&hidden)?;
    }
    let options = format!("userxattr,lowerdir={}:{}{writing}", mask.display(), real.path().display());
    sys::mount("overlay", Path::new("overlay"), &below(NEW, &mount.at), NO_SETUID | NO_DEVICES, &options)
}

fn devices() -> io::Result<()> {
    let (folder, terminals) = (below(NEW, "dev"), below(NEW, "dev/pts"));
    fs::create_dir_all(&terminals)?;
    for device in DEVICES {
        bind_file(&below(OLD, "dev").join(device), &folder.join(device))?;
    }
    for (name, target) in DEVICE_LINKS {
        symlink(target, folder.join(name))?;
    }
    sys::mount("devpts", Path::new("devpts"), &terminals, NO_SETUID | NO_PROGRAMS, "ptmxmode=666,max=64")
}

fn processes(has_own_pid_max: bool) -> io::Result<()> {
    let folder = below(NEW, "proc");
    fs::create_dir(&folder)?;
    sys::mount("proc", Path::new("proc"), &folder, NO_SETUID | NO_DEVICES | NO_PROGRAMS, "")?;
    // In a user namespace of its own a command could mount what has no bound. This limit is the seal's alone.
    fs::write(folder.join("sys/user/max_user_namespaces"), "0")?;
    if has_own_pid_max {
        fs::write(folder.join("sys/kernel/pid_max"), MAX_PROCESSES.to_string())?;
    }
    for file in EMPTIED_IN_PROC.map(|name| folder.join(name)).iter().filter(|file| file.exists()) {
        bind(&below(NEW, "dev/null"), file)?;
    }
    // Root needs no capability to change the kernel's settings.
    sys::make_read_only(&folder)
}

/// A file or folder that is held open, so that what is mounted is what was checked.
struct Real(File);

impl Real {
    fn open(path: &Path) -> io::Result<Self> {
        sys::open_through_no_link(&below(OLD, path)).map(|handle| Self(handle.into()))
    }

    /// It also has none of the commas and colons that an overlay's options cannot hold.
    fn path(&self) -> PathBuf {
        format!("{NEW}/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

fn tmpfs(at: &str, options: &str) -> io::Result<()> {
    fs::create_dir_all(at)?;
    sys::mount("tmpfs", Path::new("tmpfs"), Path::new(at), NO_SETUID | NO_DEVICES, options)
}

fn bind(from: &Path, at: &Path) -> io::Result<()> {
    sys::mount("", from, at, BIND, "")
}

/// A device can still be written to. Its owner and its mode cannot be changed.
fn bind_file(from: &Path, at: &Path) -> io::Result<()> {
    File::create_new(at)?;
    bind(from, at)?;
    sys::make_read_only(at)
}

fn below(root: &str, path: impl AsRef<Path>) -> PathBuf {
    Path::new(root).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

//! What the host itself asks of the kernel for a seal.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, slice};

use cap_std::fs::Dir;
use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags,
};
use rustix::process::{getegid, geteuid};

use super::children;
use crate::platform::processes::Channel;

/// What to do if the kernel refuses a seal.
pub(crate) const HOW_TO_ALLOW: &str = "allow user namespaces: sysctl user.max_user_namespaces must be above 0, and \
    kernel.unprivileged_userns_clone 1 if it exists; Ubuntu needs an AppArmor profile with `userns,` for this program; \
    Docker needs --security-opt for seccomp=unconfined, apparmor=unconfined and systempaths=unconfined";

/// Why this system cannot seal, and what to do, as far as that shows without trying.
pub(crate) fn obstacle() -> Option<(&'static str, &'static str)> {
    if !cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) {
        Some(("a seal knows the system calls of x86-64 and 64-bit ARM only", "run Arc on one of those"))
    } else {
        // The first with overlays for ordinary users, and with a count of processes for each user namespace.
        (kernel() < (5, 14)).then_some(("it needs Linux 5.14 or newer", "upgrade the kernel"))
    }
}

/// Whether each pid namespace has its own `pid_max`.
pub(crate) fn has_own_pid_max() -> bool {
    kernel() >= (6, 14)
}

/// Whether `RLIMIT_NPROC` binds this user.
pub(crate) fn counts_processes() -> bool {
    !geteuid().is_root()
}

fn kernel() -> (u32, u32) {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut numbers = release.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// Gives this user its own ids in a child's new user namespace. Returns that and its network namespace.
pub(crate) fn adopt(child: u32) -> io::Result<[OwnedFd; 2]> {
    let file = |name: &str| format!("/proc/{child}/{name}");
    fs::write(file("setgroups"), "deny")?;
    for (map, own) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
        // Root maps every id, or the launcher could not pass through other users' folders as the host does.
        let same = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [first, _, count] => format!("{first} {first} {count}\n"),
            _ => String::new(),
        };
        let all: String = fs::read_to_string(format!("/proc/self/{map}"))?.lines().map(same).collect();
        if !geteuid().is_root() || fs::write(file(map), all).is_err() {
            fs::write(file(map), format!("{own} {own} 1"))?;
        }
    }
    Ok([fs::File::open(file("ns/user"))?.into(), fs::File::open(file("ns/net"))?.into()])
}

/// The command that a launcher's init has started, by its pid out here.
pub(crate) fn command_of(launcher: u32) -> Option<u32> {
    children::first(children::first(launcher)?)
}

pub(crate) fn mount_points() -> io::Result<Vec<PathBuf>> {
    let unescaped = |field: &[u8]| {
        let mut parts = field.split(|byte| *byte == b'\\');
        let mut path = parts.next().unwrap_or_default().to_vec();
        for (octal, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
            path.push(octal.iter().fold(0, |byte, digit| (byte << 3) | (digit & 7)));
            path.extend(rest);
        }
        PathBuf::from(OsString::from_vec(path))
    };
    let table = fs::read("/proc/self/mountinfo")?;
    let fields =
        table.split(|byte| *byte == b'\n').filter_map(|line| line.split(|byte| *byte == b' ').nth(4));
    Ok(fields.map(unescaped).collect())
}

pub(crate) fn send_descriptor(channel: &Channel, descriptor: BorrowedFd<'_>) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    rights.push(SendAncillaryMessage::ScmRights(slice::from_ref(&descriptor)));
    retry_on_intr(|| rustix::net::sendmsg(channel, &[IoSlice::new(&[0])], &mut rights, SendFlags::NOSIGNAL))?;
    Ok(())
}

/// One byte, and the descriptor that came with it.
pub(crate) fn receive(channel: &Channel) -> io::Result<(u8, Option<OwnedFd>)> {
    let (mut byte, mut space) = ([0], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        rustix::net::recvmsg(channel, &mut [IoSliceMut::new(&mut byte)], &mut rights, RecvFlags::CMSG_CLOEXEC)
    })?;
    if received.bytes == 0 {
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the launcher ended"));
    }
    let descriptor = rights.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok((byte[0], descriptor))
}

/// The folder at a relative path with no link in it. The empty path is `from` itself.
pub(crate) fn open_beneath(from: &Dir, path: &Path) -> io::Result<Dir> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let resolve = ResolveFlags::NO_SYMLINKS | ResolveFlags::BENEATH;
    Ok(rustix::fs::openat2(from, Path::new(".").join(path), flags, Mode::empty(), resolve)?.into())
}

/// What a process with this root would find at a path.
pub(crate) fn metadata_in(root: &OwnedFd, path: &Path) -> io::Result<fs::Metadata> {
    let resolve = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
    let handle = rustix::fs::openat2(root, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), resolve)?;
    fs::File::from(handle).metadata()
}

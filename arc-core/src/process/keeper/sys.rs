//! The system calls that `std` lacks. The keeper can have no dependency, so they are declared here.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_short};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

const LINUX: bool = cfg!(target_os = "linux");
const _: () = assert!(
    !cfg!(any(target_arch = "mips", target_arch = "mips64", target_arch = "sparc64")),
    "this architecture numbers its signals differently"
);

pub(super) const EINVAL: c_int = 22;
pub(super) const SIGKILL: c_int = 9;
pub(super) const SIGTERM: c_int = 15;
pub(super) const SIGCONT: c_int = if LINUX { 18 } else { 19 };
const SIGHUP: c_int = 1;
const SIGINT: c_int = 2;
const SIGQUIT: c_int = 3;
const SIGPIPE: c_int = 13;
const SIGCHLD: c_int = if LINUX { 17 } else { 20 };
const SIG_SETMASK: c_int = if LINUX { 2 } else { 3 };
const WNOHANG: c_int = 1;
const POLLIN: c_short = 1;

/// As large and as aligned as any platform's `sigset_t` and `siginfo_t`.
type Opaque = [u64; 16];

#[repr(C)]
struct PollFd {
    fd: c_int,
    events: c_short,
    revents: c_short,
}

mod c {
    use std::ffi::c_int;

    use super::{Opaque, PollFd};

    #[cfg(target_os = "linux")]
    pub(super) type Count = std::ffi::c_ulong;
    #[cfg(not(target_os = "linux"))]
    pub(super) type Count = std::ffi::c_uint;

    #[cfg(target_os = "linux")]
    pub(super) type Mode = u32;
    #[cfg(not(target_os = "linux"))]
    pub(super) type Mode = u16;

    unsafe extern "C" {
        pub(super) safe fn setsid() -> c_int;
        pub(super) safe fn umask(mask: Mode) -> Mode;
        pub(super) safe fn setpriority(kind: c_int, id: u32, nice: c_int) -> c_int;
        pub(super) safe fn kill(pid: c_int, signal: c_int) -> c_int;
        pub(super) fn close(fd: c_int) -> c_int;
        pub(super) fn write(fd: c_int, bytes: *const u8, count: usize) -> isize;
        pub(super) fn poll(fds: *mut PollFd, count: Count, timeout: c_int) -> c_int;
        pub(super) fn signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
        pub(super) fn sigprocmask(how: c_int, set: *const Opaque, old: *mut Opaque) -> c_int;
        pub(super) fn waitpid(pid: c_int, status: *mut c_int, options: c_int) -> c_int;
    }

    #[cfg(target_os = "linux")]
    unsafe extern "C" {
        pub(super) safe fn getpgid(pid: c_int) -> c_int;
        pub(super) fn prctl(option: c_int, ...) -> c_int;
        pub(super) fn waitid(kind: c_int, id: c_int, info: *mut Opaque, options: c_int) -> c_int;
    }
}

/// Sheds what was inherited from the host: its session and terminal, its descriptors, and the
/// signals that it blocked or ignored. Must come before anything is opened.
pub(super) fn leave_the_host_behind(name: &CStr) {
    c::setsid();
    _ = std::env::set_current_dir("/");
    for fd in numbered_entries(if LINUX { "/proc/self/fd" } else { "/dev/fd" }) {
        if fd > 2 {
            // SAFETY: nothing in this program owns a descriptor yet.
            unsafe { c::close(fd) };
        }
    }
    // `std` ignores SIGPIPE here, and restores it for the command.
    for signal in (1..32).filter(|&signal| signal != SIGPIPE) {
        // SAFETY: a null handler is the default action.
        unsafe { c::signal(signal, None) };
    }
    // SAFETY: zeroes are the empty set, and the old set may be null.
    unsafe { c::sigprocmask(SIG_SETMASK, &[0; 16], std::ptr::null_mut()) };
    adopt_orphans_as(name);
}

#[cfg(target_os = "linux")]
fn adopt_orphans_as(name: &CStr) {
    const PR_SET_NAME: c_int = 15;
    const PR_SET_CHILD_SUBREAPER: c_int = 36;
    // SAFETY: the first option takes a C string, and the second a number.
    unsafe {
        c::prctl(PR_SET_NAME, name.as_ptr());
        c::prctl(PR_SET_CHILD_SUBREAPER, 1_usize);
    }
}

#[cfg(not(target_os = "linux"))]
fn adopt_orphans_as(_name: &CStr) {}

/// Covers the keeper itself being killed. The signal follows the parent's thread, and there is one.
#[cfg(target_os = "linux")]
pub(super) fn die_with_keeper(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    const PR_SET_PDEATHSIG: c_int = 1;
    // SAFETY: the option takes a number, and `prctl` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            c::prctl(PR_SET_PDEATHSIG, SIGKILL as usize);
            Ok(())
        })
    };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn die_with_keeper(_command: &mut Command) {}

pub(super) fn set_umask(mask: u32) {
    c::umask((mask & 0o777) as c::Mode);
}

/// Lowering it needs a privilege. Without that it stays as it is, which the host can see.
pub(super) fn set_nice(nice: c_int) {
    const PRIO_PROCESS: c_int = 0;
    c::setpriority(PRIO_PROCESS, 0, nice);
}

pub(super) fn numbered_entries(folder: &str) -> Vec<c_int> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Signals a process, or the group `-pid`. Returns whether anyone was there.
pub(super) fn signal(pid: c_int, signal: c_int) -> bool {
    c::kill(pid, signal) == 0
}

#[cfg(target_os = "linux")]
pub(super) fn group_of(pid: c_int) -> Option<c_int> {
    Some(c::getpgid(pid)).filter(|&group| group > 1)
}

#[cfg(target_os = "linux")]
pub(super) fn is_child(pid: c_int) -> bool {
    const P_PID: c_int = 1;
    const WEXITED: c_int = 4;
    const WNOWAIT: c_int = 1 << 24;
    // SAFETY: the buffer can hold a `siginfo_t`.
    unsafe { c::waitid(P_PID, pid, &mut [0; 16], WEXITED | WNOHANG | WNOWAIT) == 0 }
}

#[derive(PartialEq)]
pub(super) enum Reaped {
    Child { pid: c_int, status: c_int },
    NoneYet,
    NoChildren,
}

pub(super) fn reap_any() -> Reaped {
    let mut status = 0;
    // SAFETY: `status` is valid for the write.
    match unsafe { c::waitpid(-1, &mut status, WNOHANG) } {
        0 => Reaped::NoneYet,
        ..0 => Reaped::NoChildren,
        pid => Reaped::Child { pid, status },
    }
}

/// Turns signals into something that `poll` can wait for.
pub(super) struct Signals(UnixStream);

static WAKE: AtomicI32 = AtomicI32::new(-1);
static TOLD_TO_STOP: AtomicBool = AtomicBool::new(false);

extern "C" fn on_signal(signal: c_int) {
    TOLD_TO_STOP.fetch_or(signal != SIGCHLD, Ordering::Relaxed);
    // SAFETY: `write` may be called in a handler, and the descriptor is never closed.
    unsafe { c::write(WAKE.load(Ordering::Relaxed), &0, 1) };
}

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        WAKE.store(writer.into_raw_fd(), Ordering::Relaxed);
        for signal in [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            // SAFETY: the handler touches only atomics and calls only `write`.
            unsafe { c::signal(signal, Some(on_signal)) };
        }
        Ok(Self(reader))
    }

    /// Sleeps until a signal comes, the host's socket closes, or the time is up. Returns whether the
    /// keeper has been told to stop, by either.
    pub(super) fn wait(&self, host: Option<BorrowedFd<'_>>, limit: Duration) -> bool {
        let watched = [self.0.as_raw_fd(), host.map_or(-1, |host| host.as_raw_fd())];
        let mut fds = watched.map(|fd| PollFd { fd, events: POLLIN, revents: 0 });
        // SAFETY: the pointer and the count describe `fds`. A negative descriptor is skipped.
        unsafe { c::poll(fds.as_mut_ptr(), fds.len() as c::Count, limit.as_millis() as c_int) };
        _ = (&self.0).read(&mut [0; 256]);
        fds[1].revents != 0 || TOLD_TO_STOP.load(Ordering::Relaxed)
    }
}

//! The system calls that `std` lacks. The launcher can have no dependency, so they are declared here.

#![allow(unsafe_code)]

use std::ffi::{CString, OsStr, c_int, c_long, c_ulong};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

pub(super) const NEW_MOUNTS: c_int = 0x2_0000;
pub(super) const NEW_CGROUP: c_int = 0x200_0000;
pub(super) const NEW_HOST_NAME: c_int = 0x400_0000;
pub(super) const NEW_IPC: c_int = 0x800_0000;
pub(super) const NEW_USERS: c_int = 0x1000_0000;
pub(super) const NEW_PIDS: c_int = 0x2000_0000;
pub(super) const NEW_NETWORK: c_int = 0x4000_0000;

pub(super) const NO_SETUID: c_ulong = 2;
pub(super) const NO_DEVICES: c_ulong = 4;
pub(super) const NO_PROGRAMS: c_ulong = 8;
pub(super) const BIND: c_ulong = 0x1000;
pub(super) const ALL_PRIVATE: c_ulong = 0x4000 | 0x4_0000;

pub(super) const SIGTERM: c_int = 15;
pub(super) const SIGCONT: c_int = 18;

/// The host seals only on x86-64 and on 64-bit ARM.
pub(super) const X86: bool = cfg!(target_arch = "x86_64");
const CAPSET: c_long = if X86 { 126 } else { 91 };
const PIVOT_ROOT: c_long = if X86 { 155 } else { 41 };
const OPENAT2: c_long = 437;
const MOUNT_SETATTR: c_long = 442;
const AT_FDCWD: c_long = -100;
const CLOEXEC: c_int = 0x8_0000;

mod c {
    use std::ffi::{c_char, c_int, c_long, c_ulong};

    type Text = *const c_char;

    unsafe extern "C" {
        pub(super) safe fn unshare(kinds: c_int) -> c_int;
        pub(super) safe fn setns(namespace: c_int, kind: c_int) -> c_int;
        pub(super) safe fn socket(family: c_int, kind: c_int, protocol: c_int) -> c_int;
        pub(super) safe fn setsid() -> c_int;
        pub(super) safe fn kill(pid: c_int, signal: c_int) -> c_int;
        pub(super) safe fn _exit(status: c_int) -> !;
        pub(super) fn dup2(from: c_int, to: c_int) -> c_int;
        pub(super) fn fork() -> c_int;
        pub(super) fn waitpid(pid: c_int, status: *mut c_int, options: c_int) -> c_int;
        pub(super) fn signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
        pub(super) fn mount(from: Text, at: Text, kind: Text, flags: c_ulong, options: Text) -> c_int;
        pub(super) fn umount2(at: Text, flags: c_int) -> c_int;
        pub(super) fn mknod(path: Text, mode: u32, device: u64) -> c_int;
        pub(super) fn setrlimit(resource: c_int, limits: *const [u64; 2]) -> c_int;
        pub(super) fn ioctl(descriptor: c_int, request: c_ulong, ...) -> c_int;
        pub(super) fn prctl(option: c_int, ...) -> c_int;
        pub(super) fn syscall(number: c_long, ...) -> c_long;
    }
}

pub(super) fn check(result: impl Into<i64>) -> io::Result<c_int> {
    c_int::try_from(result.into()).ok().filter(|result| *result >= 0).ok_or_else(io::Error::last_os_error)
}

fn text(word: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(word.as_ref().as_bytes())?)
}

fn own(result: impl Into<i64>) -> io::Result<OwnedFd> {
    // SAFETY: callers pass only the result of a call that opens a new descriptor.
    check(result).map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) })
}

pub(super) fn join_stderr_to_stdout() -> io::Result<()> {
    // SAFETY: nothing owns stderr but `std`, which only writes to it.
    check(unsafe { c::dup2(1, 2) }).map(drop)
}

pub(super) fn unshare(kinds: c_int) -> io::Result<()> {
    check(c::unshare(kinds)).map(drop)
}

pub(super) fn enter(namespace: OwnedFd, kind: c_int) -> io::Result<()> {
    check(c::setns(namespace.as_raw_fd(), kind)).map(drop)
}

pub(super) fn socket(family: c_int, kind: c_int, protocol: c_int) -> io::Result<OwnedFd> {
    own(c::socket(family, kind | CLOEXEC, protocol))
}

pub(super) fn bring_up_loopback(socket: BorrowedFd<'_>) -> io::Result<()> {
    const SET_FLAGS: c_ulong = 0x8914;
    // An `ifreq`: the name in 16 bytes, and then the flag IFF_UP.
    let request: [u64; 5] = [u16::from_ne_bytes(*b"lo").into(), 0, 1, 0, 0];
    // SAFETY: the request is as large as the structure that the call reads.
    check(unsafe { c::ioctl(socket.as_raw_fd(), SET_FLAGS, &request) }).map(drop)
}

/// The child's pid in the parent, and `None` in the child.
pub(super) fn fork() -> io::Result<Option<c_int>> {
    // SAFETY: the program has one thread until after its only fork.
    check(unsafe { c::fork() }).map(|pid| Some(pid).filter(|pid| *pid != 0))
}

/// A child that has ended, with its wait status. Without `blocks` the pid may be 0, for none yet.
/// `None` if there is no child.
pub(super) fn reap(blocks: bool) -> Option<(c_int, c_int)> {
    const ALL_KINDS: c_int = 0x4000_0000;
    let mut status = 0;
    // SAFETY: `status` is valid for the write.
    let pid = unsafe { c::waitpid(-1, &mut status, ALL_KINDS | c_int::from(!blocks)) };
    (pid >= 0).then_some((pid, status))
}

/// `None` is the default action. A handler may call only [`kill`] and [`exit_at_once`].
pub(super) fn on_signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) {
    // SAFETY: those two may be called in a handler.
    unsafe { c::signal(signal, handler) };
}

pub(super) fn kill(pid: c_int, signal: c_int) {
    c::kill(pid, signal);
}

pub(super) fn exit_at_once(status: c_int) -> ! {
    c::_exit(status)
}

pub(super) fn in_new_session(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` may be called between fork and exec.
    unsafe { command.pre_exec(|| check(c::setsid()).map(drop)) }
}

pub(super) fn mount(kind: &str, from: &Path, at: &Path, flags: c_ulong, options: &str) -> io::Result<()> {
    let (from, at, kind, options) = (text(from)?, text(at)?, text(kind)?, text(options)?);
    // SAFETY: all four are C strings.
    check(unsafe { c::mount(from.as_ptr(), at.as_ptr(), kind.as_ptr(), flags, options.as_ptr()) }).map(drop)
}

/// Affects this one mount, and none that lies on it.
pub(super) fn make_read_only(at: &Path) -> io::Result<()> {
    // A `mount_attr` that sets RDONLY and NOSUID.
    let (at, change) = (text(at)?, [1 | 2, 0, 0, 0_u64]);
    // SAFETY: the path is a C string, and the size is that of `change`.
    check(unsafe { c::syscall(MOUNT_SETATTR, AT_FDCWD, at.as_ptr(), 0_usize, &change, size_of_val(&change)) })
        .map(drop)
}

pub(super) fn detach(at: &str) -> io::Result<()> {
    const LAZILY: c_int = 2;
    // SAFETY: the path is a C string.
    check(unsafe { c::umount2(text(at)?.as_ptr(), LAZILY) }).map(drop)
}

pub(super) fn pivot_root(new: &str, old: &str) -> io::Result<()> {
    // SAFETY: both are C strings.
    check(unsafe { c::syscall(PIVOT_ROOT, text(new)?.as_ptr(), text(old)?.as_ptr()) }).map(drop)
}

/// A handle on whatever is at a path that has no link in it.
pub(super) fn open_through_no_link(path: &Path) -> io::Result<OwnedFd> {
    // An `open_how` of O_PATH and RESOLVE_NO_SYMLINKS.
    let (path, how) = (text(path)?, [0x20_0000 | CLOEXEC as u64, 0, 4]);
    // SAFETY: the path is a C string, and the size is that of `how`.
    own(unsafe { c::syscall(OPENAT2, AT_FDCWD, path.as_ptr(), &how, size_of_val(&how)) })
}

/// Makes the entry by which a layer of an overlay hides a name in the layers below.
pub(super) fn whiteout(path: &Path) -> io::Result<()> {
    const CHARACTER_DEVICE: u32 = 0o2_0000;
    // SAFETY: the path is a C string.
    check(unsafe { c::mknod(text(path)?.as_ptr(), CHARACTER_DEVICE, 0) }).map(drop)
}

pub(super) fn set_limit(resource: c_int, limit: u64) -> io::Result<()> {
    // SAFETY: two numbers are an `rlimit`.
    check(unsafe { c::setrlimit(resource, &[limit; 2]) }).map(drop)
}

/// For the options of `prctl` that take one number.
pub(super) fn set_option(option: c_int, value: usize) -> io::Result<()> {
    // SAFETY: no pointer is passed.
    check(unsafe { c::prctl(option, value, 0_usize, 0_usize, 0_usize) }).map(drop)
}

pub(super) fn clear_capabilities() -> io::Result<()> {
    let (mut version_and_pid, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
    // SAFETY: version 3 reads two sets of three words.
    check(unsafe { c::syscall(CAPSET, &mut version_and_pid, &none) }).map(drop)
}

/// `sock_filter`: an operation, the jumps if it holds and if not, and its operand.
#[repr(C)]
pub(super) struct Instruction(pub u16, pub u8, pub u8, pub u32);

pub(super) fn filter_system_calls(instructions: &[Instruction]) -> io::Result<()> {
    #[repr(C)]
    struct Program(u16, *const Instruction);
    const SET_SECCOMP: c_int = 22;
    const FILTER: usize = 2;
    let program = Program(instructions.len() as u16, instructions.as_ptr());
    // SAFETY: `program` is a `sock_fprog` that describes the slice.
    check(unsafe { c::prctl(SET_SECCOMP, FILTER, &program) }).map(drop)
}

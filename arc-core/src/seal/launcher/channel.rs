//! The socket to the host, which also carries descriptors.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use super::sys::{self, check};

const SOL_SOCKET: c_int = 1;
const SCM_RIGHTS: c_int = 1;
const MSG_CMSG_CLOEXEC: c_int = 0x4000_0000;

/// `msghdr`
#[repr(C)]
struct Message {
    address: usize,
    address_length: u32,
    parts: *mut Part,
    part_count: usize,
    rights: *mut Rights,
    rights_length: usize,
    flags: c_int,
}

/// `iovec`
#[repr(C)]
struct Part {
    bytes: *mut u8,
    length: usize,
}

/// `cmsghdr`, with one descriptor.
#[repr(C)]
struct Rights {
    length: usize,
    level: c_int,
    kind: c_int,
    descriptor: c_int,
}

unsafe extern "C" {
    fn sendmsg(socket: c_int, message: *const Message, flags: c_int) -> isize;
    fn recvmsg(socket: c_int, message: *mut Message, flags: c_int) -> isize;
}

pub(super) struct Channel(UnixStream);

impl Channel {
    /// Takes the socket, so that no command inherits it, and joins stderr to stdout.
    pub(super) fn from_stderr() -> io::Result<Self> {
        let socket = io::stderr().as_fd().try_clone_to_owned()?;
        sys::join_stderr_to_stdout()?;
        Ok(Self(socket.into()))
    }

    pub(super) fn stream(&self) -> &UnixStream {
        &self.0
    }

    pub(super) fn send(&self, mut byte: u8, descriptor: Option<BorrowedFd<'_>>) -> io::Result<()> {
        let (mut part, mut rights) = (Part { bytes: &raw mut byte, length: 1 }, Rights::empty());
        rights.descriptor = descriptor.map_or(-1, |descriptor| descriptor.as_raw_fd());
        let mut message = Message::new(&mut part, &mut rights);
        message.rights_length *= usize::from(descriptor.is_some());
        // SAFETY: the message points at `part`, `byte` and `rights`, which outlive the call.
        check(unsafe { sendmsg(self.0.as_raw_fd(), &message, 0) } as i64).map(drop)
    }

    pub(super) fn receive_descriptor(&self) -> io::Result<OwnedFd> {
        let mut byte = 0;
        let (mut part, mut rights) = (Part { bytes: &raw mut byte, length: 1 }, Rights::empty());
        let mut message = Message::new(&mut part, &mut rights);
        // SAFETY: as in `send`, and each buffer is as long as the message says.
        check(unsafe { recvmsg(self.0.as_raw_fd(), &mut message, MSG_CMSG_CLOEXEC) } as i64)?;
        if rights.descriptor < 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // SAFETY: the kernel has just made this descriptor for this process.
        Ok(unsafe { OwnedFd::from_raw_fd(rights.descriptor) })
    }
}

impl Rights {
    fn empty() -> Self {
        let length = std::mem::offset_of!(Self, descriptor) + size_of::<c_int>();
        Self { length, level: SOL_SOCKET, kind: SCM_RIGHTS, descriptor: -1 }
    }
}

impl Message {
    fn new(parts: *mut Part, rights: *mut Rights) -> Self {
        let rights_length = size_of::<Rights>();
        Self { address: 0, address_length: 0, parts, part_count: 1, rights, rights_length, flags: 0 }
    }
}

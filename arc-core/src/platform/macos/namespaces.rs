//! macOS has no namespaces. A seal asks for the [`obstacle`] first, so nothing else here is reached.

use std::io::{self, ErrorKind::Unsupported};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

use crate::platform::processes::Channel;

pub(crate) const HOW_TO_ALLOW: &str =
    "run Arc on Linux, in a virtual machine if need be, or use Full Access, which confines nothing";

pub(crate) fn obstacle() -> Option<(&'static str, &'static str)> {
    Some(("it needs Linux's namespaces, which macOS lacks", HOW_TO_ALLOW))
}

pub(crate) fn has_own_pid_max() -> bool {
    false
}

pub(crate) fn counts_processes() -> bool {
    false
}

pub(crate) fn adopt(_child: u32) -> io::Result<[OwnedFd; 2]> {
    Err(Unsupported.into())
}

pub(crate) fn command_of(_launcher: u32) -> Option<u32> {
    None
}

pub(crate) fn mount_points() -> io::Result<Vec<PathBuf>> {
    Err(Unsupported.into())
}

pub(crate) fn send_descriptor(_: &Channel, _: BorrowedFd<'_>) -> io::Result<()> {
    Err(Unsupported.into())
}

pub(crate) fn receive(_: &Channel) -> io::Result<(u8, Option<OwnedFd>)> {
    Err(Unsupported.into())
}

pub(crate) fn open_beneath(_: &Dir, _: &Path) -> io::Result<Dir> {
    Err(Unsupported.into())
}

pub(crate) fn metadata_in(_root: &OwnedFd, _: &Path) -> io::Result<std::fs::Metadata> {
    Err(Unsupported.into())
}

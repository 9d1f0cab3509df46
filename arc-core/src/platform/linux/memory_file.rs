//! Running a program that is in no folder.

use std::ffi::CStr;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;

use rustix::fs::{MemfdFlags, memfd_create};

/// Calls `run` with a path at which `program` can be executed.
pub(crate) fn execute<T>(name: &CStr, program: &[u8], run: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    // Kernels before 6.3 do not know the second flag, and later ones may insist on it.
    let memory = memfd_create(name, MemfdFlags::CLOEXEC | MemfdFlags::EXEC)
        .or_else(|_| memfd_create(name, MemfdFlags::CLOEXEC))?;
    // Above the three that the program's own streams replace, which a host may have closed.
    let mut memory = std::fs::File::from(rustix::io::fcntl_dupfd_cloexec(memory, 3)?);
    memory.write_all(program)?;
    run(format!("/proc/self/fd/{}", memory.as_raw_fd()).as_ref())
}

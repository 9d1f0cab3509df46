//! Running a program that is in no folder, which macOS cannot.

use std::ffi::CStr;
use std::io;
use std::path::Path;

pub(crate) fn execute<T>(
    _name: &CStr,
    _program: &[u8],
    _run: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}

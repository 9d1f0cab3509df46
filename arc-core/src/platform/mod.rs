//! Every call that depends on the operating system, the keeper aside.
//!
//! `unix` has what Linux and macOS share. `linux` and `macos` offer the same modules and functions as each
//! other, so no other module needs a `cfg`. Each job is one file, which callers name as `platform::job`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod unix;

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Arc supports Linux and macOS only");

#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(target_os = "macos")]
pub(crate) use macos::*;
pub(crate) use unix::*;

//! Arc's C ABI, declared in `include/arc.h`. It is an adapter over `arc-core` and holds no tool logic.
//!
//! Every entry point checks its pointers and catches panics. What it cannot check is the caller's
//! promise, the same for all of them: a pointer that is not null is a live handle of the right
//! type, a NUL-terminated string, or a place that may be written.

#![deny(missing_docs)]
#![expect(unsafe_code, reason = "a C ABI is made of raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "stated once, above and at the top of the header")]

mod agent;
mod boundary;
mod engine;
mod events;
mod host;

use std::ffi::{CString, c_char};

pub use agent::*;
pub use events::*;
pub use host::*;

/// How a function ended: one of the `ARC_` constants.
pub type ArcStatus = i32;

/// Done.
pub const ARC_DONE: ArcStatus = 0;
/// Refused or failed. The envelope has the code.
pub const ARC_REFUSED: ArcStatus = 1;
/// A null pointer, or a string that is not UTF-8 or not the JSON that is asked for. Nothing was done.
pub const ARC_BAD_CALL: ArcStatus = 2;
/// No event came in time.
pub const ARC_NO_EVENT: ArcStatus = 3;
/// The host has shut down.
pub const ARC_SHUT_DOWN: ArcStatus = 4;
/// A bug in Arc. The handle can still be used.
pub const ARC_PANIC: ArcStatus = 5;

/// The version of the ABI that this header declares. It goes up when functions are added; none is ever changed.
pub const ARC_ABI_VERSION: u32 = 1;

/// The `ARC_ABI_VERSION` of the library that was loaded.
#[unsafe(no_mangle)]
pub extern "C" fn arc_abi_version() -> u32 {
    ARC_ABI_VERSION
}

/// Frees a string that Arc handed out. Accepts NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_string_free(string: *mut c_char) {
    if !string.is_null() {
        // SAFETY: every string that Arc hands out comes from `CString::into_raw`.
        drop(unsafe { CString::from_raw(string) });
    }
}

//! What the host and the guard library agree on.

use core::ffi::CStr;

pub const TOKEN_VARIABLE: &CStr = c"ARC_DRIVER_TOKEN";
pub const TOKEN_BYTES: usize = 32;
/// What the library prints when the driver starts to listen, as proof that it was loaded.
pub const GREETING: &str = "Only Arc may connect.\n";

//! What Linux and macOS do in the same way.

#[cfg(feature = "preview")]
pub(crate) mod processes;
#[cfg(feature = "browser")]
pub(crate) mod user;

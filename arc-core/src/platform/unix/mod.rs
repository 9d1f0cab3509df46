//! What Linux and macOS do in the same way.

#[cfg(feature = "browser")]
pub(crate) mod user;

//! What macOS does in its own way. `linux` has a module of the same name for each of these.

#[cfg(feature = "browser")]
pub(crate) mod chromium;

//! What Linux does in its own way. `macos` has a module of the same name for each of these.

#[cfg(feature = "preview")]
pub(crate) mod children;
#[cfg(feature = "browser")]
pub(crate) mod chromium;
pub(crate) mod descend;
#[cfg(feature = "preview")]
pub(crate) mod memory_file;
#[cfg(feature = "preview")]
pub(crate) mod namespaces;
pub(crate) mod overlay;
#[cfg(feature = "preview")]
pub(crate) mod sockets;
pub(crate) mod watch;

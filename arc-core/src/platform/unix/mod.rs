//! What Linux and macOS do in the same way.

#[cfg(feature = "preview")]
pub(crate) mod descriptors;
#[cfg(feature = "store")]
pub(crate) mod files;
pub(crate) mod folder_event;
pub(crate) mod folder_id;
#[cfg(feature = "git")]
pub(crate) mod ownership;
#[cfg(feature = "store")]
pub(crate) mod private;
#[cfg(feature = "preview")]
pub(crate) mod processes;
pub(crate) mod stat;
#[cfg(feature = "browser")]
pub(crate) mod user;

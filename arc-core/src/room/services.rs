use std::sync::Arc;

use crate::budget::Counter;
use crate::event::Bus;
use crate::policy::ReservedPorts;

/// What all the rooms of one host share.
#[derive(Debug)]
pub(crate) struct Services {
    pub counter: Counter,
    pub tools: crate::tools::registry::Registry,
    pub watch_folders: bool,
    pub bus: Arc<Bus>,
    pub reserved_ports: ReservedPorts,
    #[cfg(feature = "preview")]
    pub preview_ports: crate::preview::PortClaims,
    #[cfg(feature = "store")]
    pub store: crate::store::Store,
    #[cfg(feature = "browser")]
    pub browsers: super::sessions::Browsers,
}

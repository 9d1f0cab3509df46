use std::sync::Arc;

use super::denials::Denials;
use crate::budget::Counter;
use crate::event::{Bus, Observer};
use crate::policy::ReservedPorts;

/// What all the rooms of one host share.
#[derive(Debug)]
pub(crate) struct Services {
    pub counter: Counter,
    pub observers: Vec<Observer>,
    pub calls_kept: usize,
    pub denials: Denials,
    pub watch_folders: bool,
    pub bus: Arc<Bus>,
    pub reserved_ports: ReservedPorts,
    #[cfg(feature = "preview")]
    pub preview_ports: crate::preview::PortClaims,
    #[cfg(feature = "preview")]
    pub reaches: super::sealing::Reaches,
    /// The ports of sealed targets, to which no `reach` leads.
    #[cfg(feature = "preview")]
    pub sealed_ports: ReservedPorts,
    /// Absolute. No seal shows it.
    #[cfg(feature = "preview")]
    pub state_dir: Option<std::path::PathBuf>,
    #[cfg(feature = "store")]
    pub store: crate::store::Store,
    #[cfg(feature = "browser")]
    pub browsers: super::sessions::Browsers,
}

impl Services {
    /// Ends the streams of events, and gives up the state directory.
    pub(crate) fn close(&self) {
        self.bus.close();
        #[cfg(feature = "store")]
        self.store.close();
    }
}

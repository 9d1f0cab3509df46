//! A seal, and what its commands have in common.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::builder::{Files, HostPorts, SealBuilder};
use super::network::Network;
use crate::error::Result;
use crate::policy::{FullAccess, Hold, Scope};

/// A boundary around servers and browsers. Those that are given one seal, or its clones, reach one another.
///
/// See [`Supervisor::seal`](crate::preview::Supervisor::seal). It has no process while nothing runs in it.
#[derive(Debug, Clone)]
pub struct Seal(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    generation: watch::Sender<Generation>,
    reach: Mutex<Vec<u16>>,
    ports: HostPorts,
    /// Locked while the network is made or changed, which blocks.
    network: Mutex<Weak<Network>>,
    /// What the latest start left out of the work folder, though it is not denied.
    withheld: Mutex<Arc<[PathBuf]>>,
}

/// One version of the files that commands get. Each command that has them holds the lease.
#[derive(Debug)]
struct Generation {
    files: Arc<Files>,
    lease: FullAccess,
}

impl Seal {
    /// Starts to build a seal around the scope's folder. What the scope denies is left out, whatever its type.
    pub fn builder(scope: Scope) -> SealBuilder {
        SealBuilder::new(scope)
    }

    /// The work folder, absolute and with links resolved.
    pub fn folder(&self) -> PathBuf {
        self.files().scope.folder().to_owned()
    }

    pub(super) fn new(SealBuilder { files, reach, ports }: SealBuilder) -> Self {
        let generation = watch::Sender::new(Generation { files: files.into(), lease: FullAccess::grant() });
        let (network, withheld) = Default::default();
        Self(Arc::new(Inner { generation, reach: reach.into(), ports, network, withheld }))
    }

    /// Changes what is granted. It blocks until no connection is left to a port that has gone from `reach`.
    ///
    /// If the files differ, servers restart. The lease that is returned is released when none has the old ones.
    pub(crate) fn update(&self, SealBuilder { files, reach, .. }: SealBuilder) -> Option<FullAccess> {
        let network = self.0.network.lock();
        if let Some(network) = network.upgrade() {
            network.set_reach(&reach, &self.0.ports);
        }
        *self.0.reach.lock() = reach;
        let mut retired = None;
        self.0.generation.send_if_modified(|current| {
            if *current.files != files {
                let next = Generation { files: files.into(), lease: FullAccess::grant() };
                retired = Some(std::mem::replace(current, next).lease);
            }
            retired.is_some()
        });
        retired.inspect(FullAccess::revoke)
    }

    /// Resolves when the files next change, counted from this call.
    pub(crate) fn changed(&self) -> impl Future<Output = ()> + Send + use<> {
        let (seal, mut generations) = (self.clone(), self.0.generation.subscribe());
        async move {
            // The clone keeps the sender, so this cannot fail.
            _ = generations.changed().await;
            drop(seal);
        }
    }

    /// It is revoked when the files next change, which restarts the seal's servers.
    pub(crate) fn files_lease(&self) -> FullAccess {
        self.0.generation.borrow().lease.clone()
    }

    pub(crate) fn reaches(&self, port: u16) -> bool {
        self.0.reach.lock().contains(&port)
    }

    /// Whether anything in the seal listens on the port, which need not be a server's own. It blocks.
    pub(crate) fn has_listener(&self, port: u16) -> bool {
        let network = self.0.network.lock().upgrade();
        network.is_some_and(|network| network.listeners().iter().any(|socket| socket.0.port() == port))
    }

    /// The seal's network, which lasts while anyone holds it. It blocks.
    pub(crate) fn network(&self) -> Result<Arc<Network>> {
        let mut kept = self.0.network.lock();
        let network = match kept.upgrade() {
            Some(network) if network.is_held() => network,
            lost => {
                // What still runs in it would miss every later change of `reach`.
                lost.iter().for_each(|lost| lost.set_reach(&[], &self.0.ports));
                Arc::new(Network::new()?)
            }
        };
        *kept = Arc::downgrade(&network);
        let reach = self.0.reach.lock().clone();
        network.set_reach(&reach, &self.0.ports);
        Ok(network)
    }

    pub(super) fn ports(&self) -> &HostPorts {
        &self.0.ports
    }

    pub(super) fn files(&self) -> Arc<Files> {
        Arc::clone(&self.0.generation.borrow().files)
    }

    /// The files for a command that is about to start. Keep the hold until it has gone.
    pub(super) fn hold_files(&self) -> Result<(Arc<Files>, Hold)> {
        let current = self.0.generation.borrow();
        Ok((Arc::clone(&current.files), current.lease.hold()?))
    }

    pub(super) fn withheld(&self) -> Arc<[PathBuf]> {
        Arc::clone(&self.0.withheld.lock())
    }

    pub(super) fn note_withheld(&self, folder: &Path, paths: impl Iterator<Item = PathBuf>) {
        *self.0.withheld.lock() = paths.map(|path| folder.join(path)).collect();
    }
}

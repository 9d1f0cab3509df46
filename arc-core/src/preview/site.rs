//! The network in which a server listens: the machine's, or its seal's.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use tokio::net::{TcpSocket, TcpStream};

use super::ports::{self, Listener};
use crate::platform::sockets;
use crate::process::Descendants;
use crate::seal::{self, Network};

#[derive(Debug, Clone, Default)]
pub(super) enum Site {
    #[default]
    Machine,
    /// Only a run keeps the network alive.
    Seal(Weak<Network>),
}

impl Site {
    pub(super) fn is_sealed(&self) -> bool {
        matches!(self, Self::Seal(_))
    }

    pub(super) async fn connect(&self, address: SocketAddr) -> Option<TcpStream> {
        let socket = match self.clone() {
            Self::Machine => seal::socket_outside(address),
            Self::Seal(network) => {
                tokio::task::spawn_blocking(move || socket_in(network.upgrade(), address)).await.ok()?
            }
        };
        seal::connect(socket.ok()?, address).await
    }

    /// Differs once any listener on the port has been replaced. `None` where that is not quick to find out.
    pub(super) fn fingerprint(&self, port: u16) -> Option<Vec<u32>> {
        let Self::Seal(network) = self else { return sockets::fingerprint(port) };
        let listeners = network.upgrade()?.listeners().into_iter();
        Some(listeners.filter(|(address, _)| address.port() == port).map(|(_, inode)| inode).collect())
    }

    /// All that listens on the port, or with `None` on any port.
    pub(super) async fn listeners(&self, port: Option<u16>, server: Descendants) -> Option<Vec<Listener>> {
        let network = match (self, port) {
            (Self::Machine, Some(port)) => return ports::listeners_on(port, server).await,
            (Self::Machine, None) => return ports::scan(Some(server)).await,
            (Self::Seal(network), _) => network.clone(),
        };
        let list = move || {
            let (mut all, held) = (network.upgrade()?.listeners(), sockets::held_below(server.root())?);
            all.retain(|(address, _)| port.is_none_or(|port| address.port() == port));
            all.sort_by_key(|(address, _)| (address.port(), address.ip()));
            let listener = |(address, inode)| Listener {
                address,
                process: "another process in the seal".into(),
                own: held.contains(&inode),
            };
            Some(all.into_iter().map(listener).collect())
        };
        tokio::task::spawn_blocking(list).await.ok()?
    }
}

fn socket_in(network: Option<Arc<Network>>, address: SocketAddr) -> io::Result<TcpSocket> {
    network.ok_or(io::ErrorKind::NotConnected)?.socket(address)
}

//! Who has a port.

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use listeners::{Protocol, SocketState};
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::error::{Error, ErrorKind};
use crate::platform::sockets;
use crate::process::Descendants;
use crate::{seal, text};

const SCAN_DEADLINE: Duration = Duration::from_secs(5);
const CONNECT_DEADLINE: Duration = Duration::from_secs(1);

/// The ports of a set of servers. Clones are the same set.
///
/// A server has its port before it listens and between restarts, when the system would call it free.
/// See [`Supervisor::port_claims`](super::Supervisor::port_claims).
#[derive(Debug, Clone, Default)]
pub struct PortClaims(Arc<Mutex<HashSet<u16>>>);

pub(super) struct Claim(PortClaims, u16);

impl PortClaims {
    pub(super) fn claim(&self, port: u16) -> Result<Claim, Error> {
        let free = self.0.lock().insert(port);
        free.then(|| Claim(self.clone(), port)).ok_or_else(|| ErrorKind::PortClaimed(port).into())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

/// The two addresses on which a server may answer, in the order in which they are tried.
pub(super) fn loopback(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

/// Whether anything listens on the port.
pub(super) async fn accepts<F>(port: u16, connect: impl Fn(SocketAddr) -> F) -> bool
where
    F: Future<Output = Option<TcpStream>>,
{
    let [v4, v6] = loopback(port);
    let either = async { connect(v4).await.is_some() || connect(v6).await.is_some() };
    timeout(CONNECT_DEADLINE, either).await.unwrap_or(true)
}

pub(super) async fn ensure_free(port: u16) -> Result<(), Error> {
    let bound = |address| bind(address).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse);
    let connect = |address| async move { seal::connect(seal::socket_outside(address).ok()?, address).await };
    if !loopback(port).into_iter().any(bound)
        && (sockets::BIND_SEES_WILDCARDS || !accepts(port, connect).await)
    {
        return Ok(());
    }
    let listeners = scan(None).await.unwrap_or_default();
    let owner = listeners.into_iter().find(|listener| listener.address.port() == port);
    Err(ErrorKind::PortInUse { port, owner: owner.map(|listener| listener.process) }.into())
}

fn bind(address: SocketAddr) -> io::Result<()> {
    let socket = seal::socket_outside(address)?;
    // As servers do, so that the last one's closed connections are not in the way.
    socket.set_reuseaddr(true)?;
    socket.bind(address)
}

/// A listening TCP socket.
#[derive(Debug)]
pub(super) struct Listener {
    pub address: SocketAddr,
    /// The name and pid of another's process, for a message.
    pub process: String,
    /// Whether the process is one of the server's.
    pub own: bool,
}

impl Listener {
    pub(super) fn ip(&self) -> IpAddr {
        self.address.ip().to_canonical()
    }

    pub(super) fn serves(&self, address: SocketAddr) -> bool {
        self.address.port() == address.port() && (self.ip().is_unspecified() || self.ip() == address.ip())
    }
}

pub(super) async fn listeners_on(port: u16, server: Descendants) -> Option<Vec<Listener>> {
    // The usual case needs no scan: all that listens on the port is the server's.
    let usual = tokio::task::spawn_blocking(move || sockets::if_all_held_below(server.root(), port));
    if let Ok(Some(addresses)) = usual.await {
        let own = |address| Listener { address, process: String::new(), own: true };
        return Some(addresses.into_iter().map(own).collect());
    }
    let all = scan(Some(server)).await?;
    Some(all.into_iter().filter(|listener| listener.address.port() == port).collect())
}

/// The listeners of the processes that this user may inspect, by port. It reads every open
/// descriptor on the machine, so it is not for each probe.
pub(super) async fn scan(server: Option<Descendants>) -> Option<Vec<Listener>> {
    let scan = tokio::task::spawn_blocking(move || {
        let sockets = listeners::get_all().ok()?.into_iter();
        let mut found: Vec<_> = sockets
            .filter(|socket| socket.protocol == Protocol::TCP && socket.state == SocketState::Listen)
            .map(|listeners::Listener { socket, process, .. }| Listener {
                address: socket,
                process: format!("{} (pid {})", text::inline(&process.name, 40), process.pid),
                own: server.is_some_and(|server| server.contains(process.pid)),
            })
            .collect();
        found.sort_by_key(|listener| (listener.address.port(), listener.address.ip()));
        Some(found)
    });
    timeout(SCAN_DEADLINE, scan).await.ok()?.ok()?
}

//! Who has a port.

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use listeners::{Protocol, SocketState};
use parking_lot::Mutex;
use tokio::net::TcpSocket;

use super::failure::Failure;
use super::probe;
#[cfg(target_os = "linux")]
use super::sockets;
use crate::process::Descendants;
use crate::text;

const SCAN_DEADLINE: Duration = Duration::from_secs(5);

/// The ports of one host's targets. A target has its port before its server listens on it and
/// between restarts, when the kernel would call it free.
#[derive(Debug, Clone, Default)]
pub(crate) struct PortClaims(Arc<Mutex<HashSet<u16>>>);

pub(super) struct Claim(PortClaims, u16);

impl PortClaims {
    pub(super) fn claim(&self, port: u16) -> Option<Claim> {
        let free = self.0.lock().insert(port);
        free.then(|| Claim(self.clone(), port))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}

/// The two addresses on which a target may answer, in the order in which they are tried.
pub(super) fn loopback(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

pub(super) async fn ensure_free(port: u16) -> Result<(), Failure> {
    let bound = |address| bind(address).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse);
    // BSD lets a bind succeed beside a listener on all interfaces, which only a connection reveals.
    let hidden = async || cfg!(not(target_os = "linux")) && probe::accepts(port).await;
    if !loopback(port).into_iter().any(bound) && !hidden().await {
        return Ok(());
    }
    let listeners = scan(None).await.unwrap_or_default();
    let owner = listeners.into_iter().find(|listener| listener.address.port() == port);
    Err(Failure::PortInUse { port, owner: owner.map(|listener| listener.process) })
}

fn bind(address: SocketAddr) -> io::Result<()> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // As servers do, so that the last one's closed connections are not in the way.
    socket.set_reuseaddr(true)?;
    socket.bind(address)
}

/// A listening TCP socket.
#[derive(Debug)]
pub(super) struct Listener {
    pub address: SocketAddr,
    /// The name and pid of a stranger, for a message.
    pub process: String,
    /// Whether the process is one of the target's.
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

/// Differs once any listener on the port has been replaced. `None` where that is not quick to find out.
#[cfg(target_os = "linux")]
pub(super) fn fingerprint(port: u16) -> Option<Vec<u32>> {
    let on_port = sockets::listening()?.into_iter().filter(|socket| socket.address.port() == port);
    Some(on_port.map(|socket| socket.inode).collect())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn fingerprint(_port: u16) -> Option<Vec<u32>> {
    None
}

pub(super) async fn listeners_on(port: u16, target: Descendants) -> Option<Vec<Listener>> {
    #[cfg(target_os = "linux")]
    if let Ok(Some(own)) = tokio::task::spawn_blocking(move || if_all_own(port, target)).await {
        return Some(own);
    }
    scan(Some(target))
        .await
        .map(|all| all.into_iter().filter(|listener| listener.address.port() == port).collect())
}

/// The usual case, without a scan: all that listens on the port is the target's.
#[cfg(target_os = "linux")]
fn if_all_own(port: u16, target: Descendants) -> Option<Vec<Listener>> {
    let mut on_port = sockets::listening()?;
    on_port.retain(|socket| socket.address.port() == port);
    let held: HashSet<_> = target.list().flat_map(sockets::held_by).collect();
    let own = |socket: sockets::Socket| {
        held.contains(&socket.inode).then(|| Listener {
            address: socket.address,
            process: String::new(),
            own: true,
        })
    };
    on_port.into_iter().map(own).collect::<Option<Vec<_>>>().filter(|own| !own.is_empty())
}

/// The listeners of the processes that this user may inspect, by port. It reads every open
/// descriptor on the machine, so it is not for each probe.
pub(super) async fn scan(target: Option<Descendants>) -> Option<Vec<Listener>> {
    let scan = tokio::task::spawn_blocking(move || {
        let sockets = listeners::get_all().ok()?.into_iter();
        let mut found: Vec<_> = sockets
            .filter(|socket| socket.protocol == Protocol::TCP && socket.state == SocketState::Listen)
            .map(|listeners::Listener { socket, process, .. }| Listener {
                address: socket,
                process: format!("{} (pid {})", text::inline(&process.name, 40), process.pid),
                own: target.is_some_and(|target| target.contains(process.pid)),
            })
            .collect();
        found.sort_by_key(|listener| (listener.address.port(), listener.address.ip()));
        Some(found)
    });
    tokio::time::timeout(SCAN_DEADLINE, scan).await.ok()?.ok()?
}

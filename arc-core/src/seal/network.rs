//! A seal's network: a namespace with nothing but loopback, and the ports that lead in and out of it.

use std::collections::btree_map::{BTreeMap, Entry};
use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Semaphore;

use super::builder::HostPorts;
use super::launch::Launcher;
use super::protocol::{HOLD_NETWORK, SOCKET_LIST, TCP_V4, TCP_V6};
use super::relay::{Relay, connection_limit};
use super::support::{refused_by_kernel, unsupported};
use crate::error::Result;
use crate::platform::{namespaces, sockets};
use crate::process::Helper;

/// Dropping it closes every way out, and ends the process that holds it.
#[derive(Debug)]
pub(crate) struct Network {
    reach: Mutex<BTreeMap<u16, Relay>>,
    pub(super) turns: Arc<Semaphore>,
    /// The user namespace, and then the network namespace.
    namespaces: [OwnedFd; 2],
    /// Lists the sockets inside.
    list: Mutex<Option<OwnedFd>>,
    /// `None` once it has failed to answer, when a late reply would be taken for the next one.
    holder: Mutex<Option<(Launcher, Helper)>>,
}

impl Network {
    pub(super) fn new() -> Result<Self> {
        if let Some((reason, remedy)) = namespaces::obstacle() {
            return Err(unsupported(&reason, remedy));
        }
        let make = || {
            let (launcher, channel) = Launcher::pair()?;
            let process = Helper::spawn(HOLD_NETWORK, channel)?;
            launcher.done()?;
            let namespaces = namespaces::adopt(process.pid())?;
            let (reach, list, holder) =
                (Mutex::default(), Mutex::default(), Mutex::new(Some((launcher, process))));
            let network = Self { reach, turns: connection_limit(), namespaces, list, holder };
            *network.list.lock() = network.ask_for(SOCKET_LIST).ok();
            Ok(network)
        };
        make().map_err(refused_by_kernel)
    }

    /// Whether its holder still answers.
    pub(super) fn is_held(&self) -> bool {
        self.ask_for(TCP_V4).is_ok()
    }

    /// Lets a command's launcher into the namespaces.
    pub(super) fn admit(&self, launcher: &Launcher) -> io::Result<()> {
        self.namespaces
            .iter()
            .try_for_each(|each| namespaces::send_descriptor(launcher.channel(), each.as_fd()))
    }

    /// A new socket inside, for an address of this family. It waits for the holder.
    pub(crate) fn socket(&self, address: SocketAddr) -> io::Result<TcpSocket> {
        let socket =
            std::net::TcpStream::from(self.ask_for(if address.is_ipv4() { TCP_V4 } else { TCP_V6 })?);
        socket.set_nonblocking(true)?;
        Ok(TcpSocket::from_std_stream(socket))
    }

    /// The address and the inode of each listening socket inside.
    pub(crate) fn listeners(&self) -> Vec<(SocketAddr, u32)> {
        self.list.lock().as_ref().and_then(sockets::listed_by).unwrap_or_default()
    }

    /// Connects to a port inside.
    pub(super) async fn dial(&self, address: SocketAddr) -> Option<TcpStream> {
        dial(address, |address| self.socket(address)).await
    }

    /// Makes a port inside answer on the machine's loopback too, for as long as the relay lives.
    pub(super) fn publish(self: &Arc<Self>, port: u16) -> io::Result<Relay> {
        let network = Arc::clone(self);
        Relay::new(bound(port, socket_outside)?, Arc::clone(&self.turns), move |client| {
            let network = Arc::clone(&network);
            async move {
                let server = network.dial(client.local_addr().ok()?).await;
                Some((client, server))
            }
        })
    }

    /// Opens these ways out, and closes all others with their connections.
    pub(super) fn set_reach(&self, wanted: &[u16], closed: &HostPorts) {
        let mut open = self.reach.lock();
        open.retain(|port, _| wanted.contains(port));
        for &port in wanted {
            if let Entry::Vacant(entry) = open.entry(port) {
                match self.lead_out(port, closed.clone()) {
                    Ok(relay) => _ = entry.insert(relay),
                    Err(error) => tracing::warn!(port, %error, "a seal cannot reach a port"),
                }
            }
        }
    }

    fn lead_out(&self, port: u16, closed: HostPorts) -> io::Result<Relay> {
        Relay::new(bound(port, |address| self.socket(address))?, Arc::clone(&self.turns), move |client| {
            let is_closed = closed.reserved.contains(port) || closed.published.contains(port);
            async move {
                let address = client.local_addr().ok()?;
                let server = if is_closed { None } else { dial(address, socket_outside).await };
                Some((client, server))
            }
        })
    }

    fn ask_for(&self, request: u8) -> io::Result<OwnedFd> {
        let mut holder = self.holder.lock();
        let (launcher, _) = holder.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        let reply = launcher.channel().write_all(&[request]).and_then(|()| launcher.done());
        reply.inspect_err(|_| *holder = None)?.ok_or_else(|| io::ErrorKind::Unsupported.into())
    }
}

pub(crate) fn socket_outside(address: SocketAddr) -> io::Result<TcpSocket> {
    if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }
}

/// Sockets on both loopback addresses, or on the first if the machine has no IPv6.
fn bound(port: u16, socket: impl Fn(SocketAddr) -> io::Result<TcpSocket>) -> io::Result<Vec<TcpSocket>> {
    let bind = |address| {
        let socket = socket(address)?;
        socket.set_reuseaddr(true)?;
        socket.bind(address).map(|()| socket)
    };
    let first = bind((Ipv4Addr::LOCALHOST, port).into())?;
    match bind((Ipv6Addr::LOCALHOST, port).into()) {
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => Err(error),
        second => Ok([first].into_iter().chain(second).collect()),
    }
}

/// A relay accepts on both loopback addresses, so its client cannot try the other one itself.
async fn dial(first: SocketAddr, socket: impl Fn(SocketAddr) -> io::Result<TcpSocket>) -> Option<TcpStream> {
    let mut second = first;
    second.set_ip(if first.is_ipv4() { Ipv6Addr::LOCALHOST.into() } else { Ipv4Addr::LOCALHOST.into() });
    for address in [first, second] {
        if let Ok(socket) = socket(address)
            && let Some(stream) = connect(socket, address).await
        {
            return Some(stream);
        }
    }
    None
}

pub(crate) async fn connect(socket: TcpSocket, address: SocketAddr) -> Option<TcpStream> {
    let stream = socket.connect(address).await.ok()?;
    // Polling a closed port now and then connects a socket to itself, which would keep the server off it.
    if stream.local_addr().ok()? == address {
        _ = stream.set_zero_linger();
        return None;
    }
    Some(stream)
}

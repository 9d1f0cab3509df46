//! The kernel's own list of listening sockets, through `sock_diag(7)`.
//!
//! The `listeners` crate reads every connection and every descriptor on the machine, which takes half
//! as long as Python's server needs to start. This is quick enough to ask with every probe.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;

use netlink_packet_core::{NLM_F_DUMP, NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
use netlink_packet_sock_diag::{AF_INET, AF_INET6, IPPROTO_TCP, SockDiagMessage};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use super::children;

/// Whether binding a loopback address fails beside a listener on all interfaces.
pub(crate) const BIND_SEES_WILDCARDS: bool = true;
/// The most that the kernel puts in one datagram.
const REPLY_BYTES: usize = 32 << 10;

/// A listening socket's address and inode.
type Socket = (SocketAddr, u32);

/// Differs once any listener on the port has been replaced. `None` where that is not quick to find out.
pub(crate) fn fingerprint(port: u16) -> Option<Vec<u32>> {
    Some(listening_on(port)?.into_iter().map(|(_, inode)| inode).collect())
}

/// Where the port is listened on, if it is, and only by descendants of `root`. `None` says nothing.
pub(crate) fn if_all_held_below(root: u32, port: u16) -> Option<Vec<SocketAddr>> {
    let sockets = listening_on(port).filter(|sockets| !sockets.is_empty())?;
    let held = held_below(root)?;
    sockets.into_iter().map(|(address, inode)| held.contains(&inode).then_some(address)).collect()
}

/// The inodes of the sockets that descendants of `root` have open. `None` if the kernel lists none of those.
pub(crate) fn held_below(root: u32) -> Option<HashSet<u32>> {
    let mut below = children::below(root).peekable();
    below.peek().is_some().then(|| below.flat_map(held_by).collect())
}

/// The listeners in the network namespace in which this `sock_diag` socket was made.
pub(crate) fn listed_by(kernel: &OwnedFd) -> Option<Vec<Socket>> {
    let mut sockets = dump(kernel, AF_INET, SocketId::new_v4())?;
    // A machine may have no IPv6.
    sockets.extend(dump(kernel, AF_INET6, SocketId::new_v6()).unwrap_or_default());
    Some(sockets)
}

/// `None` if the kernel or a sandbox does not offer the list.
fn listening_on(port: u16) -> Option<Vec<Socket>> {
    let (domain, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    let kernel = rustix::net::socket_with(domain, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
    let mut sockets = listed_by(&kernel)?;
    sockets.retain(|(address, _)| address.port() == port);
    Some(sockets)
}

/// The inodes of the sockets that a process has open.
fn held_by(pid: u32) -> impl Iterator<Item = u32> {
    std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().filter_map(|descriptor| {
        let link = std::fs::read_link(descriptor.path()).ok()?;
        link.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    })
}

fn dump(kernel: &OwnedFd, family: u8, socket_id: SocketId) -> Option<Vec<Socket>> {
    rustix::net::send(kernel, &request(family, socket_id), SendFlags::empty()).ok()?;
    let (mut sockets, mut buffer) = (Vec::new(), vec![0; REPLY_BYTES]);
    loop {
        // The kernel makes each part of its answer within the call, so there is nothing to wait for.
        let (length, _) = rustix::net::recv(kernel, &mut buffer[..], RecvFlags::DONTWAIT).ok()?;
        let mut messages = buffer.get(..length).filter(|messages| !messages.is_empty())?;
        while !messages.is_empty() {
            let message = NetlinkMessage::<SockDiagMessage>::deserialize(messages).ok()?;
            match message.payload {
                NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(response)) => {
                    let (id, inode) = (&response.header.socket_id, response.header.inode);
                    sockets.push(((id.source_address, id.source_port).into(), inode));
                }
                NetlinkPayload::Done(done) if done.code == 0 => return Some(sockets),
                _ => return None,
            }
            messages =
                messages.get((message.header.length as usize).next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

fn request(family: u8, socket_id: SocketId) -> Vec<u8> {
    let (extensions, states) = (ExtensionFlags::empty(), StateFlags::LISTEN);
    let request = InetRequest { family, protocol: IPPROTO_TCP, extensions, states, socket_id };
    let mut message =
        NetlinkMessage::new(NetlinkHeader::default(), SockDiagMessage::InetRequest(request).into());
    message.header.flags = NLM_F_REQUEST | NLM_F_DUMP;
    message.finalize();
    let mut bytes = vec![0; message.buffer_len()];
    message.serialize(&mut bytes);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_is_found_with_its_address_and_its_process() {
        for host in ["127.0.0.1", "::1"] {
            let listener = std::net::TcpListener::bind((host, 0)).unwrap();
            let address = listener.local_addr().unwrap();
            let sockets = listening_on(address.port()).unwrap();
            let socket = sockets.iter().find(|socket| socket.0 == address).unwrap();
            assert!(held_by(std::process::id()).any(|inode| inode == socket.1));
        }
    }
}

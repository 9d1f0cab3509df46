//! Linux's own list of listening sockets, through `sock_diag(7)`.
//!
//! The `listeners` crate reads every connection and every descriptor on the machine, which takes half
//! as long as Python's server needs to start. This is quick enough to ask with every probe.

use std::net::{IpAddr, SocketAddr};

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NLMSG_DONE: u16 = 3;
const REQUEST_AND_DUMP: u16 = 0x301;
const IPPROTO_TCP: u8 = 6;
const LISTENING: u32 = 1 << 10;
const HEADER_BYTES: usize = 16;
const REQUEST_BYTES: usize = HEADER_BYTES + 56;
/// The most that the kernel puts in one datagram.
const REPLY_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub(super) struct Socket {
    pub address: SocketAddr,
    pub inode: u32,
}

/// Every listening TCP socket, or `None` if the kernel or a sandbox does not offer the list.
pub(super) fn listening() -> Option<Vec<Socket>> {
    let mut sockets = dump(AddressFamily::INET)?;
    // A machine may have no IPv6.
    sockets.extend(dump(AddressFamily::INET6).unwrap_or_default());
    Some(sockets)
}

/// The inodes of the sockets that a process has open.
pub(super) fn held_by(pid: u32) -> impl Iterator<Item = u32> {
    std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().filter_map(|descriptor| {
        let link = std::fs::read_link(descriptor.path()).ok()?;
        link.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    })
}

fn dump(family: AddressFamily) -> Option<Vec<Socket>> {
    let (domain, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    let kernel = rustix::net::socket_with(domain, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
    rustix::net::send(&kernel, &request(family), SendFlags::empty()).ok()?;
    let (mut sockets, mut buffer) = (Vec::new(), vec![0; REPLY_BYTES]);
    loop {
        // The kernel makes each part of its answer within the call, so there is nothing to wait for.
        let (length, _) = rustix::net::recv(&kernel, &mut buffer[..], RecvFlags::DONTWAIT).ok()?;
        let mut messages = buffer.get(..length).filter(|messages| !messages.is_empty())?;
        while !messages.is_empty() {
            let length = u32::from_ne_bytes(field(messages, 0)?) as usize;
            let body = messages.get(HEADER_BYTES..length)?;
            match u16::from_ne_bytes(field(messages, 4)?) {
                SOCK_DIAG_BY_FAMILY => sockets.push(parse(body, family)?),
                // Its body is an error number.
                NLMSG_DONE if field(body, 0)? == [0; 4] => return Some(sockets),
                _ => return None,
            }
            messages = messages.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

/// An `nlmsghdr` and an `inet_diag_req_v2`.
fn request(family: AddressFamily) -> Vec<u8> {
    let mut bytes = (REQUEST_BYTES as u32).to_ne_bytes().to_vec();
    bytes.extend([SOCK_DIAG_BY_FAMILY, REQUEST_AND_DUMP].map(u16::to_ne_bytes).as_flattened());
    bytes.resize(HEADER_BYTES, 0);
    bytes.extend([family.as_raw() as u8, IPPROTO_TCP, 0, 0]);
    bytes.extend(LISTENING.to_ne_bytes());
    bytes.resize(REQUEST_BYTES, 0);
    bytes
}

/// Reads an `inet_diag_msg`.
fn parse(body: &[u8], family: AddressFamily) -> Option<Socket> {
    let port = u16::from_be_bytes(field(body, 4)?);
    let ip: IpAddr = match family {
        AddressFamily::INET => field::<4>(body, 8)?.into(),
        _ => field::<16>(body, 8)?.into(),
    };
    Some(Socket { address: (ip, port).into(), inode: u32::from_ne_bytes(field(body, 68)?) })
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_is_found_with_its_address_and_its_process() {
        for host in ["127.0.0.1", "::1"] {
            let listener = std::net::TcpListener::bind((host, 0)).unwrap();
            let address = listener.local_addr().unwrap();
            let socket = listening().unwrap().into_iter().find(|socket| socket.address == address).unwrap();
            assert!(held_by(std::process::id()).any(|inode| inode == socket.inode));
        }
    }
}

//! Holds a seal's user and network namespaces, and makes sockets in them for the host.
//!
//! A socket stays in the namespace in which it was made, so the host can listen and connect in there.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::parent_id;
use std::time::Duration;

use super::channel::Channel;
use super::protocol::{DONE, SOCKET_LIST, TCP_V4, TCP_V6};
use super::{during, sys};

const INET: i32 = 2;
const INET6: i32 = 10;
const NETLINK: i32 = 16;
const STREAM: i32 = 1;
const DATAGRAM: i32 = 2;
const SOCK_DIAG: i32 = 4;
/// A host that has forked leaves the channel open when it dies, so its pid is watched as well.
const HOST_CHECK: Duration = Duration::from_millis(500);

pub(super) fn hold(host: &Channel) -> io::Result<()> {
    let host_pid = parent_id();
    sys::unshare(sys::NEW_USERS | sys::NEW_NETWORK).map_err(during("making a user namespace"))?;
    sys::socket(INET, DATAGRAM, 0)
        .and_then(|socket| sys::bring_up_loopback(socket.as_fd()))
        .map_err(during("setting up the network of a user namespace"))?;
    host.send(DONE, None)?;
    host.stream().set_read_timeout(Some(HOST_CHECK))?;
    while parent_id() == host_pid {
        let mut request = [0];
        let socket = match host.stream().read_exact(&mut request).map(|()| request) {
            Ok([TCP_V4]) => sys::socket(INET, STREAM, 0),
            Ok([TCP_V6]) => sys::socket(INET6, STREAM, 0),
            Ok([SOCKET_LIST]) => sys::socket(NETLINK, DATAGRAM, SOCK_DIAG),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
            _ => break,
        };
        // A machine may have no IPv6, and the reply then has no socket.
        host.send(DONE, socket.as_ref().ok().map(AsFd::as_fd))?;
    }
    Ok(())
}

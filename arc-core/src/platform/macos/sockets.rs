//! Listening sockets. There is no quick list of them, so callers fall back on a scan.

use std::net::SocketAddr;

/// BSD lets a bind succeed beside a listener on all interfaces, which only a connection reveals.
pub(crate) const BIND_SEES_WILDCARDS: bool = false;

pub(crate) fn fingerprint(_port: u16) -> Option<Vec<u32>> {
    None
}

pub(crate) fn if_all_held_below(_root: u32, _port: u16) -> Option<Vec<SocketAddr>> {
    None
}

pub(crate) fn held_below(_root: u32) -> Option<std::collections::HashSet<u32>> {
    None
}

pub(crate) fn listed_by(_kernel: &std::os::fd::OwnedFd) -> Option<Vec<(SocketAddr, u32)>> {
    None
}

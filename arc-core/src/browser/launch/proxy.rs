//! The proxy to which a browser sends every connection that it may not make itself.

use std::net::Ipv4Addr;

use tokio::net::TcpSocket;

use crate::browser::error::{Error, Result};
use crate::seal::{Seal, SocksProxy};

pub(super) enum Proxy {
    /// Bound and never listening, so it refuses everything, on a port that nobody else can take.
    Refusing { _socket: TcpSocket, port: u16 },
    /// It carries every connection, and only into the seal.
    Sealed(SocksProxy),
}

impl Proxy {
    /// It blocks.
    pub(super) fn new(seal: Option<&Seal>) -> Result<Self> {
        let socket = TcpSocket::new_v4().map_err(Error::Launch)?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).map_err(Error::Launch)?;
        let port = socket.local_addr().map_err(Error::Launch)?.port();
        Ok(match seal {
            Some(seal) => Self::Sealed(SocksProxy::new(seal, socket, port)?),
            None => Self::Refusing { _socket: socket, port },
        })
    }

    pub(super) fn port(&self) -> u16 {
        match self {
            Self::Refusing { port, .. } => *port,
            Self::Sealed(proxy) => proxy.port,
        }
    }
}

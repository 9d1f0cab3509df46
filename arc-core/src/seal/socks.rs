//! The proxy through which a sealed browser makes every connection. It speaks SOCKS5, and leads only into the seal.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use super::handle::Seal;
use super::network::Network;
use super::relay::Relay;
use crate::error::{Error, Result};

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
/// Chromium sends every host as a name, even an address.
const CONNECT_BY_NAME: [u8; 4] = [VERSION, 1, 0, 3];
const SUCCEEDED: u8 = 0;
const REFUSED: u8 = 5;

/// Dropping it closes its connections.
#[derive(Debug)]
pub(crate) struct SocksProxy {
    pub port: u16,
    _relay: Relay,
}

impl SocksProxy {
    /// Listens on a socket that is bound to `port`. It blocks.
    pub(crate) fn new(seal: &Seal, socket: TcpSocket, port: u16) -> Result<Self> {
        let network = seal.network()?;
        let relay = Relay::new(vec![socket], Arc::clone(&network.turns), move |mut client| {
            let network = Arc::clone(&network);
            async move { greet(&mut client, &network).await.ok()?.map(|server| (client, Some(server))) }
        });
        Ok(Self { port, _relay: relay.map_err(Error::internal)? })
    }
}

async fn greet(client: &mut TcpStream, network: &Network) -> io::Result<Option<TcpStream>> {
    if client.read_u8().await? != VERSION {
        return Ok(None);
    }
    let _methods = counted_bytes(client).await?;
    client.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    if client.read_u32().await?.to_be_bytes() != CONNECT_BY_NAME {
        return Ok(None);
    }
    let (host, port) = (counted_bytes(client).await?, client.read_u16().await?);
    let address: Option<IpAddr> = match &host[..] {
        b"127.0.0.1" | b"localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        b"::1" | b"[::1]" => Some(Ipv6Addr::LOCALHOST.into()),
        _ => None,
    };
    let server = match address {
        Some(address) => network.dial(SocketAddr::new(address, port)).await,
        None => None,
    };
    let status = if server.is_some() { SUCCEEDED } else { REFUSED };
    client.write_all(&[VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(server)
}

async fn counted_bytes(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await.map(|_| bytes)
}

//! Keeps other users, programs and pages from commanding the driver, whose port they can find.

// Compiled on its own by the build script. This puts it under rustfmt and clippy too.
#[cfg(test)]
#[expect(dead_code, reason = "only the driver calls it")]
mod library;
mod protocol;

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use hyper_util::rt::TokioIo;
pub(super) use protocol::GREETING;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

/// Empty on macOS, and if the build had no linker for its target.
static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/driver-guard"));
/// From the driver's working folder, whose own path may hold what separates the entries of `LD_PRELOAD`.
const LIBRARY_PATH: &str = "./driver-guard.so";

#[derive(Clone)]
pub(super) struct Guard {
    secret: String,
    /// Whether the library checks the secret. Otherwise it is the driver's URL prefix, which keeps out only pages.
    pub preloaded: bool,
}

impl Guard {
    pub(super) fn new(preload: bool) -> io::Result<Self> {
        let mut random = [0; protocol::TOKEN_BYTES / 2];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let secret = crate::text::hex(&random);
        Ok(Self { secret, preloaded: preload && !LIBRARY.is_empty() })
    }

    /// Adds what a driver that runs in `folder` needs.
    pub(super) fn install(
        &self,
        folder: &Path,
        argv: &mut Vec<OsString>,
        variables: &mut Vec<(OsString, OsString)>,
    ) -> io::Result<()> {
        if !self.preloaded {
            argv.push(format!("--url-base=/{}", self.secret).into());
            return Ok(());
        }
        let token = (&*protocol::TOKEN_VARIABLE.to_string_lossy()).into();
        variables.extend([("LD_PRELOAD".into(), LIBRARY_PATH.into()), (token, self.secret.as_str().into())]);
        std::fs::write(folder.join(LIBRARY_PATH), LIBRARY)
    }

    /// The URL of a driver at this address, and how to connect to it.
    pub(super) fn client(&self, address: SocketAddr) -> (String, Connector) {
        let (token, prefix) = if self.preloaded {
            (self.secret.clone(), String::new())
        } else {
            (String::new(), format!("{}/", self.secret))
        };
        (format!("http://{address}/{prefix}"), Connector { address, token })
    }
}

/// Begins each connection with the token.
#[derive(Clone)]
pub(super) struct Connector {
    address: SocketAddr,
    token: String,
}

impl tower_service::Service<hyper::Uri> for Connector {
    type Response = TokioIo<TcpStream>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: hyper::Uri) -> Self::Future {
        let Self { address, token } = self.clone();
        Box::pin(async move {
            let mut stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            stream.write_all(token.as_bytes()).await?;
            Ok(TokioIo::new(stream))
        })
    }
}

use std::io;
use std::time::Duration;

use arc_core::{Code, Envelope, Error, Result};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

use super::launch::{HANDOVER_TIMEOUT, launch};
use super::protocol::{self, Ask, Frame, Hello, MAX_LINE_BYTES, VERSION};
use super::socket;
use crate::home::Home;

const HELLO_DEADLINE: Duration = Duration::from_secs(20);

/// One connection to the daemon, good for one request. Dropping it cancels that.
#[derive(Debug)]
pub struct Client {
    stream: BufReader<UnixStream>,
    hello: Hello,
}

/// What the daemon sends before its answer.
#[derive(Debug)]
pub enum Update {
    Progress(String),
    Item(Value),
}

impl Client {
    /// Connects if a daemon runs.
    pub async fn connect(home: &Home) -> Result<Option<Self>> {
        use io::ErrorKind::*;
        let mut stream = match socket::connect(home) {
            Ok(stream) => BufReader::new(stream),
            Err(error) if error.kind() == PermissionDenied && home.socket().exists() => {
                return Err(home.unusable(error));
            }
            Err(_) => return Ok(None),
        };
        match tokio::time::timeout(HELLO_DEADLINE, protocol::read(&mut stream)).await {
            Ok(Ok(hello)) => Ok(Some(Self { stream, hello })),
            // It was on its way out.
            Ok(Err(error)) if matches!(error.kind(), UnexpectedEof | ConnectionReset) => Ok(None),
            Ok(Err(error)) => {
                Err(home.unusable(format!("something other than Arc is on its socket ({error})")))
            }
            Err(_) => {
                let pid = stream.get_ref().peer_cred().ok().and_then(|peer| peer.pid()).unwrap_or_default();
                Err(Error::new(Code::Timeout, "the daemon does not answer")
                    .with_hint(format!("end it with: kill -9 {pid}")))
            }
        }
    }

    /// Connects, starting the daemon if none runs. Of many that race, one starts it.
    pub async fn start(home: &Home) -> Result<Self> {
        if let Some(client) = Self::connect(home).await? {
            return Ok(client);
        }
        let _starting = socket::lock(&home.start_lock(), HANDOVER_TIMEOUT * 2)
            .await
            .map_err(|error| home.unusable(error))?;
        if let Some(client) = Self::connect(home).await? {
            return Ok(client);
        }
        launch(home).await?;
        Self::connect(home).await?.ok_or_else(lost)
    }

    pub fn version(&self) -> &str {
        &self.hello.version
    }

    /// Whether the daemon's executable has been replaced since it started.
    pub fn is_outdated(&self) -> bool {
        self.hello.outdated
    }

    /// Sends the request and waits for its answer, or for the end of its stream.
    pub async fn ask(mut self, ask: &Ask, mut on_update: impl FnMut(Update)) -> Result<Envelope> {
        if self.version() != VERSION && !matches!(ask, Ask::Status | Ask::Stop) {
            let message =
                format!("the daemon is version {}, and this arc is version {VERSION}", self.version());
            return Err(Error::new(Code::Unsupported, message)
                .with_hint("run `arc daemon stop`, which also ends its previews, and try again"));
        }
        let line = request_line(ask)?;
        self.stream.get_mut().write_all(&line).await.map_err(|_| lost())?;
        let envelope = loop {
            match protocol::read(&mut self.stream).await.map_err(|_| lost())? {
                Frame::Progress(doing) => on_update(Update::Progress(doing)),
                Frame::Item(item) => on_update(Update::Item(item)),
                Frame::Done(envelope) => break envelope,
            }
        };
        if matches!(ask, Ask::Stop) {
            // The daemon keeps this connection until its process ends.
            let _ = tokio::time::timeout(HANDOVER_TIMEOUT, self.stream.read_u8()).await;
        }
        Ok(envelope)
    }
}

fn lost() -> Error {
    Error::new(Code::Cancelled, "the daemon ended before it answered, and its previews and browsers with it")
        .with_hint("try again, which starts a new one")
}

/// Refuses here what would be too much for the daemon, on which other clients depend.
fn request_line(ask: &Ask) -> Result<Vec<u8>> {
    let line = protocol::line(ask).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => {
            Error::new(Code::TooLarge, format!("the request is over {} MiB", MAX_LINE_BYTES >> 20))
        }
        _ => lost(),
    })?;
    arc_core::tools::check_json_size(&line).map(|()| line)
}

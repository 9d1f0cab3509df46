//! What the driver and the browser print while they start.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Lines, Take};

use super::{BrowserError, Result};
use crate::process::Output;
use crate::text;

const MAX_BYTES: u64 = 64 << 10;

pub(super) struct Greeting {
    lines: Lines<BufReader<Take<Output>>>,
    /// The line that best explains a failure: the first fatal one, or else the last.
    telling: String,
}

impl Greeting {
    pub(super) fn new(output: Output) -> Self {
        Self { lines: BufReader::new(output.take(MAX_BYTES)).lines(), telling: String::new() }
    }

    /// The port on which the driver listens.
    pub(super) async fn port(&mut self) -> Result<u16> {
        while let Some(line) = self.line().await {
            if line.contains("port not available") {
                return Err(BrowserError::PortTaken);
            }
            if let Some((_, port)) = line.split_once("started successfully on port ") {
                let Ok(port) = port.trim_end_matches('.').parse() else { break };
                self.telling.clear();
                return Ok(port);
            }
        }
        Err(self.failure("chromedriver named no port"))
    }

    /// Reads on, and never returns.
    pub(super) async fn listen<T>(&mut self) -> T {
        while self.line().await.is_some() {}
        std::future::pending().await
    }

    async fn line(&mut self) -> Option<String> {
        let line = self.lines.next_line().await.ok()??;
        if !line.trim().is_empty() && !self.telling.contains("FATAL") {
            self.telling.clone_from(&line);
        }
        Some(line)
    }

    pub(super) fn failure(&self, cause: &str) -> BrowserError {
        let said = if self.telling.is_empty() { "" } else { "; its output has: " };
        let (cause, telling) = (text::inline(cause, 600), text::inline(&self.telling, 600));
        BrowserError::Unstarted(format!("{cause}{said}{telling}"))
    }

    /// Throws away all that is printed from now on, so that neither program blocks.
    pub(super) fn discard(self) {
        let mut rest = self.lines.into_inner().into_inner().into_inner();
        tokio::spawn(async move { tokio::io::copy(&mut rest, &mut tokio::io::sink()).await });
    }
}

//! What the driver and the browser print while they start.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Lines, Take};

use super::guard::GREETING;
use crate::browser::error::{Error, Result};
use crate::process::Output;
use crate::text;

const MAX_BYTES: u64 = 64 << 10;
const SANDBOX_FAILURES: [&str; 4] =
    ["No usable sandbox", "SUID sandbox helper", "Failed to move to new", "Failed to initialize sandbox"];

/// Why a driver did not give a browser.
pub(super) enum StartError {
    /// The driver picks a port that is free on `::1`, and exits if that one is taken on 127.0.0.1.
    PortTaken,
    /// It did not load the guard library, as when it is confined or its folder allows no programs.
    Unguarded,
    Fatal(Error),
}

impl From<Error> for StartError {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) struct StartupOutput {
    lines: Lines<BufReader<Take<Output>>>,
    /// The line that best explains a failure: the first fatal one, or else the last.
    explanation: String,
    pub is_guarded: bool,
    lacks_sandbox: bool,
}

impl StartupOutput {
    pub(super) fn new(output: Output) -> Self {
        Self {
            lines: BufReader::new(output.take(MAX_BYTES)).lines(),
            explanation: String::new(),
            is_guarded: false,
            lacks_sandbox: false,
        }
    }

    /// The port on which the driver listens.
    pub(super) async fn port(&mut self) -> Result<u16, StartError> {
        while let Some(line) = self.line().await {
            if line.contains("port not available") {
                return Err(StartError::PortTaken);
            }
            if let Some((_, port)) = line.split_once("started successfully on port ") {
                let Ok(port) = port.trim_end_matches('.').parse() else { break };
                self.explanation.clear();
                return Ok(port);
            }
        }
        Err(self.failure("chromedriver named no port".into()).into())
    }

    /// Reads on, and never returns.
    pub(super) async fn listen<T>(&mut self) -> T {
        while self.line().await.is_some() {}
        std::future::pending().await
    }

    async fn line(&mut self) -> Option<String> {
        let line = self.lines.next_line().await.ok()??;
        self.is_guarded |= line == GREETING.trim_end();
        self.lacks_sandbox |= SANDBOX_FAILURES.iter().any(|words| line.contains(words));
        if !line.trim().is_empty() && line != GREETING.trim_end() && !self.explanation.contains("FATAL") {
            self.explanation.clone_from(&line);
        }
        Some(line)
    }

    pub(super) fn failure(&self, source: Box<dyn std::error::Error + Send + Sync>) -> Error {
        if self.lacks_sandbox {
            return Error::NoSandbox;
        }
        Error::ExitedAtStart { source, output: text::inline(&self.explanation, 600) }
    }

    /// Throws away all that is printed from now on, so that neither program blocks.
    pub(super) fn discard(self) {
        let mut rest = self.lines.into_inner().into_inner().into_inner();
        tokio::spawn(async move { tokio::io::copy(&mut rest, &mut tokio::io::sink()).await });
    }
}

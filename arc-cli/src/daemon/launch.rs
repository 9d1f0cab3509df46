//! Starting the daemon from a client.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use arc_core::{Code, Envelope, Error, Result};

use crate::home::Home;
use crate::platform;

/// Long enough for an earlier daemon to finish stopping its processes.
pub const HANDOVER_TIMEOUT: Duration = Duration::from_secs(30);

/// Starts a daemon and waits until it listens. The caller holds the start lock.
pub async fn launch(home: &Home) -> Result<()> {
    let spawn = || {
        let log = platform::private_file(&home.log())?;
        log.set_len(0)?;
        platform::withhold_descriptors();
        let mut daemon = Command::new(own_executable()?);
        daemon.args(["daemon", "run"]).env("ARC_HOME", home.path()).current_dir("/");
        daemon.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn()
    };
    let mut daemon = spawn().map_err(|error| home.unusable(error))?;

    // A thread of its own, since it stays to reap the daemon when the client lives long, as `arc mcp` does.
    let (report, reported) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        let line = daemon.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next()?.ok());
        let _ = report.send(line.and_then(|line| serde_json::from_str::<Envelope>(&line).ok()));
        daemon.wait()
    });
    match tokio::time::timeout(HANDOVER_TIMEOUT + Duration::from_secs(5), reported).await {
        Ok(Ok(Some(envelope))) => envelope.into_result().map(drop),
        _ => Err(Error::new(Code::StartFailed, "the daemon did not start")
            .with_hint(format!("its log is {}", home.log().display()))),
    }
}

/// The path of this program, which names its successor once it has been upgraded in place.
pub fn own_executable() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(path
        .to_str()
        .and_then(|path| path.strip_suffix(" (deleted)"))
        .map_or_else(|| path.clone(), PathBuf::from))
}

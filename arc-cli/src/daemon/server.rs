//! The daemon's life: taking the state directory, accepting connections, and ending.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use arc_core::{Envelope, Host, Result};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::attachments::Attachments;
use super::launch::{PATIENCE, own_executable};
use super::{connection, socket};
use crate::desk::Desk;
use crate::home::Home;

const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(60 * 60);
/// How long clients get to read their last frame.
const FAREWELL: Duration = Duration::from_secs(2);

/// What the connections share.
#[derive(Debug)]
pub struct Daemon {
    pub host: Arc<Host>,
    pub home: Home,
    pub attachments: Attachments,
    pub desk: tokio::sync::Mutex<Weak<Desk>>,
    /// Cancelled to make the daemon end.
    pub stop: CancellationToken,
    /// Cancelled once all that it started is gone.
    pub stopped: CancellationToken,
    last_used: Mutex<Instant>,
    executable: Witness,
}

/// A path and the file that was there, to tell later whether it still is.
#[derive(Debug)]
struct Witness(PathBuf, Option<(u64, u64)>);

impl Witness {
    fn new(path: PathBuf) -> Self {
        let identity = Self::identity(&path);
        Self(path, identity)
    }

    fn identity(path: &Path) -> Option<(u64, u64)> {
        path.metadata().ok().map(|file| (file.dev(), file.ino()))
    }

    fn is_replaced(&self) -> bool {
        Self::identity(&self.0) != self.1
    }
}

/// Runs the daemon in this process. Its one line on stdout tells the client that started it how that went.
pub async fn serve(home: Home) -> Result<()> {
    // Fails for a process that already leads its group, as when run by hand, and then should.
    let _ = rustix::process::setsid();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();

    let opened = open(home).await;
    let report = opened
        .as_ref()
        .map_or_else(|error| error.clone().into(), |_| Envelope::done("listening", Value::Null));
    let _ = writeln!(std::io::stdout(), "{}", serde_json::json!(report));
    let (daemon, listener) = opened?;

    let (socket, connections) = (Witness::new(daemon.home.socket()), TaskTracker::new());
    tokio::select! {
        () = accept(&daemon, &listener, &connections) => {}
        () = daemon.stop.cancelled() => {}
        () = unneeded(&daemon, &socket, &connections) => {}
        () = signalled(SignalKind::terminate()) => {}
        () = signalled(SignalKind::interrupt()) => {}
    }
    if !socket.is_replaced() {
        let _ = std::fs::remove_file(daemon.home.socket());
    }
    drop(listener);
    daemon.host.shutdown().await;
    daemon.stopped.cancel();
    connections.close();
    let _ = tokio::time::timeout(FAREWELL, connections.wait()).await;
    Ok(())
}

async fn open(home: Home) -> Result<(Arc<Daemon>, UnixListener)> {
    let running = socket::lock(&home.run_lock(), PATIENCE).await.map_err(|error| home.unusable(error))?;
    // The next daemon may start only when this process has ended.
    std::mem::forget(running);
    let host = Arc::new(Host::builder().state_dir(home.path()).build()?);
    let listener = socket::bind(&home).map_err(|error| home.unusable(error))?;
    let daemon = Daemon {
        host,
        home,
        attachments: Attachments::default(),
        desk: tokio::sync::Mutex::default(),
        stop: CancellationToken::new(),
        stopped: CancellationToken::new(),
        last_used: Mutex::new(Instant::now()),
        executable: Witness::new(own_executable().unwrap_or_default()),
    };
    Ok((Arc::new(daemon), listener))
}

async fn accept(daemon: &Arc<Daemon>, listener: &UnixListener, connections: &TaskTracker) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let daemon = Arc::clone(daemon);
                connections.spawn(async move {
                    connection::serve(&daemon, stream).await;
                    *daemon.last_used.lock() = Instant::now();
                });
            }
            // Out of descriptors, most likely, which passes as connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Resolves when the daemon has been idle for long, or can no longer be reached.
async fn unneeded(daemon: &Daemon, socket: &Witness, connections: &TaskTracker) {
    let configured = std::env::var("ARC_IDLE_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    let limit = configured.map_or(DEFAULT_IDLE_LIMIT, Duration::from_secs);
    loop {
        tokio::time::sleep((limit / 4).clamp(Duration::from_millis(250), Duration::from_secs(5))).await;
        if !connections.is_empty() || !daemon.host.is_idle() {
            *daemon.last_used.lock() = Instant::now();
        }
        if socket.is_replaced() || daemon.last_used.lock().elapsed() > limit.max(Duration::from_millis(500)) {
            return;
        }
    }
}

async fn signalled(kind: SignalKind) {
    match signal(kind) {
        Ok(mut signal) => drop(signal.recv().await),
        Err(_) => std::future::pending().await,
    }
}

impl Daemon {
    pub fn is_outdated(&self) -> bool {
        self.executable.is_replaced()
    }
}

//! The daemon's life: taking the state directory, accepting connections, and ending.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_core::{Envelope, Host, Result};
use serde_json::Value;
use tokio::net::UnixListener;
use tokio_util::task::TaskTracker;

use super::launch::HANDOVER_TIMEOUT;
use super::state::{Daemon, TrackedFile};
use super::{connection, socket};
use crate::home::Home;
use crate::{other_homes, output, platform};

const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(60 * 60);
/// How long clients get to read their last frame.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// Runs the daemon in this process. Its one line on stdout tells the client that started it how that went.
pub async fn serve(home: Home) -> Result<()> {
    platform::detach();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();

    let opened = open(home).await;
    let report = opened
        .as_ref()
        .map_or_else(|error| error.clone().into(), |_| Envelope::done("listening", Value::Null));
    let _ = writeln!(std::io::stdout(), "{}", output::json(&report));
    let (daemon, listener) = opened?;

    let (socket, connections) = (TrackedFile::new(daemon.home.socket()), TaskTracker::new());
    tokio::select! {
        () = accept(&daemon, &listener, &connections) => {}
        () = daemon.stop.cancelled() => {}
        () = unneeded(&daemon, &socket, &connections) => {}
        () = platform::shutdown_signal() => {}
    }
    if !socket.is_replaced().await {
        let _ = std::fs::remove_file(daemon.home.socket());
    }
    drop(listener);
    daemon.host.shutdown().await;
    daemon.stopped.cancel();
    connections.close();
    let _ = tokio::time::timeout(DRAIN_TIMEOUT, connections.wait()).await;
    Ok(())
}

async fn open(home: Home) -> Result<(Arc<Daemon>, UnixListener)> {
    let running =
        socket::lock(&home.run_lock(), HANDOVER_TIMEOUT).await.map_err(|error| home.unusable(error))?;
    // The next daemon may start only when this process has ended.
    std::mem::forget(running);
    let host = Host::builder().state_dir(home.path()).build()?;
    other_homes::register(&home, &host);
    let listener = socket::bind(&home).map_err(|error| home.unusable(error))?;
    Ok((Arc::new(Daemon::new(host, home)), listener))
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
async fn unneeded(daemon: &Daemon, socket: &TrackedFile, connections: &TaskTracker) {
    let configured = std::env::var("ARC_IDLE_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    let limit = configured.map_or(DEFAULT_IDLE_LIMIT, Duration::from_secs);
    loop {
        tokio::time::sleep((limit / 4).clamp(Duration::from_millis(250), Duration::from_secs(5))).await;
        if !connections.is_empty() || !daemon.host.is_idle() {
            *daemon.last_used.lock() = Instant::now();
        }
        let is_idle = daemon.last_used.lock().elapsed() > limit.max(Duration::from_millis(500));
        if is_idle || socket.is_replaced().await {
            return;
        }
    }
}

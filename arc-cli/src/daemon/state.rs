//! What a daemon's connections share.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use arc_core::Host;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::attachments::Attachments;
use super::launch::own_executable;
use crate::desk::Desk;
use crate::home::Home;
use crate::platform;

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
    pub last_used: Mutex<Instant>,
    pub executable: TrackedFile,
}

impl Daemon {
    pub fn new(host: Host, home: Home) -> Self {
        Self {
            host: Arc::new(host),
            home,
            attachments: Attachments::default(),
            desk: tokio::sync::Mutex::default(),
            stop: CancellationToken::new(),
            stopped: CancellationToken::new(),
            last_used: Mutex::new(Instant::now()),
            executable: TrackedFile::new(own_executable().unwrap_or_default()),
        }
    }
}

/// A path and the file that was there, to tell later whether it still is.
#[derive(Debug, Clone)]
pub struct TrackedFile {
    path: PathBuf,
    id: Option<(u64, u64)>,
}

impl TrackedFile {
    pub fn new(path: PathBuf) -> Self {
        Self { id: platform::file_id(&path), path }
    }

    pub async fn is_replaced(&self) -> bool {
        let Self { path, id } = self.clone();
        tokio::task::spawn_blocking(move || platform::file_id(&path) != id).await.unwrap_or_default()
    }
}

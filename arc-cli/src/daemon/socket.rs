//! The daemon's Unix socket and its lock files, which only their user can open.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use tokio::net::{UnixListener, UnixStream};

use crate::home::Home;
use crate::platform;

/// Replaces whatever a dead daemon left. The caller holds the run lock, and has started no work yet.
pub fn bind(home: &Home) -> io::Result<UnixListener> {
    match fs::remove_file(home.socket()) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => platform::bind_private(&home.socket()),
    }
}

pub fn connect(home: &Home) -> io::Result<UnixStream> {
    let stream = platform::connect(&home.socket())?;
    check_peer(&stream)?;
    Ok(stream)
}

/// Both ends check: the daemon runs programs for the client, and the client sends its environment.
pub fn check_peer(stream: &UnixStream) -> io::Result<()> {
    if platform::is_own_user(stream)? {
        Ok(())
    } else {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "its daemon belongs to another user"))
    }
}

/// Locks a file until it is dropped or the process ends.
pub async fn lock(path: &Path, timeout: Duration) -> io::Result<File> {
    let (file, deadline) = (platform::private_file(path)?, Instant::now() + timeout);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    format!("{} stays locked", path.display()),
                ));
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    }
}

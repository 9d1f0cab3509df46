//! The daemon's Unix socket and its lock files, which only their user can open.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::Mode;
use tokio::net::{UnixListener, UnixStream};

use crate::home::Home;

/// A socket's address holds 104 bytes on macOS and 108 on Linux.
const MAX_ADDRESS_BYTES: usize = 100;

/// Replaces whatever a dead daemon left. The caller holds the run lock, and has started no work yet:
/// the umask belongs to the whole process.
pub fn bind(home: &Home) -> io::Result<UnixListener> {
    if let Err(error) = fs::remove_file(home.socket())
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error);
    }
    let umask = rustix::process::umask(Mode::from_raw_mode(0o177));
    let listener = with_address(home, |address| UnixListener::bind(address));
    rustix::process::umask(umask);
    listener
}

pub fn connect(home: &Home) -> io::Result<UnixStream> {
    let stream = with_address(home, |address| std::os::unix::net::UnixStream::connect(address))?;
    stream.set_nonblocking(true)?;
    let stream = UnixStream::from_std(stream)?;
    check_peer(&stream)?;
    Ok(stream)
}

/// Both ends check: the daemon runs programs for the client, and the client sends its environment.
pub fn check_peer(stream: &UnixStream) -> io::Result<()> {
    if stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw() {
        Ok(())
    } else {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "its daemon belongs to another user"))
    }
}

fn with_address<T>(home: &Home, use_address: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let socket = home.socket();
    if socket.as_os_str().len() <= MAX_ADDRESS_BYTES {
        return use_address(&socket);
    }
    let name = socket.file_name().unwrap_or_default();
    if cfg!(target_os = "linux") {
        let folder = File::open(home.path())?;
        use_address(
            &Path::new(&format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&folder))).join(name),
        )
    } else {
        let link =
            Path::new("/tmp").join(format!("arc-{:016x}", getrandom::u64().map_err(io::Error::other)?));
        std::os::unix::fs::symlink(home.path(), &link)?;
        let outcome = use_address(&link.join(name));
        fs::remove_file(link)?;
        outcome
    }
}

/// Opens a file of the daemon's, making it and the state directory if need be.
pub fn private_file(path: &Path) -> io::Result<File> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    File::options().create(true).append(true).mode(0o600).open(path)
}

/// Locks a file until it is dropped or the process ends.
pub async fn lock(path: &Path, patience: Duration) -> io::Result<File> {
    let (file, deadline) = (private_file(path)?, Instant::now() + patience);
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

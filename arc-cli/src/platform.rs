//! Every call of the CLI's that depends on the operating system.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::LazyLock;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Access, Mode};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};

/// Where programs keep their state, from the home folder.
pub const STATE_FOLDER: &str =
    if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
/// The program that opens a URL in the user's browser.
pub const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// A socket's address holds 104 bytes on macOS and 108 on Linux.
const MAX_ADDRESS_BYTES: usize = 100;

/// The inverse of `OsString::into_encoded_bytes`.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// What tells the file at this path from one that takes its place.
pub fn file_id(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file to append to, making it and its folder if need be.
pub fn private_file(path: &Path) -> io::Result<File> {
    make_private_folder(path.parent().unwrap_or(path))?;
    File::options().create(true).append(true).mode(0o600).open(path)
}

/// Fails unless this user can make files in the folder.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK)?)
}

/// Keeps the descriptors that this process was given from the programs that it starts. A daemon that
/// held on to a pipe would keep the pipe's reader waiting.
pub fn withhold_descriptors() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

#[allow(clippy::useless_conversion, reason = "a mode has 16 bits on macOS")]
pub fn umask() -> u32 {
    // It can be read only by setting it, so that is done once, and to a mask that gives nothing away.
    static UMASK: LazyLock<Mode> = LazyLock::new(|| {
        let umask = rustix::process::umask(Mode::from_raw_mode(0o077));
        rustix::process::umask(umask);
        umask
    });
    UMASK.as_raw_mode().into()
}

pub fn nice() -> Option<i32> {
    rustix::process::getpriority_process(Some(rustix::process::getpid())).ok()
}

/// Leaves the starter's terminal. It fails for a process that already leads its group, as when run by
/// hand, and then should.
pub fn detach() {
    let _ = rustix::process::setsid();
}

/// Resolves at SIGTERM or SIGINT.
pub async fn shutdown_signal() {
    let signalled = async |kind| match signal(kind) {
        Ok(mut signal) => drop(signal.recv().await),
        Err(_) => std::future::pending().await,
    };
    tokio::select! {
        () = signalled(SignalKind::terminate()) => {}
        () = signalled(SignalKind::interrupt()) => {}
    }
}

/// Blocks until nobody reads stdout any more. Returns false if that cannot be told.
pub fn wait_for_stdout_to_close() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
    while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
    watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}

/// A socket that only this user can open. No other work may be running: the umask is the whole process's.
pub fn bind_private(socket: &Path) -> io::Result<UnixListener> {
    let umask = rustix::process::umask(Mode::from_raw_mode(0o177));
    let listener = with_address(socket, |address| UnixListener::bind(address));
    rustix::process::umask(umask);
    listener
}

pub fn connect(socket: &Path) -> io::Result<UnixStream> {
    let stream = with_address(socket, |address| std::os::unix::net::UnixStream::connect(address))?;
    stream.set_nonblocking(true)?;
    UnixStream::from_std(stream)
}

pub fn is_own_user(stream: &UnixStream) -> io::Result<bool> {
    Ok(stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw())
}

/// Gives a socket whose path is too long an address that is short enough.
fn with_address<T>(socket: &Path, use_address: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let too_long = socket.as_os_str().len() > MAX_ADDRESS_BYTES;
    let (true, Some(folder), Some(name)) = (too_long, socket.parent(), socket.file_name()) else {
        return use_address(socket);
    };
    if cfg!(target_os = "linux") {
        let folder = File::open(folder)?;
        use_address(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
    } else {
        let link =
            Path::new("/tmp").join(format!("arc-{:016x}", getrandom::u64().map_err(io::Error::other)?));
        symlink(folder, &link)?;
        let outcome = use_address(&link.join(name));
        fs::remove_file(link)?;
        outcome
    }
}

/// Asks for a line at the terminal, which does not show what is typed.
pub fn prompt_hidden(prompt: &str) -> io::Result<String> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
    let (stdin, mut line) = (io::stdin(), String::new());
    let usual = tcgetattr(&stdin)?;
    let mut unseen = usual.clone();
    unseen.local_modes = (usual.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
    tcsetattr(&stdin, OptionalActions::Now, &unseen)?;
    eprint!("{prompt}");
    let read = stdin.read_line(&mut line);
    tcsetattr(&stdin, OptionalActions::Now, &usual)?;
    read.map(|_| line)
}

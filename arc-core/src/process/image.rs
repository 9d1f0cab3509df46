//! Runs the keeper program, which the library carries as bytes.

use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempPath;

use super::protocol::NAME;

/// Empty if the build had no linker for its target.
static PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/keeper"));

/// The keeper, and the file that it runs from if it needed one.
pub(super) fn spawn(socket: &UnixStream, output: &PipeWriter) -> io::Result<(Child, Option<TempPath>)> {
    if PROGRAM.is_empty() {
        return Err(io::Error::other("Arc was cross-compiled with no linker set for its target"));
    }
    let run = |program: &Path| {
        let mut command = Command::new(program);
        command.arg0(std::ffi::OsStr::from_bytes(NAME.to_bytes())).env_clear();
        command.stdin(OwnedFd::from(socket.try_clone()?)).stdout(output.try_clone()?).stderr(Stdio::null());
        command.spawn()
    };
    #[cfg(target_os = "linux")]
    if let Ok(child) = from_memory(run) {
        return Ok((child, None));
    }
    from_file(run).map(|(child, file)| (child, Some(file)))
}

/// Needs no folder that is both writable and executable.
#[cfg(target_os = "linux")]
fn from_memory(run: impl Fn(&Path) -> io::Result<Child>) -> io::Result<Child> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{MemfdFlags, memfd_create};

    // Kernels before 6.3 do not know the second flag, and later ones may insist on it.
    let memory = memfd_create(NAME, MemfdFlags::CLOEXEC | MemfdFlags::EXEC)
        .or_else(|_| memfd_create(NAME, MemfdFlags::CLOEXEC))?;
    // Above the three that the keeper's own streams replace, which a host may have closed.
    let mut memory = std::fs::File::from(rustix::io::fcntl_dupfd_cloexec(memory, 3)?);
    memory.write_all(PROGRAM)?;
    run(format!("/proc/self/fd/{}", memory.as_raw_fd()).as_ref())
}

fn from_file(run: impl Fn(&Path) -> io::Result<Child>) -> io::Result<(Child, TempPath)> {
    let mut file = tempfile::Builder::new().prefix("process-keeper-").tempfile()?;
    file.write_all(PROGRAM)?;
    file.as_file().set_permissions(PermissionsExt::from_mode(0o500))?;
    let path = file.into_temp_path();
    let mut tries = 0;
    loop {
        match run(&path) {
            // Another thread forked while the file was open, and its child has yet to exec.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && tries < 50 => tries += 1,
            outcome => return outcome.map(|child| (child, path)),
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keeper_also_runs_from_a_file() {
        let run = |program: &Path| Command::new(program).stdin(Stdio::null()).stderr(Stdio::piped()).spawn();
        let (keeper, _file) = from_file(run).unwrap();
        let complaint = String::from_utf8(keeper.wait_with_output().unwrap().stderr).unwrap();
        assert!(complaint.starts_with("Error: "), "it finds no order, and says so: {complaint}");
    }
}

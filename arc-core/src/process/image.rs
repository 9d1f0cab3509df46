//! Runs the keeper program, which the library carries as bytes.

use std::io::{self, Write};
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use tempfile::TempPath;

use super::protocol::NAME;
use crate::platform::memory_file;
use crate::platform::processes::{self, Streams};

/// Empty if the build had no linker for its target.
static PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/keeper"));

/// The keeper, and the file that it runs from if it needed one.
pub(super) fn spawn(
    arguments: &[&str],
    streams: impl Fn() -> io::Result<Streams>,
) -> io::Result<(Child, Option<TempPath>)> {
    if PROGRAM.is_empty() {
        return Err(io::Error::other("Arc was cross-compiled with no linker set for its target"));
    }
    let run = |program: &Path| processes::spawn(program, NAME, arguments, streams()?);
    // Memory comes first, since it needs no folder that is both writable and executable.
    if let Ok(child) = memory_file::execute(NAME, PROGRAM, run) {
        return Ok((child, None));
    }
    from_file(run).map(|(child, file)| (child, Some(file)))
}

fn from_file(run: impl Fn(&Path) -> io::Result<Child>) -> io::Result<(Child, TempPath)> {
    let mut file = tempfile::Builder::new().prefix("process-keeper-").tempfile()?;
    file.write_all(PROGRAM)?;
    processes::make_executable(file.as_file())?;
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
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn the_keeper_also_runs_from_a_file() {
        let run = |program: &Path| Command::new(program).stdin(Stdio::null()).stderr(Stdio::piped()).spawn();
        let (keeper, _file) = from_file(run).unwrap();
        let complaint = String::from_utf8(keeper.wait_with_output().unwrap().stderr).unwrap();
        assert!(complaint.starts_with("Error: "), "it finds no order, and says so: {complaint}");
    }
}

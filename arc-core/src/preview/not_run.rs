//! Why a program could not be run. The kernel says "not found" for a folder, a program and an interpreter alike.

use std::fs::Metadata;
use std::io;
use std::path::Path;

use super::command::Command;
use super::error::ErrorKind;
use crate::text;

/// `look` tells what is at a path among the files that the command would have had.
pub(super) fn explain(
    command: &Command,
    error: &io::Error,
    look: &dyn Fn(&Path) -> io::Result<Metadata>,
) -> ErrorKind {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};

    let program = command.argv[0].to_string_lossy().into_owned();
    let is_file = |path: &Path| look(&command.cwd.join(path)).is_ok_and(|found| found.is_file());
    let (in_cwd, is_path) = (is_file(program.as_ref()), program.contains('/'));
    let is_on_path = || {
        let path = command.environment().into_iter().rfind(|(name, _)| name == "PATH").unwrap_or_default().1;
        std::env::split_paths(&path)
            .any(|folder| !folder.as_os_str().is_empty() && is_file(&folder.join(&program)))
    };
    // Looking up "." takes the right to enter the folder.
    if !look(&command.cwd.join(".")).is_ok_and(|found| found.is_dir()) {
        return ErrorKind::NoFolder(command.cwd.clone());
    }
    match error.kind() {
        NotFound if is_path && in_cwd || !is_path && is_on_path() => ErrorKind::NoInterpreter(program),
        NotFound if in_cwd => ErrorKind::NotOnPath(program),
        NotFound | NotADirectory | InvalidFilename => {
            match program.split_whitespace().collect::<Vec<_>>()[..] {
                [first, ..] if first.split_once('=').is_some_and(|(name, _)| !name.contains('/')) => {
                    ErrorKind::Assignment
                }
                [first, _, ..] if !first.contains('/') || is_file(first.as_ref()) => {
                    ErrorKind::CommandLine(program)
                }
                _ => ErrorKind::NoProgram(program),
            }
        }
        // An unreadable folder on the PATH gives this too, for a program that is nowhere.
        PermissionDenied if !is_path && !is_on_path() => explain(command, &NotFound.into(), look),
        PermissionDenied => ErrorKind::NotExecutable(program),
        _ => ErrorKind::NotRun(format!("\"{}\" could not be run: {error}", text::inline(&program, 200))),
    }
}

//! What a registration's arguments must be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Remedy, Result};
use crate::policy::Scope;
use crate::preview::{self, ErrorKind};
use crate::room::{Access, Commands};
use crate::text;
use crate::tools::Call;

const MAX_NAME_CHARS: usize = 32;
/// Of `argv`, and of `env`.
const MAX_LIST_BYTES: usize = 256 << 10;

pub(super) fn name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    let found = text::inline(name, 60);
    let problem =
        format!("must be 1 to {MAX_NAME_CHARS} lowercase letters, digits and hyphens, not \"{found}\"");
    Err(Error::argument("name", problem).with_hint("such as web or api-2"))
}

pub(super) fn argv(argv: &[String]) -> Result<()> {
    if argv.first().is_none_or(|program| program.trim().is_empty()) {
        let hint = r#"such as ["npm", "run", "dev"]"#;
        return Err(Error::argument("argv", "must begin with a program").with_hint(hint));
    }
    check_list("argv", argv)
}

fn check_list(name: &str, items: &[String]) -> Result<()> {
    if items.iter().map(|item| item.len() + 1).sum::<usize>() > MAX_LIST_BYTES {
        return Err(Error::argument(name, format!("is longer than {MAX_LIST_BYTES} bytes"))
            .with_hint("pass large values in a file"));
    }
    match items.iter().position(|item| item.contains('\0')) {
        Some(index) => {
            Err(Error::argument(&format!("{name}[{index}]"), "holds a NUL, which no program can be given"))
        }
        None => Ok(()),
    }
}

/// A wrong entry is named by its index, since it may be a secret with no name before it.
pub(super) fn variables(env: &[String]) -> Result<BTreeMap<String, String>> {
    check_list("env", env)?;
    let split = |(index, entry): (usize, &String)| match entry.split_once('=') {
        Some((name, value)) if !name.is_empty() && !name.contains(char::is_whitespace) => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(Error::argument(&format!("env[{index}]"), "must have the form KEY=value")),
    };
    env.iter().enumerate().map(split).collect()
}

pub(super) fn folder(cwd: &Path) -> Result<PathBuf> {
    let shown = text::inline(&cwd.to_string_lossy(), 200);
    match cwd.canonicalize() {
        Ok(folder) if folder.is_dir() => Ok(folder),
        Ok(_) => Err(Error::argument("cwd", format!("must be a folder, and {shown} is a file"))),
        Err(error) => {
            Err(Error::argument("cwd", format!("must be an existing folder: {shown}: {}", error.kind())))
        }
    }
}

/// Whether it exists is for the start to find out in the seal, so that an agent cannot ask what else does.
pub(super) fn sealed_folder(cwd: &Path, scope: &Scope) -> Result<PathBuf> {
    let (given, work_folder) = (cwd.to_owned(), scope.folder());
    let inside = given.strip_prefix(work_folder).ok().filter(|inside| *inside != Path::new(""));
    let is_denied = inside.is_some_and(|inside| scope.denies(&inside.to_string_lossy(), true));
    let real = given.canonicalize().ok().filter(|real| !is_denied && real.starts_with(work_folder));
    real.or(given.starts_with(work_folder).then_some(given)).ok_or_else(|| {
        Error::argument("cwd", "must be in the work folder, since the room is sealed")
            .with_hint(format!("the work folder is {}", work_folder.display()))
    })
}

/// Refuses a port that is in a `reach`, unless a live target of the room had it first.
pub(super) fn not_in_reach(call: &Call, port: u16) -> Result<()> {
    let is_sealed = call.settings.access != Access::Full;
    if call.room.services.reaches.forbid(port, is_sealed) && !call.room.previews.holds(port) {
        return Err(preview::Error::from(ErrorKind::PortInReach(port)).into());
    }
    Ok(())
}

/// Tells the agent what it may run, since it has no other way to find out.
pub(super) fn refusal(commands: &Commands, sets_env: bool) -> Error {
    let allowed = match commands {
        Commands::Only(allowed) if !allowed.is_empty() => allowed,
        _ => {
            return Error::new(Code::CommandRefused, "this room may start no command")
                .with_remedy(allow_it());
        }
    };
    let mut message =
        format!("this room may start only these commands{}:", if sets_env { ", with no `env`" } else { "" });
    for command in allowed {
        let entry = serde_json::to_string(command).unwrap_or_default();
        message.extend(["\n  ", &text::inline(&entry, 1000)]);
    }
    Error::new(Code::CommandRefused, message).with_hint("start one of them exactly").with_remedy(allow_it())
}

pub(super) fn allow_it() -> Remedy {
    Remedy::operator("allow it", "arc room allow --cwd DIR -- ARGV")
}

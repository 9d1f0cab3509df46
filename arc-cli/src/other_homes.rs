//! Finds the state directory that restricts a folder, for a process that was not told where that is.
//!
//! Some MCP clients start their servers without `ARC_HOME` and `XDG_STATE_HOME`. The server would then
//! use another state directory than the operator's shell, with no `deny` and no budget. So a daemon
//! that has a restricted room leaves a link to its state directory at a place that `HOME` alone gives.

use std::path::{Path, PathBuf};
use std::{fs, io};

use arc_core::{Code, Error, Host, Result, Settings};
use sha2::{Digest, Sha256};

use crate::home::Home;
use crate::platform;
use crate::request::RoomName;

fn links_folder() -> Option<PathBuf> {
    Some(Home::default_path()?.with_file_name("arc-state-dirs"))
}

fn links() -> impl Iterator<Item = PathBuf> {
    links_folder()
        .and_then(|folder| fs::read_dir(folder).ok())
        .into_iter()
        .flatten()
        .flatten()
        .map(|link| link.path())
}

/// Leaves the link, if the host has a restricted room. It blocks.
pub fn register(home: &Home, host: &Host) {
    let is_default = Home::default_path().is_some_and(|default| default == home.path());
    if is_default || !host.rooms().iter().any(|room| room.settings().has_restrictions()) {
        return;
    }
    let Some(folder) = links_folder() else { return };
    let hash = Sha256::digest(home.path().as_os_str().as_encoded_bytes());
    let link = folder.join(hash[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    if link.is_symlink() {
        return;
    }
    for dead in
        links().filter(|link| link.metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound))
    {
        let _ = fs::remove_file(dead);
    }
    if let Err(error) =
        platform::make_private_folder(&folder).and_then(|()| platform::symlink(home.path(), link))
    {
        tracing::warn!(%error, "an MCP server without ARC_HOME will not find this state directory");
    }
}

/// The state directory that an MCP server must use in place of `home`, if any. It blocks.
///
/// Fails if several have settings for the room, since to guess could lift a restriction.
pub fn restricting(home: &Home, room: &RoomName) -> Result<Option<Home>> {
    if home.is_named() {
        return Ok(None);
    }
    let mut others: Vec<_> =
        links().chain(Home::default_path()).filter_map(|path| path.canonicalize().ok()).collect();
    others.sort();
    others.dedup();
    let own = home.path().canonicalize().ok();
    let mut found = Vec::new();
    for other in others.into_iter().filter(|other| Some(other) != own.as_ref()) {
        let settings = settings_around(&other, room).map_err(|error| {
            let message =
                format!("cannot tell whether {} restricts this folder: {}", other.display(), error.message());
            Error::new(error.code(), message).with_hint(CHOOSE)
        })?;
        found.extend(settings.iter().any(Settings::has_restrictions).then_some(other));
    }
    if !found.is_empty() && settings_around(home.path(), room)?.iter().any(|set| *set != Settings::default())
    {
        found.push(home.path().to_owned());
    }
    if found.len() > 1 {
        let list: Vec<_> = found.iter().map(|path| path.display().to_string()).collect();
        let message =
            format!("this folder has settings in more than one state directory: {}", list.join(" and "));
        return Err(Error::new(Code::Storage, message).with_hint(CHOOSE));
    }
    Ok(found.pop().map(Home::at))
}

const CHOOSE: &str = "name the one to use, as in `arc --state-dir DIR -C FOLDER mcp`";

/// The settings of the room and of those around it, whose `deny` it obeys.
fn settings_around(state: &Path, room: &RoomName) -> Result<Vec<Settings>> {
    let host = Host::builder().settings_from(state).build()?;
    let Ok(room) = room.open_blocking(&host) else { return Ok(Vec::new()) };
    let applies = |other: &arc_core::Room| {
        other.id() == room.id()
            || (room.workspace().starts_with(other.workspace()) && !other.settings().deny.is_empty())
    };
    Ok(host.rooms().into_iter().filter(applies).map(|room| room.settings()).collect())
}

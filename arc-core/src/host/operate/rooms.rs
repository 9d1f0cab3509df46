//! The `room.*` operations.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Fields, Outcome};
use crate::blocking;
use crate::error::{Code, Error, Result};
use crate::host::Room;
use crate::host::sealing::Toolchains;
use crate::room::{Access, AllowedCommand, Commands, Settings};
use crate::text;
use crate::tools::Reply;

/// The settings that a field adds to, and that a field with `un` before the name takes from.
const LISTS: [&str; 3] = ["deny", "reach", "share"];

/// Each setting is a field of the same name, so a new one needs nothing here.
pub(super) async fn set(mut fields: Fields<'_>) -> Outcome {
    let (deny, undeny) = (fields.strings("deny")?, fields.strings("undeny")?);
    let (reach, unreach) = (fields.ports("reach")?, fields.ports("unreach")?);
    let (share, unshare) = (fields.strings("share")?, fields.strings("unshare")?);
    let given = fields.optional("toolchains")?;
    let mut changes = Vec::new();
    for name in Settings::names().into_iter().filter(|name| !LISTS.contains(&name.as_str())) {
        let checked = |value: Value| Settings::default().set(&name, value.clone()).map(|()| value);
        changes.extend(fields.read(&name, checked)?.map(|value| (name, value)));
    }
    let keeps_lists = [&deny, &undeny, &share, &unshare].iter().all(|list| list.is_empty())
        && reach.is_empty()
        && unreach.is_empty();
    let to_safe = keeps_lists && changes == [("access".into(), json!(Access::Safe))];
    let room = fields.room().await?;
    let [share, unshare] = [share, unshare]
        .map(|paths| paths.iter().map(|path| full_path(room.workspace(), path)).collect::<Vec<_>>());
    let spelled = unshare.clone();
    // What was shared through a link in the work folder is saved as where that led.
    let resolve = move || Ok(spelled.into_iter().map(|path| path.canonicalize().unwrap_or(path)).collect());
    let real: Vec<PathBuf> = blocking::run(resolve).await?;
    let toolchains = Toolchains { given, except: unshare.clone() };
    room.try_update(to_safe, toolchains, |settings| {
        let was_sealed = settings.access == Access::Sealed;
        for (name, value) in changes {
            settings.set(&name, value).map_err(Error::internal)?;
        }
        edit_list("reach", &mut settings.reach, reach, &unreach)?;
        let saved =
            |(given, real): (PathBuf, PathBuf)| if settings.share.contains(&real) { real } else { given };
        let mut unshare: Vec<_> = unshare.into_iter().zip(real).map(saved).collect();
        // It may name a toolchain that this very change would add.
        unshare
            .retain(|path| was_sealed || settings.access != Access::Sealed || settings.share.contains(path));
        edit_list("share", &mut settings.share, share, &unshare)?;
        edit_globs(&mut settings.deny, deny, &undeny)
    })
    .await?;
    describe(&room)
}

/// A relative path starts at the work folder, and `~/` at the home folder.
fn full_path(folder: &Path, given: &str) -> PathBuf {
    let at_home = given.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| folder.join(given)).components().collect()
}

fn edit_list<T: PartialEq + Serialize>(
    name: &str,
    list: &mut Vec<T>,
    add: Vec<T>,
    remove: &[T],
) -> Result<()> {
    if let Some(unknown) = remove.iter().find(|item| !list.contains(item)) {
        let unknown = text::inline(&word(&json!(unknown)), 200);
        let held = if list.is_empty() { "nothing".to_owned() } else { words(&json!(list), " ") };
        return Err(Error::new(Code::NotFound, format!("{unknown} is not in the room's `{name}`"))
            .with_hint(format!("it has {held}")));
    }
    list.retain(|item| !remove.contains(item));
    for item in add {
        if !list.contains(&item) {
            list.push(item);
        }
    }
    Ok(())
}

fn edit_globs(globs: &mut Vec<String>, add: Vec<String>, remove: &[String]) -> Result<()> {
    if let Some(unknown) = remove.iter().find(|glob| !globs.contains(glob)) {
        let denied = if globs.is_empty() { "nothing".to_owned() } else { globs.join(" ") };
        return Err(Error::new(
            Code::NotFound,
            format!("\"{}\" is not among the room's globs", text::inline(unknown, 200)),
        )
        .with_hint(format!("this room denies {denied}")));
    }
    // A glob that is added again moves to the end, where it wins over an earlier `!`.
    globs.retain(|glob| !remove.contains(glob) && !add.contains(glob));
    globs.extend(add);
    globs.dedup();
    Ok(())
}

pub(super) async fn allow(mut fields: Fields<'_>) -> Outcome {
    let cwd = fields.optional::<PathBuf>("cwd")?.unwrap_or_default();
    let argv: Vec<String> = fields.required("argv")?;
    let room = fields.room().await?;
    let cwd = room.workspace().join(cwd);
    let resolve = move || {
        let folder = cwd.canonicalize().ok().filter(|folder| folder.is_dir());
        folder.ok_or_else(|| Error::argument("cwd", format!("is not a folder: {}", cwd.display())))
    };
    let folder = blocking::run(resolve).await?;
    room.update(|settings| settings.commands.allow(AllowedCommand::new(folder, argv))).await?;
    describe(&room)
}

pub(super) async fn show(fields: Fields<'_>) -> Outcome {
    describe(&fields.room().await?)
}

pub(super) async fn list(fields: Fields<'_>) -> Outcome {
    let rooms = fields.host()?.rooms().iter().map(data).collect::<Result<Vec<_>>>()?;
    let width = rooms.iter().map(|room| word(&room["id"]).len()).max().unwrap_or_default();
    let access_width = rooms.iter().map(|room| word(&room["access"]).len()).max().unwrap_or_default();
    let line = |room: &Value| {
        format!(
            "{:width$}  {:access_width$}  {}",
            word(&room["id"]),
            word(&room["access"]),
            word(&room["workspace"])
        )
    };
    let text = if rooms.is_empty() {
        "no rooms yet".into()
    } else {
        rooms.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    Ok(Reply::new(text, json!({ "rooms": rooms })))
}

pub(super) async fn remove(fields: Fields<'_>) -> Outcome {
    let room = fields.room().await?;
    room.remove().await?;
    Ok(Reply::new(
        format!("removed room {} with its settings and evidence", room.id()),
        json!({ "id": room.id() }),
    ))
}

pub(super) async fn new_turn(mut fields: Fields<'_>) -> Outcome {
    let agent = fields.optional::<String>("agent")?;
    let room = fields.room().await?;
    match &agent {
        Some(agent) => room.new_turn_for(agent),
        None => room.new_turn(),
    }
    Ok(Reply::new(format!("new turn for {}", agent.as_deref().unwrap_or("every agent")), Value::Null))
}

pub(super) async fn post(mut fields: Fields<'_>) -> Outcome {
    let text: String = fields.required("text")?;
    let message_id = fields.room().await?.post(&text)?;
    Ok(Reply::new(format!("posted {message_id}"), json!({ "message_id": message_id })))
}

pub(super) async fn timeline(fields: Fields<'_>) -> Outcome {
    let messages = serde_json::to_value(fields.room().await?.timeline()).map_err(Error::internal)?;
    let line = |message: &Value| {
        let own = message
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["room_id", "at", "message_id", "passed"].contains(&key.as_str()));
        let words: Vec<_> =
            [&message["at"], &message["message_id"]].into_iter().chain(own.map(|(_, value)| value)).collect();
        words.into_iter().map(|value| text::inline(&word(value), 120)).collect::<Vec<_>>().join("  ")
    };
    // Newest first, so that the cap on text cuts the oldest.
    let lines: Vec<_> = messages.as_array().into_iter().flatten().rev().map(line).collect();
    let text = if lines.is_empty() { "no messages yet".into() } else { lines.join("\n") };
    Ok(Reply::new(text, json!({ "messages": messages })))
}

fn data(room: &Room) -> Result<Value> {
    let mut data = json!({ "id": room.id(), "workspace": room.workspace().to_string_lossy() });
    if let (Value::Object(data), Value::Object(settings)) =
        (&mut data, serde_json::to_value(room.settings()).map_err(Error::internal)?)
    {
        data.extend(settings);
    }
    Ok(data)
}

fn describe(room: &Room) -> Outcome {
    const NEXT: &str = "\n              ";
    let (data, settings) = (data(room)?, room.settings());
    let command = |c: &AllowedCommand| format!("{} (in {})", c.argv.join(" "), c.cwd.display());
    let line = |(key, value): (&String, &Value)| {
        let shown = match (key.as_str(), &settings.commands) {
            ("commands", Commands::Only(only)) => only.iter().map(command).collect::<Vec<_>>().join(NEXT),
            ("deny" | "share", _) => words(value, NEXT),
            ("reach", _) => words(value, " "),
            _ => word(value),
        };
        format!("{:14}{}", key.replace('_', "-"), if shown.is_empty() { "none" } else { &shown })
    };
    let text = data.as_object().into_iter().flatten().map(line).collect::<Vec<_>>().join("\n");
    Ok(Reply::new(text, data))
}

fn words(list: &Value, between: &str) -> String {
    list.as_array().into_iter().flatten().map(word).collect::<Vec<_>>().join(between)
}

fn word(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

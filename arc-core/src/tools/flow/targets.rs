//! A room's targets as a flow has them, and back.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::error::{Code, Error, Remedy, Result};
use crate::flow::FlowTarget;
use crate::policy::LoopbackUrl;
use crate::preview::Masker;
use crate::room::Access;
use crate::room::journal::Journal;
use crate::room::previews::Identity;
use crate::seal;
use crate::tools::{Call, Note, RegisterTarget, TargetState, Tool, entry};

/// Longer than a registration's, since a run often meets a cold cache on a small machine.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// The room's targets that are `named`, or whose ports the steps open or the pages have asked for. One that
/// served the journal's pages counts even if it has been stopped.
pub(super) fn used(
    call: &Call,
    journal: &Journal,
    steps: &[Value],
    mut ports: BTreeSet<u16>,
    named: &[String],
) -> Result<(Vec<FlowTarget>, Vec<Note>)> {
    ports.extend(steps.iter().filter_map(|step| port_opened(call, step)));
    for name in named {
        ports.insert(call.room.previews.target(name)?.port);
    }
    let (folder, mut all) = (call.room.folder(), call.room.previews.identities());
    let is_stopped = |port: &&u16| all.iter().all(|target| target.port != **port);
    let stopped = ports.iter().filter(is_stopped).filter_map(|port| journal.served_by.get(port));
    all.extend(stopped.cloned().collect::<Vec<_>>());
    let (used, unused): (Vec<_>, Vec<_>) = all.iter().partition(|target| ports.contains(&target.port));
    let targets: Vec<_> =
        used.iter().map(|target| of_identity(target, &folder, call.room.previews.masker())).collect();

    let mut notes = Vec::new();
    for target in &targets {
        notes.extend(lacks_secret(target).then(|| {
            Note::new(format!("the argv of {} holds a secret, which is not saved, so a run cannot start it: pass that in env", target.name))
        }));
        let inherited = target.env.iter().filter(|entry| !entry.contains('='));
        notes.extend(inherited.map(|key| {
            let name = &target.name;
            Note::new(if call.settings.access == Access::Full {
                format!("the value of {key} is not saved: a run that starts {name} takes it from its own environment")
            } else {
                format!("the value of {key} is not saved: in a sealed room, start {name} before a run")
            })
        }));
    }
    if !unused.is_empty() {
        let names: Vec<_> = unused.iter().map(|target| &*target.name).collect();
        let note = Note::new(format!("left out, since no page asked for it: {}", names.join(", ")));
        notes.push(note.with_remedy(Remedy::repeat(
            "if another server needs it, save again",
            "targets",
            names,
        )));
    }
    Ok((targets, notes))
}

pub(super) fn port_opened(call: &Call, step: &Value) -> Option<u16> {
    let url = step["url"].as_str().filter(|_| step["action"] == "open")?;
    let url = LoopbackUrl::parse(url, &call.room.services.reserved_ports).ok()?;
    url::Url::parse(url.as_str()).ok()?.port_or_known_default()
}

fn of_identity(target: &Identity, folder: &Path, known: &Masker) -> FlowTarget {
    let variable = |(key, value): (&String, &String)| {
        // The name alone may show that it is a secret, however short the value is.
        let masker = Masker::new();
        masker.add_variable(key, value);
        masker.add_variable(key, "long enough to be masked");
        if masker.is_empty() && known.mask(value) == **value { format!("{key}={value}") } else { key.clone() }
    };
    FlowTarget {
        name: target.name.clone(),
        cwd: relative(&target.cwd, folder).to_string_lossy().into_owned(),
        argv: masked(&target.argv, known),
        port: target.port,
        health_path: Some(target.health_path.clone()).filter(|path| path != "/"),
        health_status: Some(target.health_status).filter(|status| *status != 200),
        timeout_seconds: None,
        env: target.env.iter().map(variable).collect(),
    }
}

fn masked(argv: &[String], masker: &Masker) -> Vec<String> {
    argv.iter().map(|word| masker.mask(word).into_owned()).collect()
}

fn lacks_secret(target: &FlowTarget) -> bool {
    target.argv.iter().any(|word| word.contains("[masked]"))
}

/// The way from `folder` to `path`. Both are absolute, with no links in them.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let way: PathBuf = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// Waits for a target that is running and gives its name, or starts it as
/// its agent could have and adds it to `started`.
pub(super) async fn start(
    call: &Call,
    target: &FlowTarget,
    started: &mut Vec<String>,
) -> Result<Option<String>> {
    let (previews, given) = (&call.room.previews, call.room.folder().join(&target.cwd));
    // On the disk, `x/..` would tell a sealed room whether `x` exists.
    let resolve = if call.settings.access == Access::Full { given.clone() } else { seal::tidy(&given) };
    let cwd = call.clone().blocking(move |_| Ok(resolve.canonicalize().ok())).await?;
    let is_live = |name: &str| previews.target(name).is_ok_and(|target| target.state != TargetState::Failed);
    if let Some(running) =
        previews.identities().iter().find(|other| is_same(target, cwd.as_deref(), other, previews.masker()))
    {
        previews.settled(&running.name).await;
        if is_live(&running.name) {
            return Ok(Some(running.name.clone()));
        }
    }
    if lacks_secret(target) {
        return Err(Error::new(Code::SecretMissing, "`argv` held a secret, which was not saved").with_hint(
            "start the target before the run, or pass the secret in its env and save the flow again",
        ));
    }
    let mut arguments = json!(target);
    arguments["cwd"] = given.to_string_lossy().into();
    arguments["timeout_seconds"] = target.timeout_seconds.unwrap_or(START_TIMEOUT.as_secs_f64()).into();
    arguments["env"] = target.env.iter().map(|entry| with_value(call, entry)).collect::<Result<_>>()?;
    let request: RegisterTarget = entry::read(arguments)?;
    // Noted first, since the run may be cancelled as the start ends. Another of the same name is not ours to stop.
    started.extend((!is_live(&target.name)).then(|| target.name.clone()));
    request.run(call.clone()).await.map(|_| None)
}

/// What can be told of a target's arguments without starting it.
pub(super) fn check(target: &FlowTarget) -> Result<()> {
    let mut arguments = json!(target);
    let assigned = |entry: &String| if entry.contains('=') { entry.clone() } else { format!("{entry}=") };
    arguments["env"] = target.env.iter().map(assigned).collect();
    entry::read::<RegisterTarget>(arguments)?.check()
}

/// Whether the room's target is the flow's, under whatever name.
fn is_same(target: &FlowTarget, cwd: Option<&Path>, other: &Identity, masker: &Masker) -> bool {
    let has = |entry: &String| match entry.split_once('=') {
        Some((key, value)) => other.env.get(key).is_some_and(|own| own == value),
        None => other.env.contains_key(entry),
    };
    (Some(&*other.cwd), other.port) == (cwd, target.port)
        && (other.argv == target.argv || masked(&other.argv, masker) == target.argv)
        && other.env.len() == target.env.len()
        && target.env.iter().all(has)
}

fn with_value(call: &Call, entry: &str) -> Result<String> {
    if entry.contains('=') {
        return Ok(entry.into());
    }
    // An agent may have written the flow, and would so be given any of its caller's variables.
    if call.room.grant()?.seal.is_some() {
        let message = format!(
            "`env` names {} without a value, and a sealed room passes on none of the caller's",
            crate::text::inline(entry, 80)
        );
        return Err(Error::new(Code::SecretMissing, message).with_hint("start the target before the run"));
    }
    let value = call.caller.environment.get(entry).ok_or_else(|| {
        Error::new(
            Code::SecretMissing,
            format!("`env` names {}, which the run's environment lacks", crate::text::inline(entry, 80)),
        )
        .with_hint("set that variable, or start the target before the run")
    })?;
    Ok(format!("{entry}={}", value.to_string_lossy()))
}

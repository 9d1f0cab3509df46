//! `arc doctor`: what is missing, and the command that fixes it. It changes nothing.

use arc_core::{Code, Envelope, Error, Host, Result};
use serde_json::{Value, json};

use crate::args::Globals;
use crate::daemon::{Ask, Client, VERSION};
use crate::home::Home;
use crate::output::{self, shell_word};
use crate::{other_homes, platform};

/// Fails with the code of the first problem, and with the whole report as its message.
pub async fn examine(home: &Home, globals: &Globals) -> Envelope {
    let checks = [
        ("browser", browser().await),
        ("state", state(home)),
        ("daemon", daemon(home).await),
        ("mcp", mcp(home, globals)),
    ];
    let line = |(name, outcome): &(&str, Result<String>)| match outcome {
        Ok(found) => format!("ok    {name:9}{found}"),
        Err(error) => {
            format!("FAIL  {name:9}{}\n{}", error.message(), output::hint(error).unwrap_or_default())
        }
    };
    let lines: Vec<_> =
        checks.iter().map(|check| line(check).trim_end().replace('\n', "\n               ")).collect();
    match checks.iter().find_map(|(_, outcome)| outcome.as_ref().err()) {
        Some(first) => {
            Error::new(first.code(), format!("something needs fixing\n{}", lines.join("\n"))).into()
        }
        None => {
            let found: Value = checks
                .iter()
                .map(|(name, found)| json!({ "name": name, "detail": found.as_ref().ok() }))
                .collect();
            Envelope::done(lines.join("\n"), json!({ "checks": found }))
        }
    }
}

async fn browser() -> Result<String> {
    let found = Host::builder().build()?.check_browser().await?;
    let (chrome, driver) = (found.chrome.display(), found.chromedriver.display());
    Ok(format!("{chrome} {}\n{driver} {}", found.chrome_version, found.chromedriver_version))
}

fn state(home: &Home) -> Result<String> {
    let existing = home.path().ancestors().find(|folder| folder.exists()).unwrap_or(home.path());
    if !existing.is_dir() {
        return Err(home.unusable(format!("{} is not a folder", existing.display())));
    }
    platform::check_writable(existing).map_err(|error| {
        home.unusable(error).with_hint(format!(
            "chmod u+rwx {}, or set ARC_HOME to a folder of your own",
            shell_word(&existing.to_string_lossy())
        ))
    })?;
    let rooms = Host::builder().settings_from(home.path()).build()?.rooms().len();
    let summary = if existing == home.path() {
        format!("rooms: {rooms}")
    } else {
        "made when it is first needed".into()
    };
    Ok(format!("{} ({summary})", home.path().display()))
}

async fn daemon(home: &Home) -> Result<String> {
    let Some(client) = Client::connect(home).await? else {
        return Ok("not running; it starts when it is needed".into());
    };
    if client.version() != VERSION || client.is_outdated() {
        let message =
            format!("it runs another build (version {}) than this arc (version {VERSION})", client.version());
        return Err(Error::new(Code::Unsupported, message).with_hint("arc daemon stop"));
    }
    let status = client.ask(&Ask::Status, drop).await?.into_result()?;
    Ok(format!("running: pid {}, version {VERSION}", status.data["pid"]))
}

/// The command for an MCP client, which must work without this shell's variables.
fn mcp(home: &Home, globals: &Globals) -> Result<String> {
    let word = |path: &std::path::Path| shell_word(&path.to_string_lossy());
    if let Some(other) = other_homes::restricting(home, &globals.room_name()?)? {
        let message =
            format!("this folder is restricted in {}, which this shell does not use", other.path().display());
        return Err(
            Error::new(Code::Storage, message).with_hint(format!("export ARC_HOME={}", word(other.path())))
        );
    }
    let program = std::env::current_exe().unwrap_or_else(|_| "arc".into());
    let (state, folder) = (word(home.path()), word(&globals.folder()?));
    Ok(format!("give a client: {} --state-dir {state} -C {folder} mcp", word(&program)))
}

//! `arc doctor`: what is missing, and the command that fixes it. It changes nothing.

use std::net::Ipv4Addr;

use arc_core::browser::{self, Browser};
use arc_core::{Access, Code, Envelope, Error, FullAccess, Host, Result, seal};
use axum::Router;
use axum::response::Html;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::args::Globals;
use crate::daemon::{Ask, Client, VERSION};
use crate::home::Home;
use crate::output::{self, shell_word};
use crate::request::blocking;
use crate::{other_homes, platform};

const UNGUARDED: &str = "warning: other users of this machine can command the driver while a session is open; \
                         on Linux, use a chromedriver that is no snap, and a TMPDIR that allows programs";

/// Fails with the code of the first problem, and with the whole report as its message.
pub async fn examine(home: &Home, globals: &Globals) -> Envelope {
    let checks = [
        ("browser", browser().await),
        ("state", state(home)),
        ("daemon", daemon(home).await),
        ("mcp", mcp(home, globals)),
        ("sealing", sealing(home).await),
    ];
    let line = |(name, outcome): &(&str, Result<String>)| match outcome {
        Ok(found) if found.starts_with(Code::Unsupported.as_str()) => format!("warn  {name:9}{found}"),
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

/// Loads a page of its own, since a browser that tells its version may still not start.
async fn browser() -> Result<String> {
    let found = Browser::builder().check().await?;
    let no_port = |error| {
        Error::new(Code::Unsupported, format!("no server can listen on 127.0.0.1: {error}"))
            .with_hint("bring the loopback interface up, or run Arc outside the sandbox that forbids it")
    };
    // The usual remedies speak of previews, and of this command.
    let failed = |error: browser::Error| match error {
        browser::Error::NoSandbox | browser::Error::NotInstalled(_) | browser::Error::Launch(_) => {
            error.into()
        }
        error => Error::from(error).with_hint(format!(
            "see why with `{} --headless --dump-dom about:blank`, or set ARC_CHROME to another Chromium",
            shell_word(&found.chrome.to_string_lossy())
        )),
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(no_port)?;
    let url = format!("http://{}/", listener.local_addr().map_err(no_port)?);
    let site = Router::new().fallback(async || Html("<script>location.hash = 'ran'</script>"));
    let _server = AbortOnDropHandle::new(tokio::spawn(async { axum::serve(listener, site).await }));

    let browser = Browser::launch(&FullAccess::grant()).await.map_err(failed)?;
    let is_private = browser.is_private();
    let page = browser.open(url).await.map_err(failed)?;
    let ran = page.location().url.ends_with("#ran");
    page.close().await;
    if !ran {
        return Err(Error::new(
            Code::BrowserCrashed,
            "the browser started, but ran no script of a test page",
        )
        .with_hint("look for a policy that switches JavaScript off, or set ARC_CHROME to another Chromium"));
    }
    let lines = [
        Some(format!("{} {}, which opened a page", found.chrome.display(), found.chrome_version)),
        Some(format!("{} {}", found.chromedriver.display(), found.chromedriver_version)),
        (!found.sandbox)
            .then(|| "warning: pages run without Chromium's sandbox (root, or ARC_NO_SANDBOX=1)".into()),
        (!is_private).then(|| UNGUARDED.into()),
    ];
    Ok(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

/// A machine that cannot seal needs fixing only if a room is sealed.
async fn sealing(home: &Home) -> Result<String> {
    let error = match blocking(seal::check).await? {
        Ok(bounds) => return Ok(bounds.to_string()),
        Err(error) => error,
    };
    let host = Host::builder().settings_from(home.path()).build();
    if host.is_ok_and(|host| host.rooms().iter().any(|room| room.settings().access == Access::Sealed)) {
        return Err(error);
    }
    Ok(format!("{}: {}\n{}", error.code(), error.message(), output::hint(&error).unwrap_or_default()))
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

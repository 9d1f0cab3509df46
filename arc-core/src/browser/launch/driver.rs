//! Starts chromedriver and, through it, a Chromium that can reach nothing but loopback.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fantoccini::{Client, ClientBuilder};
use serde_json::{Value, json};

use super::flags;
use super::guard::Guard;
use super::install::Programs;
use super::options::Options;
use super::proxy::Proxy;
use super::startup::{StartError, StartupOutput};
use crate::browser::devtools;
use crate::browser::error::{Error, Result};
use crate::environment::Environment;
use crate::platform;
use crate::policy::{FullAccess, ReservedPort};
use crate::process::{self, Output, Process, ProcessError};

const DEATH_CHECK: Duration = Duration::from_millis(200);
/// Chromium keeps a socket under the scratch folder, and a socket's path has about 100 bytes.
const MAX_TEMP_DIR_BYTES: usize = 32;

/// A running chromedriver. Dropping it kills it and its browser, and removes their files.
pub(super) struct Driver {
    process: Process,
    guard: Guard,
    proxy: Proxy,
    reservations: Vec<ReservedPort>,
}

impl Driver {
    pub(super) async fn start(
        programs: &Programs,
        options: &Options,
        access: &FullAccess,
        preload: bool,
    ) -> Result<(Self, Output)> {
        let proxy = Proxy::new(options.seal.as_ref())?;
        let guard = Guard::new(preload).map_err(Error::Launch)?;
        // This thread serves one browser and nothing else, so it may wait for the disk.
        let scratch =
            tempfile::Builder::new().prefix("arc-browser-").tempdir_in(temp_dir()).map_err(Error::Launch)?;
        let mut argv =
            vec![programs.chromedriver.clone().into(), "--port=0".into(), "--enable-chrome-logs".into()];
        let mut variables = variables(&options.environment, scratch.path());
        guard.install(scratch.path(), &mut argv, &mut variables).map_err(Error::Launch)?;
        let command = process::Command::new(argv, scratch.path(), variables);
        let (process, output) =
            command.scratch(scratch).start(access).await.map_err(|error| match error {
                ProcessError::Exec(cause) => {
                    Error::NotInstalled(format!("{}: {cause}", programs.chromedriver.display()))
                }
                ProcessError::Keeper(cause) => Error::Launch(cause),
                error => crate::Error::from(error).into(),
            })?;
        Ok((Self { process, guard, proxy, reservations: Vec::new() }, output))
    }

    /// Has the driver start the browser.
    pub(super) async fn connect(
        &mut self,
        output: Output,
        chrome: &Path,
        options: &Options,
    ) -> Result<Client, StartError> {
        let mut output = StartupOutput::new(output);
        let port = output.port().await?;
        if self.guard.preloaded && !output.is_guarded {
            return Err(StartError::Unguarded);
        }
        let proxy = self.proxy.port();
        self.reservations.extend([port, proxy].map(|port| options.reserved.reserve_for_session(port)));

        let flags =
            flags::all(&self.proxy, options.reserved.lasting().into_iter().chain([port]), options.sandbox());
        let (address, connector) = self.guard.client((Ipv4Addr::LOCALHOST, port).into());
        let mut builder = ClientBuilder::new(connector);
        builder.capabilities(capabilities(chrome, &flags));
        let connected = tokio::select! {
            biased;
            never = output.listen() => never,
            connected = builder.connect(&address) => connected.map_err(|error| error.into()),
            () = self.browser_died() => Err(format!("{} exited", chrome.display()).into()),
        };
        let client = connected.map_err(|cause| output.failure(cause))?;
        output.discard();
        Ok(client)
    }

    /// Whether only this process can command it.
    pub(super) fn is_private(&self) -> bool {
        self.guard.preloaded
    }

    /// The driver itself would wait a minute for a dead browser to speak.
    async fn browser_died(&self) {
        while !process::has_dead_child(self.process.pid()) {
            tokio::time::sleep(DEATH_CHECK).await;
        }
    }

    /// Returns when the processes and their files have gone.
    pub(super) async fn stop(self) {
        if let Err(error) = self.process.stop().await {
            tracing::warn!(%error, "a browser is slow to end");
        }
    }
}

/// No profile is named: the driver makes one under `TMPDIR`, and only then gives the browser the
/// first page without which the headless shell hangs.
fn capabilities(chrome: &Path, flags: &[String]) -> serde_json::Map<String, Value> {
    let options = json!({
        "binary": chrome.to_string_lossy(),
        "args": flags,
        "excludeSwitches": ["enable-logging"],
        "devToolsEventsToLog": devtools::LOGGED_EVENTS,
    });
    let entries = [
        ("pageLoadStrategy", json!("none")),
        ("goog:loggingPrefs", json!({"devtools": "ALL", "browser": "OFF"})),
        ("goog:chromeOptions", options),
    ];
    entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// The caller's variables, with every file sent to the scratch folder and no proxy.
fn variables(environment: &Environment, scratch: &Path) -> Vec<(OsString, OsString)> {
    let mut variables = environment.variables();
    variables.retain(|(name, _)| !name.to_string_lossy().to_ascii_lowercase().ends_with("_proxy"));
    variables.extend(platform::chromium::FOLDER_VARIABLES.iter().map(|name| (name.into(), scratch.into())));
    variables
}

fn temp_dir() -> PathBuf {
    Some(std::env::temp_dir())
        .filter(|dir| dir.as_os_str().len() <= MAX_TEMP_DIR_BYTES)
        .unwrap_or("/tmp".into())
}

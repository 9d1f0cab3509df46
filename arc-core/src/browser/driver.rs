//! Starts chromedriver and, through it, a Chromium that can reach nothing but loopback.

use std::ffi::OsString;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::TcpSocket;

use super::install::{Programs, missing};
use super::{BrowserError, Result, devtools};
use crate::environment::Environment;
use crate::error::Error;
use crate::policy::{FullAccess, ReservedPort, ReservedPorts};
use crate::process::{self, Output, Process, ProcessError};
use crate::text;

pub(super) const START_DEADLINE: Duration = Duration::from_secs(45);
const MAX_GREETING_BYTES: u64 = 16 << 10;
/// Chromium keeps a socket under the scratch folder, and a socket's path has about 100 bytes.
const MAX_TEMP_DIR_BYTES: usize = 32;

const FLAGS: &[&str] = &[
    "--headless",
    // A port would let any local program, and perhaps a page, operate the browser.
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--hide-scrollbars",
    "--mute-audio",
    "--disable-smooth-scrolling",
    "--disable-renderer-backgrounding",
    // A page that comes back from that cache is not seen to load.
    "--disable-back-forward-cache",
    // Only loopback can be reached, where certificates are self-signed.
    "--ignore-certificate-errors",
    // Parts of the full browser's own interface, which take a third of its time to start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,\
     MediaRouter,OptimizationHints,Translate,HttpsUpgrades,AutofillServerCommunication",
];

/// A running chromedriver. Dropping it kills it and its browser, and removes their files.
#[derive(Debug)]
pub(super) struct Driver {
    process: Process,
    /// Keeps pages and other programs from commanding the driver, whose port they can find.
    secret: String,
    /// Bound and never listening: a proxy that refuses everything, on a port that nobody else can take.
    proxy: TcpSocket,
    reservations: Vec<ReservedPort>,
}

impl Driver {
    pub(super) async fn start(
        programs: &Programs,
        environment: &Environment,
        access: &FullAccess,
    ) -> Result<(Self, Output)> {
        let proxy = TcpSocket::new_v4().map_err(unprepared)?;
        proxy.bind((Ipv4Addr::LOCALHOST, 0).into()).map_err(unprepared)?;
        let random = || getrandom::u64().map_err(Error::internal);
        let secret = format!("{:016x}{:016x}", random()?, random()?);
        let scratch =
            tempfile::Builder::new().prefix("arc-browser-").tempdir_in(temp_dir()).map_err(unprepared)?;

        let arguments = ["--port=0".to_owned(), format!("--url-base=/{secret}")].map(OsString::from);
        let argv = std::iter::once(programs.chromedriver.clone().into()).chain(arguments);
        let command = process::Command::new(argv, scratch.path(), variables(environment, scratch.path()));
        let (process, output) =
            command.scratch(scratch).start(access).await.map_err(|error| match error {
                ProcessError::Exec(cause) => missing(format!("{}: {cause}", programs.chromedriver.display())),
                error => error.into(),
            })?;
        Ok((Self { process, secret, proxy, reservations: Vec::new() }, output))
    }

    /// Has the driver start the browser.
    pub(super) async fn connect(
        &mut self,
        output: Output,
        chrome: &Path,
        reserved: &ReservedPorts,
    ) -> Result<Client> {
        let port = announced_port(output).await?;
        let proxy = self.proxy.local_addr().map_err(unprepared)?.port();
        self.reservations.extend([port, proxy].map(|port| reserved.reserve_for_session(port)));

        let mut flags: Vec<_> = FLAGS.iter().map(|&flag| flag.to_owned()).collect();
        flags.extend(boundary(proxy, reserved.lasting().into_iter().chain([port])));
        // Chromium's sandbox cannot be had as root.
        flags.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));

        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let mut builder = ClientBuilder::new(connector);
        builder.capabilities(capabilities(chrome, &flags));
        let connected = builder.connect(&format!("http://127.0.0.1:{port}/{}/", self.secret)).await;
        connected.map_err(|error| {
            missing(format!("{} did not start: {}", chrome.display(), text::inline(&error.to_string(), 600)))
        })
    }

    /// Returns when the processes and their files have gone.
    pub(super) async fn stop(self) {
        if let Err(error) = self.process.stop().await {
            tracing::warn!(%error, "a browser is slow to end");
        }
    }
}

/// The flags that hold the browser to loopback. Everything else is sent to a proxy that refuses it,
/// no other name resolves, and WebRTC may not go round the proxy.
fn boundary(proxy: u16, shunned: impl Iterator<Item = u16>) -> [String; 5] {
    let shunned: String = shunned.map(|port| format!("MAP *:{port} ~NOTFOUND, ")).collect();
    [
        format!("--proxy-server=http://127.0.0.1:{proxy}"),
        "--proxy-bypass-list=<-loopback>;127.0.0.1;localhost;[::1]".into(),
        format!(
            "--host-resolver-rules={shunned}MAP 127.0.0.1 127.0.0.1, MAP localhost localhost, \
             MAP ::1 [::1], MAP * ~NOTFOUND"
        ),
        // The full browser obeys one of these, and the headless shell the other.
        "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
    ]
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
    variables.extend(["TMPDIR", "XDG_CONFIG_HOME"].map(|name| (name.into(), scratch.into())));
    variables
}

fn temp_dir() -> PathBuf {
    Some(std::env::temp_dir())
        .filter(|dir| dir.as_os_str().len() <= MAX_TEMP_DIR_BYTES)
        .unwrap_or("/tmp".into())
}

/// Reads the driver's greeting, and discards what it prints from then on.
async fn announced_port(output: Output) -> Result<u16> {
    let mut lines = BufReader::new(output.take(MAX_GREETING_BYTES)).lines();
    let mut last = String::new();
    while let Ok(Some(line)) = lines.next_line().await {
        let port =
            line.split_once("started successfully on port ").map(|(_, port)| port.trim_end_matches('.'));
        if let Some(port) = port.and_then(|port| port.parse().ok()) {
            let mut rest = lines.into_inner().into_inner().into_inner();
            tokio::spawn(async move { tokio::io::copy(&mut rest, &mut tokio::io::sink()).await });
            return Ok(port);
        }
        last = line;
    }
    Err(missing(format!("chromedriver did not start: {}", text::inline(&last, 300))))
}

pub(super) fn unprepared(cause: io::Error) -> BrowserError {
    BrowserError::Missing {
        problem: format!("the browser could not be started: {cause}"),
        hint: "check the limits on processes and files, and that TMPDIR can be written".into(),
    }
}

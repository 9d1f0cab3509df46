//! Starts chromedriver and, through it, a Chromium that can reach nothing but loopback.

use std::ffi::OsString;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use super::greeting::Greeting;
use super::install::{Programs, missing};
use super::{BrowserError, Result, devtools};
use crate::environment::Environment;
use crate::error::Error;
use crate::policy::{FullAccess, ReservedPort, ReservedPorts};
use crate::process::{self, Output, Process, ProcessError};

pub(super) const START_DEADLINE: Duration = Duration::from_secs(45);
const DEATH_CHECK: Duration = Duration::from_millis(200);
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

        let arguments =
            ["--port=0", "--enable-chrome-logs", &format!("--url-base=/{secret}")].map(OsString::from);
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
        let mut greeting = Greeting::new(output);
        let port = greeting.port().await?;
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
        let address = format!("http://127.0.0.1:{port}/{}/", self.secret);
        let connected = tokio::select! {
            biased;
            never = greeting.listen() => never,
            connected = builder.connect(&address) => connected.map_err(|error| error.to_string()),
            () = self.browser_died() => Err(format!("{} exited", chrome.display())),
        };
        let client = connected.map_err(|cause| greeting.failure(&cause))?;
        greeting.discard();
        Ok(client)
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

pub(super) fn unprepared(cause: io::Error) -> BrowserError {
    BrowserError::Missing {
        problem: format!("the browser could not be started: {cause}"),
        hint: "check the limits on processes and files, and that TMPDIR can be written".into(),
    }
}

//! A Chromium that Arc did not start: the operator's own, and the oracle for Arc's.

use std::net::TcpStream;
use std::ops::Deref;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use axum::http::Method;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use url::Url;

use crate::{Folder, eventually, free_port};

/// 127.0.0.2 is where the boundary's tests listen.
const FLAGS: [&str; 7] = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2, EXCLUDE localhost",
];

#[derive(Debug)]
pub struct PlainChromium {
    client: Client,
    _driver: Driver,
}

#[derive(Debug)]
struct Driver {
    process: Child,
    _profile: Folder,
}

#[derive(Debug)]
struct DevTools(Value);

impl PlainChromium {
    pub async fn start(more_flags: &[&str]) -> Self {
        let (port, profile) = (free_port(), Folder::empty());
        let mut command = Command::new(std::env::var_os("ARC_CHROMEDRIVER").unwrap_or("chromedriver".into()));
        command.arg(format!("--port={port}")).env("TMPDIR", profile.path()).process_group(0);
        let process =
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("chromedriver is installed");
        let driver = Driver { process, _profile: profile };
        // It listens on ::1 a moment earlier, so only the address that is used tells.
        let address = format!("127.0.0.1:{port}");
        eventually("chromedriver listened", async || TcpStream::connect(&address).is_ok()).await;

        let mut flags = [&FLAGS, more_flags].concat();
        flags.extend(geteuid().is_root().then_some("--no-sandbox"));
        let capabilities = serde_json::from_value(json!({"goog:chromeOptions": {"args": flags}})).unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = builder.capabilities(capabilities).connect(&format!("http://{address}")).await.unwrap();
        Self { client, _driver: driver }
    }

    pub async fn devtools(&self, method: &str, params: Value) -> Value {
        self.issue_cmd(DevTools(json!({"cmd": method, "params": params}))).await.unwrap()
    }
}

impl WebDriverCompatibleCommand for DevTools {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap()))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (Method::POST, Some(self.0.to_string()))
    }
}

impl Deref for PlainChromium {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

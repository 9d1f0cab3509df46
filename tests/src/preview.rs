//! Fixtures for the preview tests. They read Linux's /proc.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use arc_core::event::EventKind;
use arc_core::tools::{RegisterTarget, Target};
use serde_json::{Value, json};

use crate::{Fixture, Folder, eventually, node_package};

pub const TOOL: &str = "arc_preview_target";
/// Serves on `$PORT`. The files `sick`, `hang` and `broken` in its folder make it misbehave.
pub const SERVER: [&str; 2] = ["python3", "server.py"];
/// The same, beside a `setsid` child, a double fork, a process that ignores TERM and a suspended one.
pub const FAMILY: [&str; 4] = ["sh", "family.sh", "python3", "server.py"];

/// A folder in which [`SERVER`] and [`FAMILY`] can run.
pub fn server_folder() -> Folder {
    Folder::with(&[
        ("server.py", include_str!("preview/server.py")),
        ("family.sh", include_str!("preview/family.sh")),
    ])
}

/// A project whose `npm run dev` is Vite.
pub fn vite_folder() -> Folder {
    let vite = node_package("vite").join("bin/vite.js");
    let package = json!({"private": true, "type": "module", "scripts": {"dev": format!("node {vite:?}")}});
    Folder::with(&[
        ("package.json", &package.to_string()),
        (".npmrc", "update-notifier=false\n"),
        ("index.html", "<!doctype html><title>Vite</title><h1>Hello</h1>"),
    ])
}

/// A Full Access room on a [`server_folder`].
pub async fn fixture() -> Fixture {
    Fixture::new(server_folder()).full().await
}

/// What the preview tests ask of a room whose one target is called `web`.
#[expect(async_fn_in_trait, reason = "only `Fixture` implements it")]
pub trait Web {
    fn request(&self, argv: &[&str], port: u16) -> RegisterTarget;

    /// The arguments of the same request in JSON, with `more` laid over them.
    fn arguments(&self, port: u16, more: Value) -> Value;

    /// Waits until the target is as wanted.
    async fn until(&self, what: &str, wanted: impl Fn(&Target) -> bool) -> Target;

    fn logs(&self) -> Vec<String>;

    /// The types of the target events in the timeline, without `target_`.
    fn events(&self) -> Vec<String>;

    /// The details of the events that `select` picks.
    fn details(&self, select: fn(&EventKind) -> bool) -> Vec<String>;

    fn processes(&self) -> Vec<u32>;
}

impl Web for Fixture {
    fn request(&self, argv: &[&str], port: u16) -> RegisterTarget {
        RegisterTarget::new("web", self.folder.path(), argv.iter().copied(), port)
    }

    fn arguments(&self, port: u16, more: Value) -> Value {
        let mut arguments = json!({"action": "register", "name": "web", "cwd": self.folder.path(), "argv": SERVER, "port": port});
        more.as_object().unwrap().iter().for_each(|(key, value)| arguments[key] = value.clone());
        arguments
    }

    async fn until(&self, what: &str, wanted: impl Fn(&Target) -> bool) -> Target {
        let mut found = None;
        eventually(what, async || {
            found = self.room.targets().into_iter().find(&wanted);
            found.is_some()
        })
        .await;
        found.unwrap()
    }

    fn logs(&self) -> Vec<String> {
        self.room.target_logs("web", usize::MAX).unwrap_or_default()
    }

    fn events(&self) -> Vec<String> {
        let name = |event| Some(json!(event)["type"].as_str()?.strip_prefix("target_")?.to_owned());
        self.room.timeline().into_iter().filter_map(name).collect()
    }

    fn details(&self, select: fn(&EventKind) -> bool) -> Vec<String> {
        let events = self.room.timeline().into_iter().filter(|event| select(&event.kind));
        events.map(|event| json!(event)["detail"].as_str().unwrap_or_default().to_owned()).collect()
    }

    fn processes(&self) -> Vec<u32> {
        processes_in(self.folder.path())
    }
}

/// The live processes whose working folder this is.
pub fn processes_in(folder: &Path) -> Vec<u32> {
    let pids =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(|e| e.file_name().to_str()?.parse().ok());
    pids.filter(|pid| std::fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|cwd| cwd == folder)).collect()
}

/// The fields of /proc/PID/stat from the third on, so that `[1]` is the parent.
pub fn stat(pid: u32) -> Option<Vec<String>> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(stat.rsplit_once(") ")?.1.split(' ').map(String::from).collect())
}

pub fn parent(pid: u32) -> u32 {
    stat(pid).unwrap()[1].parse().unwrap()
}

/// The body of a GET on 127.0.0.1, or nothing if the server hangs up.
pub fn get(port: u16, path: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    _ = stream.read_to_string(&mut response);
    response.split_once("\r\n\r\n").unwrap_or_default().1.to_owned()
}

/// The `Host` header of each health probe that [`SERVER`] has had.
pub fn probes(port: u16) -> Vec<String> {
    let mut facts: Value = serde_json::from_str(&get(port, "/facts")).unwrap();
    serde_json::from_value(facts["probes"].take()).unwrap()
}

/// Answers 200 on 127.0.0.1 from this process, for as long as the process lives.
pub fn stranger(port: u16) {
    let listener = std::net::TcpListener::bind(("127.0.0.1", port)).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            _ = stream.read(&mut [0; 4096]);
            _ = stream.write_all(b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n");
        }
    });
}

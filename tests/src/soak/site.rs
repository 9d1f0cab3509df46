//! One room: its folder, what its agents have been promised, and the check that none of it was lost.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::World;
use super::jobs::{Job, endless_flow};
use crate::{Folder, eventually, free_port, project};

/// The name and the value of the room's test password.
pub(super) const SECRET: &str = "tester";
pub(super) const PASSWORD: &str = "dummy-password-4711";

#[derive(Debug)]
pub(super) struct Site {
    pub folder: Folder,
    pub access: &'static str,
    /// Of the server that its agents share.
    pub port: u16,
    /// Of the server of the flow `endless`.
    pub endless_port: u16,
    /// One for each agent.
    pub own_ports: Vec<u16>,
    /// The jobs that have not yet been done to their end.
    pub owed: Mutex<VecDeque<Job>>,
    /// How many entries have been committed to log.md.
    pub entries: AtomicU64,
    pub ui_commands: AtomicU64,
    pub receipts: Mutex<Vec<Value>>,
    /// The id of the latest run that was reported, by flow.
    pub runs: Mutex<BTreeMap<String, Value>>,
    /// Holds what `arc events` prints.
    scratch: Folder,
}

impl Site {
    pub(super) fn new(access: &'static str, agents: usize) -> Self {
        let (folder, endless_port) = (project(), free_port());
        for page in 0..200 {
            folder.write(
                &format!("pages/{page}.md"),
                format!("# Page {page}\n\n{}\n", "Some filler words. ".repeat(100)),
            );
        }
        folder.write(".gitignore", "");
        folder.write("app.html", include_str!("app.html"));
        folder.write("endless.toml", endless_flow(endless_port));
        folder.write("log.md", "entry 0\n");
        folder.commit("entry 0");
        Self {
            folder,
            access,
            port: free_port(),
            endless_port,
            own_ports: (0..agents).map(|_| free_port()).collect(),
            owed: Mutex::new(Job::ALL.into()),
            entries: AtomicU64::new(0),
            ui_commands: AtomicU64::new(0),
            receipts: Mutex::default(),
            runs: Mutex::default(),
            scratch: Folder::empty(),
        }
    }

    pub(super) fn path(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    /// Sets the room up, and returns a process that listens to its events until the daemon ends.
    pub(super) async fn open(&self, world: &World) -> Child {
        world.operate(self, &["room", "set", "--access", self.access, "--deny", "*.private"]);
        assert!(world.arc.json(&["-C", self.path(), "secret", "set", SECRET], PASSWORD.as_bytes()).is_ok());
        let events = File::create(self.scratch.join("events")).unwrap();
        let mut listener = world.arc.command(&["-C", self.path(), "events"]);
        let listener = listener.stdout(events).stderr(Stdio::null()).spawn().unwrap();
        eventually("`arc events` listened", async || self.events("listening") == 1).await;
        listener
    }

    /// The listener has heard of every UI command, and of the end of every run.
    pub(super) async fn check_events(&self) {
        eventually("every event had arrived", async || {
            self.events("ui_command") as u64 == self.ui_commands.load(Ordering::SeqCst)
                && self.events("run_started") == self.events("run_ended")
        })
        .await;
    }

    /// Every receipt and run that was returned is known to a new daemon, and each blob has its hash.
    pub(super) fn check_evidence(&self, world: &World) -> usize {
        let receipts = self.receipts.lock().unwrap();
        for receipt in receipts.iter() {
            let kept = world.operate(self, &["artifact", "get", receipt["artifact_id"].as_str().unwrap()]);
            let digest = Sha256::digest(std::fs::read(kept["path"].as_str().unwrap()).unwrap());
            assert_eq!(
                receipt["sha256"],
                digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            );
        }
        for (flow, id) in self.runs.lock().unwrap().iter() {
            let kept = world.operate(self, &["flow", "runs", flow])["runs"].take();
            assert!(kept.as_array().unwrap().iter().any(|run| run["run_id"] == *id), "run {id} is lost");
        }
        world.operate(self, &["artifact", "verify"]);
        receipts.len()
    }

    fn events(&self, of_type: &str) -> usize {
        let printed = std::fs::read_to_string(self.scratch.join("events")).unwrap();
        assert!(!printed.contains(PASSWORD), "an event has the password");
        printed.matches(&format!(r#""type":"{of_type}""#)).count()
    }
}

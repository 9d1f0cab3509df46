//! A work folder with a copy of the applications, and a flow file for each.

use std::path::PathBuf;
use std::process::Command;

use arc_core::Envelope;
use arc_core::flow::Run;
use arc_tests::browser::served::ADMIN_PASSWORD;
use arc_tests::cli::Cli;
use arc_tests::{Folder, free_port, repository_root};

use crate::{Setup, run_quietly};

/// On Ant Design, dnd kit, Tailwind, MUI and Django's admin.
pub(super) const FLOWS: [&str; 5] = ["servers", "board", "links", "order", "admin"];

pub(super) struct Project {
    pub arc: Cli,
    pub folder: Folder,
    pub port: u16,
}

pub(super) fn script(name: &str) -> PathBuf {
    repository_root().join("benches/flows").join(name)
}

impl Project {
    pub(super) fn new(setup: &Setup) -> Self {
        let (folder, port) =
            (Folder::with(&[(".gitignore", "db.sqlite3*\nplaywright\nmonaco\n")]), free_port());
        let apps = repository_root().join("tests/apps");
        run_quietly(Command::new("cp").arg("-RL").arg(apps.join("dist")).arg(folder.path()));
        std::fs::copy(apps.join("server.js"), folder.join("server.mjs")).unwrap();
        for file in FLOWS.map(|name| format!("{name}.toml")) {
            let text = std::fs::read_to_string(script(&file)).unwrap().replace("PORT", &port.to_string());
            folder.write(&file, text.replace("SERVE", apps.join("serve.sh").to_str().unwrap()));
        }
        let arc = Cli::of(setup.arc(), folder.path());
        arc.text(&["room", "set", "--access", "full"]);
        assert!(arc.json(&["secret", "set", "admin"], ADMIN_PASSWORD.as_bytes()).is_ok());
        Self { arc, folder, port }
    }

    pub(super) fn run(&self, name: &str) -> Run {
        let output = self.arc.run(&["--json", "flow", "run", &format!("{name}.toml")], b"");
        let mut reply = serde_json::from_slice::<Envelope>(&output.stdout).unwrap().into_result().unwrap();
        serde_json::from_value(reply.data["runs"][0].take()).unwrap()
    }

    /// Does `work` while a file has `new` in place of `old`.
    pub(super) fn with_edit<T>(&self, file: &str, [old, new]: [&str; 2], work: impl FnOnce() -> T) -> T {
        let text = std::fs::read_to_string(self.folder.join(file)).unwrap();
        assert!(text.contains(old), "{old} is not in {file}");
        self.folder.write(file, text.replace(old, new));
        let outcome = work();
        self.folder.write(file, text);
        outcome
    }
}

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use arc_tests::cli::Cli;
use arc_tests::{Calls, Folder, eventually, free_port, repository_root, static_server};
use serde_json::{Value, json};

/// A daemon with one room, and a running `arc desk`.
pub struct Served {
    pub url: String,
    pub room: String,
    command: Child,
    pub cli: Cli,
    pub folder: Folder,
}

impl Served {
    pub fn new(folder: Folder) -> Self {
        let cli = Cli::new(folder.path());
        let (command, url) = start(&cli);
        let room = cli.data(&["room", "show"])["id"].as_str().unwrap().to_owned();
        Self { url, room, command, cli, folder }
    }

    /// Ends `arc desk`, and leaves the daemon running.
    pub fn stop(&mut self) {
        let _ = self.command.kill();
        self.command.wait().unwrap();
    }

    /// Stops the daemon, and starts another with a new desk.
    pub fn restart(&mut self) {
        self.cli.text(&["daemon", "stop"]);
        self.stop();
        (self.command, self.url) = start(&self.cli);
    }

    pub fn port(&self) -> u16 {
        self.url.split([':', '/']).nth(4).unwrap().parse().unwrap()
    }

    pub fn token(&self) -> &str {
        self.url.split('/').nth(3).unwrap()
    }

    pub async fn ui(&self, arguments: Value) -> Value {
        self.cli.ok("arc_ui_command", arguments).await.data
    }

    pub async fn has_listeners(&self, count: usize) {
        let delivered = async || self.ui(json!({"verb": "open_room"})).await["delivered"] == count;
        eventually(&format!("{count} were listening"), delivered).await;
    }

    /// Saves an image of 24 × 16 pixels.
    pub fn add_artifact(&self, alt: &str) -> Value {
        let image = repository_root().join("tests/fixtures/images/plain.png");
        self.cli.data(&["artifact", "add", image.to_str().unwrap(), alt, "--description", alt])
    }

    /// Grants Full Access, and serves the work folder as the target `site`.
    pub async fn serve_folder(&self) -> u16 {
        let port = free_port();
        self.serve(static_server(port), port).await
    }

    pub async fn serve(&self, argv: Vec<String>, port: u16) -> u16 {
        self.serve_as("site", argv, port).await
    }

    pub async fn serve_as(&self, name: &str, argv: Vec<String>, port: u16) -> u16 {
        self.cli.text(&["room", "set", "--access", "full"]);
        let target = json!({"action": "register", "name": name, "cwd": self.folder.path(), "argv": argv, "port": port});
        self.cli.ok("arc_preview_target", target).await;
        port
    }
}

fn start(cli: &Cli) -> (Child, String) {
    let mut command =
        cli.command(&["desk", "--no-open"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(command.stdout.as_mut().unwrap()).lines().next().expect("a URL").unwrap();
    (command, url)
}

impl Drop for Served {
    fn drop(&mut self) {
        self.stop();
    }
}

//! A client that speaks the protocol line by line.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use arc_tests::cli::Cli;
use serde_json::{Value, json};

pub struct Session {
    pub server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub last_id: u64,
}

impl Session {
    pub fn open(arc: &Cli, words: &[&str]) -> Self {
        Self::start(arc.command(words))
    }

    pub fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut session = Self { server, lines, last_id: 0 };
        let client = json!({"name": "wire", "version": "1"});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        session.result();
        session.send(json!({"method": "notifications/initialized"}));
        session
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
    }

    /// Every line on the way must be protocol.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let messages = self.lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.inspect(|message| assert_eq!(message["jsonrpc"], "2.0")).find(wanted).unwrap()
    }

    pub fn result(&mut self) -> Value {
        let id = self.last_id;
        self.wait_for(|message| message["id"] == id)["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        self.result()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

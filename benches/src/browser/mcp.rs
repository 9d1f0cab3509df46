//! The least MCP client, so that its own cost is next to nothing and the same for every server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const DEADLINE: Duration = Duration::from_secs(120);

pub(super) struct Client {
    server: Child,
    lines: Receiver<String>,
    last_id: u64,
}

impl Client {
    pub(super) fn start(command: &mut Command) -> Self {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut client = Self { server, lines, last_id: 0 };
        let info = json!({"name": "arc-benches", "version": "0"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info}),
        );
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    /// The text of a call that must succeed.
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_ne!(result["isError"], true, "{tool} {arguments}: {result}");
        let texts = result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str());
        texts.collect::<Vec<_>>().join("\n")
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        loop {
            let line = self
                .lines
                .recv_timeout(DEADLINE)
                .unwrap_or_else(|error| panic!("{method} {params}: {error}"));
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message["id"] == self.last_id && message["method"].is_null() {
                assert!(message["error"].is_null(), "{method} {params}: {message}");
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, message: &Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

/// A server closes its browser and ends when its stdin does.
impl Drop for Client {
    fn drop(&mut self) {
        let began = Instant::now();
        drop(self.server.stdin.take());
        while matches!(self.server.try_wait(), Ok(None)) && began.elapsed() < DEADLINE {
            std::thread::sleep(Duration::from_millis(20));
        }
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

//! A target that tries what it is told to, and listeners for it to try.

use std::fmt::Display;
use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::path::Path;

use arc_core::tools::RegisterTarget;
use arc_core::{Agent, Room};

use crate::preview::get;
use crate::{Fixture, Folder, eventually, free_port};

pub const ARGV: [&str; 2] = ["python3", "probe.py"];
/// The answer for a file that is not there.
pub const ABSENT: &str = "refused FileNotFoundError";

/// A folder with these files, in which [`ARGV`] can run.
pub fn folder(files: &[(&str, &str)]) -> Folder {
    Folder::with(&[files, &[("probe.py", include_str!("preview/probe.py"))]].concat())
}

/// A running probe.py, whose functions are the verbs.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    pub port: u16,
}

impl Probe {
    pub async fn start(fixture: &Fixture, name: &str) -> Self {
        Self::start_as(&fixture.agent, fixture.folder.path(), name).await
    }

    pub async fn start_in(room: &Room) -> Self {
        Self::start_as(&room.agent("tester"), room.workspace(), "web").await
    }

    async fn start_as(agent: &Agent, folder: &Path, name: &str) -> Self {
        let port = free_port();
        agent.call(RegisterTarget::new(name, folder, ARGV, port)).await.unwrap();
        Self { port }
    }

    /// `ok`, `ok RESULT` or `refused REASON`.
    pub fn ask(self, verb: &str, argument: impl Display) -> String {
        let argument: String = argument.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect();
        get(self.port, &format!("/{verb}/{argument}"))
    }

    pub fn read(self, path: impl Display) -> String {
        self.ask("read", path)
    }

    pub fn reaches(self, port: u16) -> bool {
        self.ask("connect", format!("127.0.0.1:{port}")) == "ok"
    }

    pub async fn until_it_reads(self, path: &str, answer: &str) {
        eventually(&format!("{path} gave {answer:?}"), async || self.read(path) == answer).await;
    }
}

/// Sends back what it gets, on a new port of `host`, for as long as this process lives.
pub fn echo(host: &str) -> u16 {
    let port = free_port();
    let listener = TcpListener::bind((host, port)).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            std::thread::spawn(move || {
                let mut bytes = [0; 1024];
                while let Ok(length @ 1..) = stream.read(&mut bytes) {
                    _ = stream.write_all(&bytes[..length]);
                }
            });
        }
    });
    port
}

/// The same for one datagram, on 127.0.0.1.
pub fn datagram_echo() -> u16 {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    std::thread::spawn(move || {
        socket.recv_from(&mut [0; 64]).and_then(|(_, from)| socket.send_to(b"pong", from))
    });
    port
}

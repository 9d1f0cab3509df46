//! A server on a loopback port, in a folder of its own.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arc_tests::{Folder, free_port, listening};

pub(super) struct Server {
    process: Child,
    port: u16,
    pub folder: Folder,
}

impl Server {
    pub(super) fn start(folder: Folder, argv: impl FnOnce(u16) -> Vec<String>) -> Self {
        let port = free_port();
        let argv = argv(port);
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(folder.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut server = Self { process: command.spawn().unwrap(), port, folder };
        while !listening(port) {
            assert_eq!(server.process.try_wait().unwrap(), None, "the server ended");
            std::thread::sleep(Duration::from_millis(10));
        }
        server
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

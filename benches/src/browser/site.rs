//! The pages that are measured, served from one loopback port.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arc_tests::browser::apps;
use arc_tests::{Folder, free_port, listening, static_server};

pub(super) struct Site {
    server: Child,
    port: u16,
    _folder: Folder,
}

impl Site {
    pub(super) fn serve() -> Self {
        let folder = apps::folder();
        let port = free_port();
        let argv = static_server(port);
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(folder.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut site = Self { server: command.spawn().unwrap(), port, _folder: folder };
        while !listening(port) {
            assert_eq!(site.server.try_wait().unwrap(), None, "the server ended");
            std::thread::sleep(Duration::from_millis(10));
        }
        site
    }

    pub(super) fn blank(&self) -> String {
        self.url("blank.html")
    }

    pub(super) fn todomvc(&self) -> String {
        self.url(apps::TODOMVC[0])
    }

    pub(super) fn swagger(&self) -> String {
        self.url(apps::SWAGGER)
    }

    pub(super) fn vec(&self) -> String {
        self.url(apps::VEC)
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

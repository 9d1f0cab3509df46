//! The pages that are measured, served from one loopback port.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use arc_tests::{Folder, free_port, listening, node_package, static_server};
use serde_json::{Value, json};

use crate::run_quietly;

/// Shows once Swagger UI has read the whole of [`specification`].
pub(super) const LAST_OPERATION: &str = "Remove one of the shelves";

const SWAGGER: &str = r##"<!doctype html><meta charset="utf-8"><title>Swagger UI</title>
<link rel="stylesheet" href="swagger/swagger-ui.css"><div id="ui"></div>
<script src="swagger/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: "library.json", dom_id: "#ui", validatorUrl: null })</script>"##;

pub(super) struct Site {
    server: Child,
    port: u16,
    _folder: Folder,
}

impl Site {
    pub(super) fn serve() -> Self {
        let folder = Folder::with(&[
            ("blank.html", "<!doctype html><title>Blank</title>"),
            ("swagger.html", SWAGGER),
            ("library.json", &specification().to_string()),
        ]);
        let sysroot = run_quietly(Command::new("rustc").args(["--print", "sysroot"]));
        let docs = Path::new(sysroot.trim()).join("share/doc/rust/html");
        assert!(docs.join("std").exists(), "the `Vec` page is missing: rustup component add rust-docs");
        let links = [
            ("todomvc", node_package("todomvc")),
            ("swagger", node_package("swagger-ui-dist")),
            ("rust", docs),
        ];
        links.into_iter().for_each(|(name, original)| symlink(original, folder.join(name)).unwrap());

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
        self.url("todomvc/examples/react/index.html")
    }

    pub(super) fn swagger(&self) -> String {
        self.url("swagger.html")
    }

    pub(super) fn vec(&self) -> String {
        self.url("rust/std/vec/struct.Vec.html")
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

/// A lending library's API: twenty operations under four tags.
fn specification() -> Value {
    let info = json!({"title": "Lending library", "version": "1.0.0", "description": "Who has which book."});
    let mut api = json!({"openapi": "3.0.3", "info": info});
    for things in ["books", "loans", "members", "shelves"] {
        let operation = |verb: &str| json!({"tags": [things], "summary": format!("{verb} the {things}"), "responses": {"200": {"description": "Done"}}});
        api["paths"][format!("/{things}")] = json!({"get": operation("List"), "post": operation("Add to")});
        api["paths"][format!("/{things}/{{id}}")] = json!({"get": operation("Show one of"), "put": operation("Replace one of"), "delete": operation("Remove one of")});
        api["components"]["schemas"][things] =
            json!({"type": "object", "properties": {"id": {"type": "integer"}}});
    }
    api
}

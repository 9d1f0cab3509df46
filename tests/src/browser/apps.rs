//! Real apps that work offline, as paths in one folder.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, node_package, succeed};

/// In React, in Vue and with no framework.
pub const TODOMVC: [&str; 3] = [
    "todomvc/examples/react/index.html",
    "todomvc/examples/vue/index.html",
    "todomvc/examples/vanillajs/index.html",
];
pub const SWAGGER: &str = "swagger.html";
/// Shows once Swagger UI has read the whole of its specification.
pub const LAST_OPERATION: &str = "Remove one of the shelves";
pub const SHOELACE: &str = "shoelace.html";
pub const BOOTSTRAP: &str = "bootstrap.html";
pub const VEC: &str = "rust/std/vec/struct.Vec.html";

pub fn folder() -> Folder {
    let folder = Folder::with(&[
        ("blank.html", "<!doctype html><title>Blank</title>"),
        (SWAGGER, include_str!("swagger.html")),
        ("library.json", &specification().to_string()),
        (SHOELACE, include_str!("shoelace.html")),
        (BOOTSTRAP, include_str!("bootstrap.html")),
    ]);
    let sysroot = succeed(Command::new("rustc").args(["--print", "sysroot"]));
    let docs = Path::new(sysroot.trim()).join("share/doc/rust/html");
    assert!(docs.join("std").exists(), "the `Vec` page is missing: rustup component add rust-docs");
    let links = [
        ("todomvc", node_package("todomvc")),
        ("swagger", node_package("swagger-ui-dist")),
        ("shoelace", node_package("@shoelace-style/shoelace")),
        ("bootstrap", node_package("bootstrap")),
        ("rust", docs),
    ];
    links.into_iter().for_each(|(name, original)| symlink(original, folder.join(name)).unwrap());
    folder
}

/// create-vite's React template, in which `npm run dev` works.
pub fn vite_react() -> Folder {
    let folder = Folder::with(&[(".npmrc", "update-notifier=false\n")]);
    let template = node_package("create-vite").join("template-react/.");
    succeed(Command::new("cp").arg("-R").arg(template).arg(folder.path()));
    // Package by package, so that Vite's cache lies in this folder.
    std::fs::create_dir(folder.join("node_modules")).unwrap();
    for name in [".bin", "@vitejs", "react", "react-dom", "vite"] {
        symlink(node_package(name), folder.join("node_modules").join(name)).unwrap();
    }
    folder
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

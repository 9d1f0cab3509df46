//! The page's files, which are part of the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

pub(super) fn routes() -> Router {
    let files = files![
        "index.html",
        "icon.svg",
        "theme.css",
        "layout.css",
        "parts.css",
        "room.css",
        "rail.css",
        "flows.css",
        "api.js",
        "calls.js",
        "commands.js",
        "compare.js",
        "connection.js",
        "dom.js",
        "files.js",
        "flows.js",
        "lists.js",
        "log.js",
        "main.js",
        "page.js",
        "pane.js",
        "people.js",
        "pointer.js",
        "rail.js",
        "receipts.js",
        "rooms.js",
        "run.js",
        "saved.js",
        "split.js",
        "state.js",
        "timeline.js",
        "typing.js",
        "work.js",
    ];
    files.into_iter().fold(Router::new(), |router, (name, content)| {
        let path = format!("/{}", name.trim_end_matches("index.html"));
        router.route(&path, get(async move || ([(CONTENT_TYPE, media_type(name))], content)))
    })
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

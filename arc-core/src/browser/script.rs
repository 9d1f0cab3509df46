//! The programs that run inside pages. They are written as modules, so that they can be type
//! checked, and are joined here, so that they need no build step.

macro_rules! modules {
    ($folder:literal: $($name:literal),*) => {
        &[$(include_str!(concat!("script/", $folder, "/", $name, ".js"))),*]
    };
}

/// The watcher's name in stack traces, from which its frames are left out.
pub(super) const WATCHER_URL: &str = "arc-watcher";
/// The function through which the watcher reports.
pub(super) const BINDING: &str = "__arcReport";
/// The isolated world of the reader and the announcer.
pub(super) const WORLD: &str = "arc";

/// What is needed to tell an element's role and text.
const TEXT: &[&str] = modules!("reader": "dom", "spacing", "editors", "roles", "typed", "names", "rows");

/// An expression for the object through which a document is read and aimed at.
pub(super) fn reader() -> String {
    let seeing: &[&str] = modules!("reader": "colours", "icons", "clickable", "items", "comboboxes", "tables", "drawings", "describe",
        "modal", "walk", "baseline", "outline", "handles", "records", "reading");
    let acting: &[&str] = modules!("reader": "clipping", "widgets", "aim", "pointer", "keys", "fields", "scroll",
        "crossing", "passwords", "still", "capture", "lent", "main");
    join(&[TEXT, seeing, acting].concat())
}

/// An expression for a function that takes what the reader lends, and gives the calls that it adds to the reader.
pub(super) fn layout() -> String {
    let modules: &[&str] = modules!("layout": "rects", "colour", "boxes", "stacking", "scene", "backdrop", "findings",
        "intent", "clipping", "overflow", "overlaps", "legibility", "breakpoints", "faults", "records", "restore",
        "sweep", "place", "element", "main");
    let imports = modules.iter().flat_map(|module| module.split("\nimport ").skip(1));
    let borrowed = imports.filter_map(|rest| rest.split_once(';')?.0.split_once(r#" from "../reader/"#));
    let borrowed: String = borrowed.map(|(names, _)| format!("var {names} = lent;\n")).collect();
    format!("(lent) => {{\n{borrowed}return {};\n}}", join(modules))
}

/// A script that starts to track a document's work.
pub(super) fn watcher() -> String {
    let entry = join(
        modules!("watcher": "natives", "work", "sources", "resizes", "marks", "values", "console", "main"),
    );
    format!("{entry}();\n//# sourceURL={WATCHER_URL}")
}

/// A script that starts to report a document's alerts, status messages and toasts.
pub(super) fn announcer() -> String {
    join(&[TEXT, modules!("announcer": "main")].concat()) + "();"
}

/// A script that puts a document's or a worker's clock this many milliseconds ahead.
pub(super) fn clock(offset: i64) -> String {
    format!("{}({offset});\n//# sourceURL={WATCHER_URL}", join(modules!("clock": "main")))
}

/// An expression for the modules' `entry`. They share one scope, and each follows those it imports.
fn join(modules: &[&str]) -> String {
    let mut script = String::from("(() => {\n'use strict';\n");
    let mut importing = false;
    for line in modules.iter().flat_map(|module| module.lines()) {
        if importing || line.starts_with("import ") {
            importing = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script + "return entry;\n})()"
}

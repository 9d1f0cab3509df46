//! Prints the sections of a folder that best match some words: each one's place and first line.
//!
//! Usage: `cargo run --example index FOLDER QUERY`

use std::process::ExitCode;

use arc_core::search::Index;
use arc_core::workspace::Workspace;
use arc_core::{Result, Scope};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, folder, _, ..] = &arguments[..] else {
        eprintln!("usage: index FOLDER QUERY");
        return ExitCode::from(2);
    };
    print_hits(folder, &arguments[2..].join(" "))
        .inspect_err(|error| eprintln!("{error}"))
        .unwrap_or(ExitCode::FAILURE)
}

fn print_hits(folder: &str, query: &str) -> Result<ExitCode> {
    let notes = Workspace::open(Scope::new(folder)?)?;
    for hit in Index::build(&notes)?.search(query).take(8) {
        println!("{}:{} {}", hit.path, hit.lines.start(), hit.text().lines().next().unwrap_or_default());
    }
    Ok(ExitCode::SUCCESS)
}

//! Prints one document of a folder, or fails if it is out of scope.
//!
//! Usage: `cargo run --example workspace FOLDER PATH`

use std::process::ExitCode;

use arc_core::workspace::Workspace;
use arc_core::{Result, Scope};

fn main() -> ExitCode {
    let [_, folder, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        eprintln!("usage: workspace FOLDER PATH");
        return ExitCode::from(2);
    };
    print_document(folder, path).inspect_err(|error| eprintln!("{error}")).unwrap_or(ExitCode::FAILURE)
}

fn print_document(folder: &str, path: &str) -> Result<ExitCode> {
    let notes = Workspace::open(Scope::new(folder)?)?;
    print!("{}", notes.read(path)?.text());
    Ok(ExitCode::SUCCESS)
}

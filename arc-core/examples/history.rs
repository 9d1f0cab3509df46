//! Prints the subjects of the latest commits that changed a folder's documents.
//!
//!     cargo run --example history FOLDER

use arc_core::Scope;
use arc_core::history::Repository;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: history FOLDER")?;
    for commit in Repository::open(Scope::new(folder)?)?.log().take(10) {
        println!("{}", commit?.subject());
    }
    Ok(())
}

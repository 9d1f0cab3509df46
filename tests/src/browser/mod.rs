//! Fixtures for the browser tests.

pub mod apps;
mod plain;
pub mod served;
mod site;
mod tab;

use std::path::PathBuf;

pub use plain::PlainChromium;
pub use site::Site;
pub use tab::{Tab, ref_of, tree};

pub fn on_path(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{name} is not installed"))
}

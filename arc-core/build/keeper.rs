//! Compiles the keeper, under which no process outlives its owner. The same program is a seal's launcher.

const SOURCES: [&str; 4] =
    ["src/process/keeper", "src/process/protocol.rs", "src/seal/launcher", "src/seal/protocol.rs"];

pub fn build() {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    crate::rustc::compile(
        "src/process/keeper/main.rs",
        "keeper",
        &[],
        "this build cannot start previews or a browser",
    );
}

//! Compiles the keeper, under which no process outlives its owner.

const SOURCES: [&str; 2] = ["src/process/keeper", "src/process/protocol.rs"];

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

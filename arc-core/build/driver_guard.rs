//! Compiles the library that closes chromedriver's port to all but Arc.

use crate::rustc;

const NAME: &str = "driver-guard";

pub fn build() {
    println!("cargo::rerun-if-changed=src/browser/launch/guard");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // A static build of Arc still drives a dynamic chromedriver.
        let flags = ["--crate-type=cdylib", "-Ctarget-feature=-crt-static", "-Crelocation-model=pic"];
        rustc::compile(
            "src/browser/launch/guard/library.rs",
            NAME,
            &flags,
            "other users can reach the driver",
        );
    } else {
        std::fs::write(rustc::out_file(NAME), []).expect("OUT_DIR is writable");
    }
}

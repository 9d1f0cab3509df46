//! Compiles a source file on its own for the target platform, so that the library can carry the result.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// The flags of the main build that decide how a program for the target is linked. Others, such as
/// coverage or a sanitizer, would make it slow or leave files about.
const LINK_FLAGS: [&str; 5] = ["link", "target-feature", "relocation-model", "native=", "--sysroot"];

pub fn out_file(name: &str) -> PathBuf {
    PathBuf::from(variable("OUT_DIR")).join(name)
}

/// Writes `OUT_DIR/name`. If a build for another platform fails, that file is empty, and a warning gives the `loss`.
pub fn compile(source: &str, name: &str, flags: &[&str], loss: &str) {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([source, "--crate-name", &name.replace('-', "_"), "--edition=2024", "--cap-lints=allow"]);
    rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols", "-Ccodegen-units=1"]);
    rustc
        .arg("--target")
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(out_file(name))
        .args(link_flags())
        .args(flags);
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(OsString::from_iter(["-Clinker=".into(), linker]));
    }
    let output = rustc.output().expect("Cargo's own rustc runs");
    if output.status.success() {
        return;
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let only_linking_failed = variable("TARGET") != variable("HOST")
        && rustc.arg("--emit=metadata").output().is_ok_and(|check| check.status.success());
    assert!(only_linking_failed, "the {name} did not compile:\n{complaint}");
    // `cargo check --target …` works with no linker for that target, and must go on working.
    println!("cargo::warning=the {name} was not linked, so {loss}");
    complaint.lines().take(5).for_each(|line| println!("cargo::warning={line}"));
    std::fs::write(out_file(name), []).expect("OUT_DIR is writable");
}

fn variable(name: &str) -> OsString {
    env::var_os(name).unwrap_or_else(|| panic!("Cargo sets {name}"))
}

fn link_flags() -> Vec<String> {
    let encoded = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut words = encoded.split('\x1f');
    let flags = std::iter::from_fn(|| {
        Some(match words.next()? {
            option @ ("-C" | "-L" | "-Z") => format!("{option}{}", words.next()?),
            option @ ("--codegen" | "--sysroot" | "--cfg") => format!("{option}={}", words.next()?),
            flag => flag.to_owned(),
        })
    });
    flags.filter(|flag| flag.starts_with("-L") || LINK_FLAGS.iter().any(|name| flag.contains(name))).collect()
}

//! The C ABI, from C and from Python.

use std::path::PathBuf;
use std::process::Command;

use arc_tests::cli::built;
use arc_tests::{Folder, assert_generated, free_port, listening, project, python, repository_root, succeed};

const SHARED_LIBRARY: &str = if cfg!(target_os = "macos") { "libarc_ffi.dylib" } else { "libarc_ffi.so" };

fn compile(source: &str, library: &str, into: &Folder) -> PathBuf {
    let (root, program) = (repository_root(), into.join("program"));
    let mut cc = Command::new("cc");
    cc.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-pedantic", "-g", "-I"])
        .arg(root.join("arc-ffi/include"));
    succeed(
        cc.arg(root.join(source)).arg(built(library)).args(["-pthread", "-lm", "-ldl", "-o"]).arg(&program),
    );
    program
}

fn under_valgrind(program: PathBuf) -> Command {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=99", "--leak-check=full", "--fair-sched=yes"]);
    valgrind
        .args(["--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"])
        .arg(program);
    valgrind
}

#[test]
fn the_header_is_current() {
    let folder = repository_root().join("arc-ffi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    assert_generated("arc-ffi/include/arc.h", &String::from_utf8(header).unwrap());
}

#[test]
fn the_example_runs_the_main_job_when_linked_statically() {
    let (folder, scratch, port) = (project(), Folder::empty(), free_port());
    let mut example = Command::new(compile("arc-ffi/examples/main_job.c", "libarc_ffi.a", &scratch));
    let printed = succeed(example.arg(folder.path()).args(["launch date", &port.to_string()]));
    for seen in
        [r#""path":"plan.md""#, r#""title":"Notes""#, r#""media_type":"image/png""#, r#""type":"ui_command""#]
    {
        assert!(printed.contains(seen), "{seen} is not in:\n{printed}");
    }
    assert!(!listening(port));
}

#[test]
fn the_example_is_clean_under_valgrind() {
    let (folder, scratch) = (project(), Folder::empty());
    let mut example = under_valgrind(compile("arc-ffi/examples/main_job.c", SHARED_LIBRARY, &scratch));
    assert!(succeed(example.arg(folder.path()).arg("launch date")).contains(r#""path":"plan.md""#));
}

#[test]
fn misuse_threads_and_any_order_of_freeing_are_clean_under_valgrind() {
    let (folder, scratch) = (project(), Folder::empty());
    let mut checks = under_valgrind(compile("tests/tests/ffi/misuse.c", SHARED_LIBRARY, &scratch));
    assert_eq!(succeed(checks.current_dir(folder.path())), "done\n");
}

#[test]
fn the_wheel_runs_the_main_job_from_a_fresh_environment() {
    let (folder, scratch) = (project(), Folder::empty());
    succeed(
        Command::new("cp")
            .arg("-R")
            .arg(repository_root().join("arc-ffi/python"))
            .arg(scratch.join("source")),
    );
    let mut build = python();
    build
        .args(["-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "./source"])
        .current_dir(scratch.path());
    succeed(build.env("ARC_FFI_LIBRARY", built(SHARED_LIBRARY)));
    succeed(python().args(["-m", "venv", "--without-pip", "fresh"]).current_dir(scratch.path()));
    let fresh = scratch.join("fresh/bin/python");
    let install = ["install", "--no-index", "--find-links", ".", "arc-ffi"];
    succeed(python().args(["-m", "pip", "--python"]).arg(&fresh).args(install).current_dir(scratch.path()));

    let mut job = Command::new(fresh);
    job.arg(repository_root().join("tests/tests/ffi/main_job.py"))
        .args([free_port(), free_port()].map(|port| port.to_string()));
    assert_eq!(succeed(job.current_dir(folder.path()).env("PATH", "/usr/bin:/bin")), "done\n");
}

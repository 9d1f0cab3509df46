//! What a shell user pays: a whole process for a small read, and the daemon's own memory.

use std::process::Command;

use arc_tests::cli::Cli;
use arc_tests::{free_port, project, static_server};

use crate::{Bound, Figure, Row, Setup, race, resident_bytes, run_quietly};

pub fn run(setup: &Setup) -> Vec<Row> {
    let folder = project();
    let arc = Cli::of(setup.arc(), folder.path());
    let read_row = |what: &str| {
        let mut read = || assert!(run_quietly(&mut arc.command(&["read", "plan.md"])).contains("9 March"));
        let mut rg = || assert!(run_quietly(Command::new("rg").arg("--version")).starts_with("ripgrep"));
        let [ours, theirs] = race(500, [&mut read, &mut rg]).map(Figure::Time);
        Row::new(
            format!("`arc read` of a small file, {what}"),
            ours,
            "`rg --version`",
            theirs,
            Bound::AtMost(3.0),
        )
    };
    arc.text(&["room", "set", "--access", "full"]);
    arc.text(&["daemon", "stop"]);
    let alone = read_row("with saved settings and no daemon");

    let port = free_port();
    run_quietly(
        arc.command(&["preview", "start", "site", "--port", &port.to_string(), "--"])
            .args(static_server(port)),
    );
    assert!(arc.text(&["browser", "open", &format!("http://127.0.0.1:{port}/")]).contains("textbox"));
    let (resident, limit) =
        (Figure::Bytes(resident_bytes(arc.daemon_pid().unwrap())), Figure::Bytes(25_000_000));
    let memory = Row::new(
        "The daemon's memory with one target and one browser",
        resident,
        "the limit",
        limit,
        Bound::AtMost(1.0),
    );
    vec![alone, read_row("through the daemon"), memory]
}

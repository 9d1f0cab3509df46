//! Usage: arc-benches DATA [SUITE…]

use std::process::{Command, ExitCode};

use arc_benches::{Row, Setup, browser, documents, history, preview, print_table, shell, soak};

type Suite = (&'static str, fn(&Setup) -> Vec<Row>);

const SUITES: &[Suite] = &[
    ("documents", documents::run),
    ("history", history::run),
    ("preview", preview::run),
    ("browser", browser::run),
    ("shell", shell::run),
    ("soak", soak::run),
];

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
    let known = |(_, chosen): &(_, &[String])| chosen.iter().all(|name| names.contains(&name.as_str()));
    let Some((data, chosen)) = arguments.split_first().filter(known) else {
        eprintln!("usage: benches/run.sh DATA [{}]…", names.join(" | "));
        return ExitCode::from(2);
    };
    let setup = Setup { data: data.into(), cache: std::env::temp_dir().join("arc-bench-corpora") };
    for (name, run) in SUITES.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|c| c == name))
    {
        // Each has a process of its own, since the heap that one leaves would hide the next one's growth.
        if chosen.len() == 1 {
            print_table(name, &run(&setup));
        } else if !Command::new(std::env::current_exe().unwrap())
            .args([data, *name])
            .status()
            .unwrap()
            .success()
        {
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

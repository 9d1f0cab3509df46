//! Usage: arc-benches DATA [SUITE…], where `browser` stands for all of its parts, such as `browser/click`.

use std::process::{Command, ExitCode};

use arc_benches::{
    Row, Setup, browser, documents, flows, history, network, preview, print_table, sealed, shell, soak,
};

type Suite = (&'static str, fn(&Setup) -> Vec<Row>);

const SUITES: &[Suite] = &[
    ("documents/quality", documents::quality),
    ("documents/questions", documents::questions),
    ("documents/speed", documents::speed),
    ("documents/ranking", documents::ranking),
    ("documents/growth", documents::growth),
    ("history/logs", history::logs),
    ("history/blame", history::blame),
    ("history/questions", history::questions),
    ("history/walks", history::walks),
    ("preview", preview::run),
    ("sealed", sealed::run),
    ("browser/start", browser::start),
    ("browser/tokens", browser::sizes),
    ("browser/click", browser::click),
    ("browser/long-page", browser::long_page),
    ("browser/job-tokens", browser::job_tokens),
    ("browser/job-time", browser::job_time),
    ("browser/changes", browser::changes),
    ("browser/layout", browser::layout),
    ("network/click", network::click),
    ("network/memory", network::memory),
    ("flows/steady", flows::steady),
    ("flows/regressions", flows::regressions),
    ("flows/replay", flows::replay),
    ("flows/compare", flows::compare),
    ("flows/staleness", flows::staleness),
    ("shell", shell::run),
    ("soak", soak::run),
];

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
    let known = |(_, chosen): &(_, &[String])| {
        chosen.iter().all(|choice| names.iter().any(|name| selects(choice, name)))
    };
    let Some((data, chosen)) = arguments.split_first().filter(known) else {
        eprintln!("usage: benches/run.sh DATA [{}]…", names.join(" | "));
        return ExitCode::from(2);
    };
    let setup = Setup { data: data.into(), cache: std::env::temp_dir().join("arc-bench-corpora") };
    let is_chosen = |name| chosen.is_empty() || chosen.iter().any(|choice| selects(choice, name));
    let suites: Vec<_> = SUITES.iter().filter(|(name, _)| is_chosen(name)).collect();
    for (name, run) in &suites {
        // Each has a process of its own, since the heap that one leaves would hide the next one's growth.
        if suites.len() == 1 {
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

fn selects(choice: &str, name: &str) -> bool {
    name == choice || name.split_once('/').is_some_and(|(suite, _)| suite == choice)
}

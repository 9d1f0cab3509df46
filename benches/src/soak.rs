//! Ten minutes of 16 agents in 4 rooms, under faults. It panics if a call ends badly; the rows show
//! whether the daemon stays flat.

use std::time::Duration;

use arc_tests::soak::{Sample, Soak};

use crate::{Bound, Figure, Row, Setup};

pub fn run(setup: &Setup) -> Vec<Row> {
    let seconds = std::env::var("ARC_SOAK_SECONDS").map_or(600, |seconds| seconds.parse().unwrap());
    let (length, calm) = (Duration::from_secs(seconds), Duration::from_secs(5));
    let soak = Soak { arc: setup.arc(), rooms: 4, agents_per_room: 4, length, calm };
    let outcome = tokio::runtime::Runtime::new().unwrap().block_on(soak.run());
    let answers: usize = outcome.answers.values().sum();
    eprintln!(
        "{answers} right answers from {} tools and actions, and {} receipts kept",
        outcome.answers.len(),
        outcome.receipts
    );
    eprintln!(
        "jobs: {:?}\nrefusals: {:?}\nfaults: {:?}\nat rest: {:?}",
        outcome.jobs, outcome.refusals, outcome.faults, outcome.at_rest
    );

    // The first quarter is left to warming up.
    let quarters: Vec<_> = outcome.samples.chunks(outcome.samples.len().div_ceil(4)).collect();
    let row = |what: &str, read: fn(&Sample) -> u64, figure: fn(u64) -> Figure| {
        let median = |quarter: &[Sample]| figure(crate::median(quarter.iter().map(read).collect()));
        let what = format!("The daemon's {what}, median of the last quarter");
        Row::new(what, median(quarters[3]), "the second quarter", median(quarters[1]), Bound::AtMost(1.25))
    };
    vec![
        row("memory", |sample| sample.resident_bytes, Figure::Bytes),
        row("threads", |sample| sample.threads, Figure::Count),
        row("file descriptors", |sample| sample.descriptors, Figure::Count),
    ]
}

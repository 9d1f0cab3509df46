//! Flows on the applications in tests/apps: whether a replay can be trusted, and what it costs.

mod project;
mod regressions;
mod speed;

use std::sync::atomic::{AtomicBool, Ordering};

use project::{FLOWS, Project};
pub use regressions::run as regressions;
pub use speed::{compare, replay, staleness};

use crate::{Bound, Figure, Row, Setup};

/// Replays each flow in turn, while a thread for each core does nothing but keep it busy.
pub fn steady(setup: &Setup) -> Vec<Row> {
    let replays = std::env::var("ARC_BENCH_REPLAYS").map_or(100, |count| count.parse().unwrap());
    let (project, done) = (Project::new(setup), AtomicBool::new(false));
    FLOWS.iter().for_each(|name| assert!(project.run(name).passed, "{name} fails even at first"));

    let replay = |name: &&str| {
        let run = project.run(name);
        let same = run.steps.iter().any(|step| step.changed_pixels() == Some(0));
        if !same {
            eprintln!("{}", serde_json::json!(run));
        }
        [run.passed, run.passed && same].map(u64::from)
    };
    let outcomes = std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let outcomes =
            scope.spawn(|| FLOWS.iter().cycle().take(replays).map(replay).collect::<Vec<_>>()).join();
        done.store(true, Ordering::Relaxed);
        outcomes.unwrap()
    });
    let row = |(index, what): (usize, &str)| {
        let count = Figure::Count(outcomes.iter().map(|outcome| outcome[index]).sum());
        Row::new(what, count, "replays", Figure::Count(replays as u64), Bound::AtLeast(1.0))
    };
    [(0, "Replays that passed on a loaded machine"), (1, "Of those, with no changed pixel")].map(row).into()
}

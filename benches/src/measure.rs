use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// The CPU time of this process, in all its threads.
pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap()
}

/// The CPU time of the processes that this one has waited for, from Linux's /proc.
pub fn children_cpu_time() -> Duration {
    let fields = arc_tests::preview::stat(std::process::id()).unwrap();
    let ticks: u32 = fields[13..15].iter().map(|ticks| ticks.parse::<u32>().unwrap()).sum();
    Duration::from_secs(ticks.into()) / rustix::param::clock_ticks_per_second() as u32
}

pub fn percentile<T: Ord + Copy>(mut samples: Vec<T>, percent: usize) -> T {
    samples.sort();
    samples[(samples.len() * percent / 100).min(samples.len() - 1)]
}

pub fn median<T: Ord + Copy>(samples: Vec<T>) -> T {
    percentile(samples, 50)
}

/// The median time of each contender. They take turns, after one unmeasured round, so that a busy
/// moment or a cold cache favours none.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let start = Instant::now();
    race_by(|| start.elapsed(), rounds, contenders)
}

/// The same by another clock.
pub fn race_by<const N: usize>(
    clock: impl Fn() -> Duration,
    rounds: usize,
    mut contenders: [&mut dyn FnMut(); N],
) -> [Duration; N] {
    contenders.iter_mut().for_each(|run| run());
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (run, samples) in contenders.iter_mut().zip(&mut samples) {
            let start = clock();
            run();
            samples.push(clock() - start);
        }
    }
    samples.map(median)
}

/// Runs a command that must succeed, and returns what it printed.
pub fn run_quietly(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// A process's resident set, from Linux's /proc.
pub fn resident_bytes(pid: u32) -> u64 {
    let statm = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap();
    statm.split(' ').nth(1).unwrap().parse::<u64>().unwrap() * rustix::param::page_size() as u64
}

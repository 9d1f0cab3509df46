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

pub fn percentile<T: Ord + Copy>(mut samples: Vec<T>, percent: usize) -> T {
    samples.sort();
    samples[(samples.len() * percent / 100).min(samples.len() - 1)]
}

pub fn median<T: Ord + Copy>(samples: Vec<T>) -> T {
    percentile(samples, 50)
}

/// The median time of each contender. They take turns, after one unmeasured round, so that a busy
/// moment or a cold cache favours none.
pub fn race<const N: usize>(rounds: usize, mut contenders: [&mut dyn FnMut(); N]) -> [Duration; N] {
    contenders.iter_mut().for_each(|run| run());
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (run, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(timed(run).1);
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

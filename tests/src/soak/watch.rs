//! The daemon and what descends from it, from Linux's /proc.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use crate::preview::stat;

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub resident_bytes: u64,
    pub threads: u64,
    pub descriptors: u64,
}

#[derive(Debug)]
pub(super) struct Watch {
    daemon: u32,
    /// Every descendant ever seen, with its start time, which tells it from a later process of that id.
    seen: Mutex<BTreeSet<(u32, u64)>>,
}

/// Fields of /proc/PID/stat, counted from the one after the name.
const PARENT: usize = 1;
const THREADS: usize = 17;
const START_TIME: usize = 19;
const RESIDENT_PAGES: usize = 21;

fn field(pid: u32, index: usize) -> Option<u64> {
    stat(pid)?[index].parse().ok()
}

impl Watch {
    pub(super) fn new(daemon: u32) -> Self {
        Self { daemon, seen: Mutex::default() }
    }

    pub(super) fn sample(&self) -> Sample {
        self.descendants();
        let own = |index| field(self.daemon, index).expect("the daemon is alive");
        Sample {
            resident_bytes: own(RESIDENT_PAGES) * rustix::param::page_size() as u64,
            threads: own(THREADS),
            descriptors: std::fs::read_dir(format!("/proc/{}/fd", self.daemon)).unwrap().count() as u64,
        }
    }

    pub(super) fn descendants(&self) -> Vec<u32> {
        let pids = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let parents: BTreeMap<u32, u32> =
            pids.filter_map(|pid| Some((pid, field(pid, PARENT)? as u32))).collect();
        let ancestors = |pid| std::iter::successors(parents.get(pid), |pid| parents.get(pid)).take(100);
        let found: Vec<_> =
            parents.keys().filter(|pid| ancestors(*pid).any(|&a| a == self.daemon)).copied().collect();
        self.seen
            .lock()
            .unwrap()
            .extend(found.iter().filter_map(|&pid| Some((pid, field(pid, START_TIME)?))));
        found
    }

    /// The descendants that were ever seen and still exist, wherever they are now.
    pub(super) fn survivors(&self) -> Vec<u32> {
        let seen = self.seen.lock().unwrap();
        seen.iter()
            .filter(|(pid, started)| field(*pid, START_TIME) == Some(*started))
            .map(|(pid, _)| *pid)
            .collect()
    }
}

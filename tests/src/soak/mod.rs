//! Many agents use every tool through the daemon, while things change and die around them.
//!
//! It panics on a wrong answer, on a refusal that the faults do not explain, on a hang, on a lost
//! receipt and on a process that is left over. The benchmarks run it for long, and the tests briefly.

mod agent;
mod faults;
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;
pub use watch::Sample;
use watch::Watch;

use crate::cli::Cli;
use crate::{Folder, eventually, free_port, project};

#[derive(Debug)]
pub struct Soak {
    pub arc: PathBuf,
    pub rooms: usize,
    pub agents_per_room: usize,
    pub length: Duration,
    /// The mean time between two faults in one room.
    pub calm: Duration,
}

#[derive(Debug)]
pub struct Outcome {
    /// How many calls of each tool were answered rightly.
    pub answers: BTreeMap<String, usize>,
    /// How many were refused, by code.
    pub refusals: BTreeMap<String, usize>,
    pub faults: BTreeMap<String, usize>,
    pub receipts: usize,
    /// The daemon, once a second.
    pub samples: Vec<Sample>,
    /// The daemon before any call, and after every room has gone back to Safe.
    pub at_rest: [Sample; 2],
}

/// What the agents and the faults of one room share.
#[derive(Debug)]
struct Site {
    folder: Folder,
    port: u16,
    /// How many entries have been committed to log.md.
    entries: AtomicU64,
    receipts: Mutex<Vec<Value>>,
}

#[derive(Debug)]
struct World {
    arc: Cli,
    watch: Watch,
    end: Instant,
    answers: Tally,
    refusals: Tally,
    faults: Tally,
}

#[derive(Debug, Default)]
struct Tally(Mutex<BTreeMap<String, usize>>);

impl Tally {
    fn add(&self, what: &str) {
        *self.0.lock().unwrap().entry(what.to_owned()).or_default() += 1;
    }

    fn take(&self) -> BTreeMap<String, usize> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl World {
    fn operate(&self, site: &Site, words: &[&str]) -> Value {
        self.arc.data(&[&["-C", site.folder.path().to_str().unwrap()], words].concat())
    }
}

impl Soak {
    pub async fn run(self) -> Outcome {
        let arc = Cli::of(self.arc, "/".as_ref());
        let watch = Watch::new(arc.data(&["daemon", "start"])["pid"].as_u64().unwrap() as u32);
        let before = watch.sample();
        let [answers, refusals, faults] = Default::default();
        let world =
            Arc::new(World { arc, watch, end: Instant::now() + self.length, answers, refusals, faults });
        let sites: Vec<_> = (0..self.rooms).map(|_| Arc::new(Site::new())).collect();

        let mut tasks = JoinSet::new();
        for (room, site) in sites.iter().enumerate() {
            world.operate(site, &["room", "set", "--access", "full"]);
            for seed in (0..self.agents_per_room).map(|index| (room * 100 + index) as u64) {
                tasks.spawn(agent::work(Arc::clone(&world), Arc::clone(site), seed));
            }
            let (world, site) = (Arc::clone(&world), Arc::clone(site));
            tasks.spawn_blocking(move || faults::inflict(&world, &site, room as u64, self.calm));
        }
        let mut samples = Vec::new();
        while !tasks.is_empty() {
            match tokio::time::timeout(Duration::from_secs(1), tasks.join_next()).await {
                Ok(ended) => ended.unwrap().unwrap(),
                Err(_) => samples.push(world.watch.sample()),
            }
        }

        for site in &sites {
            world.operate(site, &["room", "set", "--access", "safe"]);
        }
        assert_eq!(world.watch.survivors(), [0; 0], "processes outlived the downgrade");
        eventually("the daemon has no children", async || world.watch.descendants().is_empty()).await;
        let after = world.watch.sample();
        world.arc.text(&["daemon", "stop"]);
        assert_eq!(
            std::fs::read_to_string(world.arc.home.join("daemon.log")).unwrap(),
            "",
            "the daemon complained"
        );

        let receipts = sites.iter().map(|site| site.check_receipts(&world)).sum();
        let [answers, refusals, faults] = [&world.answers, &world.refusals, &world.faults].map(Tally::take);
        Outcome { answers, refusals, faults, receipts, samples, at_rest: [before, after] }
    }
}

impl Site {
    fn new() -> Self {
        let folder = project();
        for page in 0..200 {
            folder.write(
                &format!("pages/{page}.md"),
                format!("# Page {page}\n\n{}\n", "Some filler words. ".repeat(100)),
            );
        }
        folder.write("log.md", "entry 0\n");
        folder.commit("entry 0");
        Self { folder, port: free_port(), entries: AtomicU64::new(0), receipts: Mutex::default() }
    }

    /// Every receipt that was returned is known to a new daemon, and its blob has its hash.
    fn check_receipts(&self, world: &World) -> usize {
        let receipts = self.receipts.lock().unwrap();
        for receipt in receipts.iter() {
            let kept = world.operate(self, &["artifact", "get", receipt["artifact_id"].as_str().unwrap()]);
            let digest = Sha256::digest(std::fs::read(kept["path"].as_str().unwrap()).unwrap());
            assert_eq!(
                receipt["sha256"],
                digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            );
        }
        world.operate(self, &["artifact", "verify"]);
        receipts.len()
    }
}

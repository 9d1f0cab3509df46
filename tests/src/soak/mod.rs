//! Many agents use every tool through the daemon, while things change and die around them.
//!
//! It panics on a wrong answer, on a refusal that no fault explains, on a hang, on a lost receipt, run or
//! event, and on a process that is left over. The benchmarks run it for long, and the tests briefly.

mod agent;
mod crashes;
mod faults;
mod jobs;
mod site;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use faults::Disruptions;
use serde_json::{Value, json};
use site::Site;
use tokio::task::JoinSet;
pub use watch::Sample;
use watch::Watch;

use crate::cli::Cli;
use crate::eventually;

/// The rooms have these in turn.
const ACCESS: [&str; 2] = ["sealed", "full"];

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
    /// How many calls of each of the [`actions`] were answered rightly.
    pub answers: BTreeMap<String, usize>,
    /// How many jobs of each kind were done to their end.
    pub jobs: BTreeMap<String, usize>,
    /// How many were refused, by code.
    pub refusals: BTreeMap<String, usize>,
    pub faults: BTreeMap<String, usize>,
    pub receipts: usize,
    /// The daemon, once a second.
    pub samples: Vec<Sample>,
    /// The daemon before any call, and after every room has gone back to Safe.
    pub at_rest: [Sample; 2],
}

#[derive(Debug)]
struct World {
    arc: Cli,
    watch: Watch,
    end: Instant,
    disruptions: Disruptions,
    answers: Tally,
    jobs: Tally,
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
        self.arc.data(&[&["-C", site.path()], words].concat())
    }
}

impl Soak {
    pub async fn run(self) -> Outcome {
        let arc = Cli::of(self.arc, "/".as_ref());
        let watch = Watch::new(arc.data(&["daemon", "start"])["pid"].as_u64().unwrap() as u32);
        let before = watch.sample();
        let sites: Vec<_> = ACCESS
            .iter()
            .cycle()
            .take(self.rooms)
            .map(|access| Arc::new(Site::new(access, self.agents_per_room)))
            .collect();
        let (end, disruptions, [answers, jobs, refusals, faults]) =
            (Instant::now() + self.length, Disruptions::default(), Default::default());
        let world = Arc::new(World { arc, watch, end, disruptions, answers, jobs, refusals, faults });

        let (mut tasks, mut listeners) = (JoinSet::new(), Vec::new());
        for (room, site) in sites.iter().enumerate() {
            listeners.push(site.open(&world).await);
            for (&port, seed) in site.own_ports.iter().zip(room as u64 * 100..) {
                tasks.spawn(agent::work(Arc::clone(&world), Arc::clone(site), seed, port));
            }
            let (world, site) = (Arc::clone(&world), Arc::clone(site));
            tasks.spawn_blocking(move || faults::inflict(&world, &site, room as u64, self.calm));
        }
        let shared = Arc::clone(&world);
        tasks.spawn_blocking(move || crashes::inflict(&shared, self.calm));
        let mut samples = Vec::new();
        while !tasks.is_empty() {
            match tokio::time::timeout(Duration::from_secs(1), tasks.join_next()).await {
                Ok(ended) => ended.unwrap().unwrap(),
                Err(_) => samples.push(world.watch.sample()),
            }
        }

        for site in &sites {
            world.operate(site, &["room", "set", "--access", "safe"]);
            site.check_events().await;
        }
        assert_eq!(world.watch.survivors(), [0; 0], "processes outlived the downgrade");
        eventually("the daemon has no children", async || world.watch.descendants().is_empty()).await;
        let after = world.watch.sample();
        world.arc.text(&["daemon", "stop"]);
        listeners.iter_mut().for_each(|listener| _ = listener.wait().unwrap());
        assert_eq!(
            std::fs::read_to_string(world.arc.home.join("daemon.log")).unwrap(),
            "",
            "the daemon complained"
        );

        let receipts = sites.iter().map(|site| site.check_evidence(&world)).sum();
        let [answers, jobs, refusals, faults] =
            [&world.answers, &world.jobs, &world.refusals, &world.faults].map(Tally::take);
        Outcome { answers, jobs, refusals, faults, receipts, samples, at_rest: [before, after] }
    }
}

/// Every built-in tool, once for each of its actions.
pub fn actions() -> BTreeSet<String> {
    let name =
        |(_, spec): (_, arc_core::tools::Spec)| action_of(spec.name, &json!({spec.selector: spec.action}));
    arc_core::tools::built_in().map(name).collect()
}

/// Such as `git_log` or `arc_flow run`.
fn action_of(tool: &str, arguments: &Value) -> String {
    let action = arguments["action"].as_str().or(arguments["what"].as_str());
    action.map_or_else(|| tool.to_owned(), |action| format!("{tool} {action}"))
}

/// [`eventually`], for the threads that inflict faults.
fn until(what: &str, mut holds: impl FnMut() -> bool) {
    tokio::runtime::Handle::current().block_on(eventually(what, async || holds()));
}

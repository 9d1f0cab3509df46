//! What happens to a room while its agents work.

use std::ops::Range;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::site::Site;
use super::{World, until};
use crate::listening;

type Fault = (&'static str, fn(&World, &Site, &mut fastrand::Rng));

const FAULTS: [Fault; 8] = [
    ("commit", commit),
    ("files moved", move_files),
    ("flood of edits", flood),
    ("client vanished", vanish),
    ("run abandoned", abandon_run),
    ("server killed", |world, _, random| kill_one(world, random, "http.server")),
    ("browser killed", |world, _, random| kill_one(world, random, "chrom")),
    ("downgrade", downgrade),
];

/// How long a server that was killed may take to come back.
const RECOVERY: Duration = Duration::from_secs(5);

/// The faults that take a server or a browser away: how many are under way, and when the last one ended.
#[derive(Debug, Default)]
pub(super) struct Disruptions(Mutex<(usize, Option<Instant>)>);

impl Disruptions {
    pub(super) fn any_since(&self, began: Instant) -> bool {
        let (under_way, ended) = *self.0.lock().unwrap();
        under_way > 0 || ended.is_some_and(|ended| ended + RECOVERY > began)
    }

    fn during(&self, fault: impl FnOnce()) {
        self.0.lock().unwrap().0 += 1;
        fault();
        let mut state = self.0.lock().unwrap();
        *state = (state.0 - 1, Some(Instant::now()));
    }
}

/// Every fault once in each round, in random order.
pub(super) fn inflict(world: &World, site: &Site, seed: u64, calm: Duration) {
    let (mut random, mut faults) = (fastrand::Rng::with_seed(seed), FAULTS);
    while Instant::now() < world.end {
        random.shuffle(&mut faults);
        for (name, fault) in faults {
            sleep(calm.mul_f64(random.f64() * 2.0).min(world.end.saturating_duration_since(Instant::now())));
            fault(world, site, &mut random);
            world.faults.add(name);
        }
    }
}

fn commit(_: &World, site: &Site, random: &mut fastrand::Rng) {
    let entry = format!("entry {}", site.entries.load(Ordering::SeqCst) + 1);
    site.folder.write("log.md", format!("{entry}\n"));
    site.folder.git(&["commit", "-qm", &entry, "log.md"]);
    site.entries.fetch_add(1, Ordering::SeqCst);
    if random.u8(..3) == 0 {
        site.folder.git(&["gc", "-q", "--prune=now"]);
    }
}

fn move_files(_: &World, site: &Site, _: &mut fastrand::Rng) {
    let [here, there] = ["pages", "moved"].map(|name| site.folder.join(name));
    if here.exists() { std::fs::rename(here, there) } else { std::fs::rename(there, here) }.unwrap();
}

/// Gives a seal's copy much to catch up with. Meanwhile its rules change, or its server is killed or restarted.
fn flood(world: &World, site: &Site, random: &mut fastrand::Rng) {
    let write = |numbers: Range<u32>| {
        numbers.for_each(|n| site.folder.write(&format!("flood/{}/{n}.txt", n % 20), "text"))
    };
    write(0..300);
    match random.u8(..3) {
        0 => site.folder.write(".gitignore", format!("flood/{}/\n", random.u8(..20))),
        1 => kill_one(world, random, &format!("http.server\0{}", site.port)),
        _ => world.disruptions.during(|| {
            ["--deny", "--undeny"]
                .into_iter()
                .for_each(|change| _ = world.operate(site, &["room", "set", change, "flood/1*"]));
        }),
    }
    write(150..450);
    std::fs::remove_dir_all(site.folder.join("flood")).unwrap();
}

/// A client is killed somewhere in the middle of its call.
fn kill_client(world: &World, site: &Site, words: &[&str], after: Duration) {
    let mut client = world.arc.command(&["-C", site.path(), "--as", "vanishing"]);
    client.args(words).current_dir(site.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut client = client.spawn().unwrap();
    sleep(after);
    client.kill().and_then(|()| client.wait()).unwrap();
}

fn vanish(world: &World, site: &Site, random: &mut fastrand::Rng) {
    let url = format!("http://127.0.0.1:{}/", site.port);
    for words in [&["browser", "open", &url][..], &["browser", "wait", "5"], &["search", "filler"]] {
        kill_client(world, site, words, Duration::from_millis(random.u64(..400)));
    }
    world.arc.json(&["-C", site.path(), "session", "close", "vanishing"], b"");
}

fn abandon_run(world: &World, site: &Site, random: &mut fastrand::Rng) {
    kill_client(world, site, &["flow", "run", "endless.toml"], Duration::from_millis(random.u64(..2500)));
    until("an abandoned run had stopped its server and its browser", || {
        let sessions = world.operate(site, &["session", "list"]).to_string();
        !listening(site.endless_port) && !sessions.contains("flow:endless")
    });
}

/// Only ever a descendant of this run's own daemon.
fn kill_one(world: &World, random: &mut fastrand::Rng, named: &str) {
    let is_named = |pid: &u32| {
        std::fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains(named))
    };
    let candidates: Vec<_> = world.watch.descendants().into_iter().filter(is_named).collect();
    if let Some(pid) = random.choice(candidates).and_then(|pid| Pid::from_raw(pid as i32)) {
        // It may have ended by itself meanwhile.
        world.disruptions.during(|| _ = kill_process(pid, Signal::KILL));
    }
}

fn downgrade(world: &World, site: &Site, _: &mut fastrand::Rng) {
    world.disruptions.during(|| {
        world.operate(site, &["room", "set", "--access", "safe"]);
        let mut ports = site.own_ports.iter().chain([&site.port]);
        assert!(!ports.any(|port| listening(*port)), "a server outlived a downgrade");
        let sessions = world.operate(site, &["session", "list"]);
        assert!(sessions["sessions"][0].is_null(), "a session outlived a downgrade: {sessions}");
        world.operate(site, &["room", "set", "--access", site.access]);
    });
}

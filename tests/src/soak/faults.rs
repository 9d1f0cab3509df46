//! What happens to a room while its agents work.

use std::process::Stdio;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Site, World};

type Fault = (&'static str, fn(&World, &Site, &mut fastrand::Rng));

const FAULTS: [Fault; 6] = [
    ("commit", commit),
    ("files moved", move_files),
    ("client vanished", vanish),
    ("server killed", |world, _, random| kill_one(world, random, "http.server")),
    ("browser killed", |world, _, random| kill_one(world, random, "chrom")),
    ("downgrade", downgrade),
];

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

/// A client is killed somewhere in the middle of its call.
fn vanish(world: &World, site: &Site, random: &mut fastrand::Rng) {
    let url = format!("http://127.0.0.1:{}/", site.port);
    for words in [&["browser", "open", &url][..], &["browser", "wait", "5"], &["search", "filler"]] {
        let mut client = world.arc.command(&["--as", "vanishing"]);
        let mut client = client
            .args(words)
            .current_dir(site.folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        sleep(Duration::from_millis(random.u64(..400)));
        client.kill().and_then(|()| client.wait()).unwrap();
    }
    world.arc.json(&["-C", site.folder.path().to_str().unwrap(), "session", "close", "vanishing"], b"");
}

/// Only ever a descendant of this run's own daemon.
fn kill_one(world: &World, random: &mut fastrand::Rng, named: &str) {
    let is_named = |pid: &u32| {
        std::fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains(named))
    };
    let candidates: Vec<_> = world.watch.descendants().into_iter().filter(is_named).collect();
    if let Some(pid) = random.choice(candidates).and_then(|pid| Pid::from_raw(pid as i32)) {
        // It may have ended by itself meanwhile.
        let _ = kill_process(pid, Signal::KILL);
    }
}

fn downgrade(world: &World, site: &Site, _: &mut fastrand::Rng) {
    world.operate(site, &["room", "set", "--access", "safe"]);
    assert!(!crate::listening(site.port), "a server outlived a downgrade");
    assert!(
        world.operate(site, &["session", "list"])["sessions"][0].is_null(),
        "a session outlived a downgrade"
    );
    world.operate(site, &["room", "set", "--access", "full"]);
}

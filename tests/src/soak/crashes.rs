//! Daemons that die: while they migrate a state directory of format 1, and then while they run a flow.
//!
//! Each round has a state directory of its own, so the agents' daemon lives on.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use arc_core::{Host, Settings};
use serde_json::{Value, json};

use super::jobs::endless_flow;
use super::watch::Watch;
use super::{ACCESS, World, until};
use crate::cli::Cli;
use crate::{Folder, free_port, kill, listening, repository_root, succeed};

/// The one room of the fixture.
const ROOM: &str = "notes-1f0c5a7e";
/// In blocks of 512 bytes, a little more than the database needs once it is migrated.
const MIGRATED_BLOCKS: u32 = 120;
/// A write past the limit on file sizes kills a process, or fails if the process ignores that signal.
const CUTS: [(&str, &str); 2] = [("daemon killed in a migration", "-"), ("disk full in a migration", "''")];

pub(super) fn inflict(world: &World, calm: Duration) {
    let (mut random, port) = (fastrand::Rng::with_seed(0), free_port());
    let fixtures = repository_root().join("tests/fixtures");
    let expected: Value =
        std::fs::read_to_string(fixtures.join("state-format-1.json")).unwrap().parse().unwrap();
    // Later releases add settings, with defaults.
    let settings = json!(serde_json::from_value::<Settings>(expected["settings"].clone()).unwrap());
    for access in ACCESS.iter().cycle() {
        let folder = Folder::with(&[("endless.toml", &endless_flow(port))]);
        let arc = Cli::of(world.arc.program.clone(), folder.path());
        succeed(Command::new("cp").arg("-R").arg(fixtures.join("state-format-1")).arg(&arc.home));
        for (fault, on_limit) in CUTS.iter().chain(&CUTS) {
            cut_migration(&arc, on_limit, random.u32(1..MIGRATED_BLOCKS));
            world.faults.add(fault);
            let reader = Host::builder().settings_from(&arc.home).build().unwrap();
            assert_eq!(json!(reader.room_by_id(ROOM).unwrap().settings()), settings);
        }
        kill_in_a_run(&arc, access, &mut random);
        assert!(!listening(port), "a server outlived its daemon");
        world.faults.add("daemon killed in a run");

        let receipts = arc.data(&["--room", ROOM, "artifact", "list"])["artifacts"].to_string();
        let receipts = receipts.replace(arc.home.to_str().unwrap(), "");
        assert_eq!(receipts.parse::<Value>().unwrap(), expected["receipts"]);
        arc.data(&["--room", ROOM, "artifact", "verify"]);
        let flow = arc.data(&["flow", "list"])["flows"][0].take();
        assert_eq!((&flow["name"], &flow["last_run"]), (&json!("endless"), &Value::Null), "{flow}");

        if Instant::now() + 3 * calm > world.end {
            return;
        }
        sleep(3 * calm);
    }
}

/// A limit on the size of files stops the daemon at a write of the migration, which a timed kill seldom hits.
fn cut_migration(arc: &Cli, on_limit: &str, blocks: u32) {
    let script = format!("trap {on_limit} XFSZ; ulimit -c 0; ulimit -f {blocks}; exec \"$0\" daemon run");
    let mut daemon = Command::new("sh");
    daemon.args(["-c", &script]).arg(&arc.program).env("ARC_HOME", &arc.home).current_dir("/");
    let mut daemon = daemon.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // It prints a line once it listens or has failed.
    BufReader::new(daemon.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    daemon.kill().and_then(|()| daemon.wait()).unwrap();
}

fn kill_in_a_run(arc: &Cli, access: &str, random: &mut fastrand::Rng) {
    arc.data(&["room", "set", "--access", access]);
    arc.data(&["flow", "save", "endless", "--from", "endless.toml"]);
    let daemon = arc.daemon_pid().unwrap();
    let watch = Watch::new(daemon);
    let mut client =
        arc.command(&["flow", "run"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until("the run had started its server", || !watch.descendants().is_empty());
    sleep(Duration::from_millis(random.u64(..2500)));
    watch.descendants();
    kill(daemon);
    until("the client had noticed", || client.try_wait().unwrap().is_some());
    assert_eq!(client.wait().unwrap().code(), Some(1));
    until("the daemon's processes had ended", || watch.survivors().is_empty());
}

//! What supervision costs: at the start, under a flood of logs, and at rest.
//!
//! The host is this process, so its memory and CPU time are the host's.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use arc_core::tools::{ReadFile, ReadTargetLogs, RegisterTarget};
use arc_tests::preview::{Web, parent, server_folder, stat, vite_folder};
use arc_tests::{Fixture, Folder, free_port, static_server};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::runtime::Runtime;

use crate::{Bound, Figure, Row, Setup, cpu_time, median, percentile, resident_bytes, run_quietly, timed};

const FLOOD_BYTES: u64 = 1_000_000_000;
const IDLE: Duration = Duration::from_secs(40);
/// What counts as no delay: less than a person can notice, and a few slices of a busy scheduler.
const NO_DELAY: Duration = Duration::from_millis(10);

pub fn run(_setup: &Setup) -> Vec<Row> {
    let runtime = Runtime::new().unwrap();
    let vite = |port: u16| ["npm", "run", "dev", "--", "--port", &port.to_string()].map(String::from).into();
    let mut rows = flood(&runtime);
    rows.push(start(&runtime, "`python3 -m http.server`", Folder::empty(), python_server, 21));
    rows.push(start(&runtime, "Vite under `npm run dev`", vite_folder(), vite, 7));
    rows.push(idle(&runtime));
    rows
}

/// With the interpreter itself, since a version manager's shim would make its own start look long.
fn python_server(port: u16) -> Vec<String> {
    let python = run_quietly(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    std::iter::once(python.trim().to_owned()).chain(static_server(port).into_iter().skip(1)).collect()
}

fn room(runtime: &Runtime, folder: Folder) -> Fixture {
    runtime.block_on(Fixture::new(folder).full())
}

fn start(
    runtime: &Runtime,
    server: &str,
    folder: Folder,
    argv: fn(u16) -> Vec<String>,
    rounds: usize,
) -> Row {
    let fixture = room(runtime, folder);
    let round = |_| {
        let (port, other) = (free_port(), free_port());
        let request = RegisterTarget::new("web", fixture.folder.path(), argv(port), port);
        let (_, registered) = timed(|| runtime.block_on(fixture.agent.call(request)).unwrap());
        runtime.block_on(fixture.room.stop_target("web")).unwrap();
        (registered, own_start(fixture.folder.path(), &argv(other), other))
    };
    let (arc, alone): (Vec<_>, Vec<_>) = (0..=rounds).map(round).skip(1).unzip();
    let (arc, alone) = (Figure::Time(median(arc)), Figure::Time(median(alone)));
    Row::new(format!("Register to healthy, {server}"), arc, "its own start", alone, Bound::AtMost(1.5))
}

/// From the spawn to the first 200, asking every millisecond.
fn own_start(folder: &Path, argv: &[String], port: u16) -> Duration {
    let answers = |host| {
        let (mut stream, mut head) = (TcpStream::connect((host, port))?, [0; 12]);
        stream.write_all(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")?;
        stream.read_exact(&mut head).map(|()| head.ends_with(b" 200"))
    };
    let mut command = Command::new(&argv[0]);
    command.args(&argv[1..]).current_dir(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    let mut server = command.spawn().unwrap();
    while !["127.0.0.1", "::1"].into_iter().any(|host| answers(host).unwrap_or(false)) {
        assert_eq!(server.try_wait().unwrap(), None, "{argv:?} ended");
        sleep(Duration::from_millis(1));
    }
    let took = began.elapsed();
    kill_process_group(Pid::from_child(&server), Signal::KILL).unwrap();
    server.wait().unwrap();
    took
}

fn flood(runtime: &Runtime) -> Vec<Row> {
    let fixture = room(runtime, server_folder());
    fixture.folder.write("notes.md", "# Notes\n".repeat(100));
    let line =
        "\x1b[32mINFO\x1b[0m GET /assets/index.js 200 in 3 ms, and some more words to fill a usual line";
    let script = format!(
        "python3 server.py & until [ -e go ]; do sleep 0.05; done; yes '{line}' | head -c {FLOOD_BYTES}; touch done; wait"
    );
    runtime.block_on(fixture.agent.call(fixture.request(&["sh", "-c", &script], free_port()))).unwrap();
    // One call that has nothing to do with the target, and one that reads its logs.
    let sample = || {
        sleep(Duration::from_millis(2));
        let read = timed(|| runtime.block_on(fixture.agent.call(ReadFile::new("notes.md"))).unwrap()).1;
        let logs =
            timed(|| runtime.block_on(fixture.agent.call(ReadTargetLogs::new("web").tail(10))).unwrap()).1;
        (read.max(logs), resident_bytes(std::process::id()))
    };
    let (quiet, before): (Vec<_>, Vec<_>) = (0..300).map(|_| sample()).unzip();
    fixture.folder.write("go", "");
    let flooding = std::iter::from_fn(|| (!fixture.folder.join("done").exists()).then(sample));
    let (busy, during): (Vec<_>, Vec<_>) = flooding.unzip();
    assert!(fixture.logs().iter().any(|logged| logged.starts_with("INFO GET")));
    runtime.block_on(fixture.host.shutdown());

    let added = during.iter().max().unwrap().saturating_sub(*before.last().unwrap());
    let [slowest, usual, quiet] =
        [percentile(busy.clone(), 99), median(busy), median(quiet)].map(Figure::Time);
    let limit = Figure::Bytes(16_000_000);
    vec![
        Row::new(
            "1 GB of logs: memory added to the host",
            Figure::Bytes(added),
            "limit",
            limit,
            Bound::AtMost(1.0),
        ),
        Row::new(
            "1 GB of logs: other calls, p99",
            slowest,
            "limit",
            Figure::Time(NO_DELAY),
            Bound::AtMost(1.0),
        ),
        Row::new("1 GB of logs: other calls, median", usual, "with no flood", quiet, Bound::None),
    ]
}

/// The CPU time of the host, of the keeper, and of the server, which has the probes to answer.
fn idle(runtime: &Runtime) -> Row {
    let (fixture, port) = (room(runtime, Folder::empty()), free_port());
    let request = RegisterTarget::new("web", fixture.folder.path(), static_server(port), port);
    let server = runtime.block_on(fixture.agent.call(request)).unwrap().pid.unwrap();
    let ticks =
        |pid| stat(pid).unwrap()[11..13].iter().map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>();
    let used = || {
        let others = (ticks(server) + ticks(parent(server))) / rustix::param::clock_ticks_per_second() as f64;
        cpu_time().as_secs_f64() + others
    };
    let before = used();
    sleep(IDLE);
    let share = Figure::Percent((used() - before) / IDLE.as_secs_f64() * 100.0);
    runtime.block_on(fixture.host.shutdown());
    Row::new("An idle target, share of a core", share, "limit", Figure::Percent(0.5), Bound::Below(1.0))
}

use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of a package in tests/package.json.
pub fn node_package(name: &str) -> PathBuf {
    let folder = repository_root().join("tests/node_modules").join(name);
    assert!(folder.exists(), "{name} is not installed: use tests/run.sh");
    folder
}

/// A port that nothing listens on, and that no other test in this process is given.
///
/// It lies below the range from which the kernel picks, so no connection takes it meanwhile.
pub fn free_port() -> u16 {
    static GIVEN: AtomicU32 = AtomicU32::new(0);
    let next =
        || 12_000 + (std::process::id().wrapping_mul(397) + GIVEN.fetch_add(1, Ordering::Relaxed)) % 20_000;
    let free = |port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok() && !listening(*port);
    std::iter::repeat_with(|| next() as u16).take(1000).find(free).expect("a free port")
}

pub fn listening(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
        || TcpStream::connect((Ipv6Addr::LOCALHOST, port)).is_ok()
}

/// The argv of a server for the files in its working folder.
pub fn static_server(port: u16) -> Vec<String> {
    ["python3", "-m", "http.server", &port.to_string(), "--bind", "127.0.0.1"].map(String::from).into()
}

/// Waits for something that must happen. The deadline is only there so that a failure is no hang.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Checks a file that is generated from the code. With `ARC_BLESS=1` it writes the file instead.
pub fn assert_generated(path: &str, content: &str) {
    let file = repository_root().join(path);
    if std::env::var_os("ARC_BLESS").is_some() {
        std::fs::write(&file, content).unwrap();
    }
    let current = std::fs::read_to_string(file).is_ok_and(|committed| committed == content);
    assert!(current, "{path} is out of date: run this test again with ARC_BLESS=1");
}

/// The Python that has the packages of tests/requirements.txt.
pub fn python() -> Command {
    let python = repository_root().join("tests/.venv/bin/python");
    assert!(python.exists(), "tests/.venv is missing: use tests/run.sh");
    Command::new(python)
}

/// Runs a command that must succeed, and returns what it printed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{stdout:.3000}\n{stderr}", output.status);
    stdout.into_owned()
}

pub fn kill(pid: u32) {
    let pid = rustix::process::Pid::from_raw(pid as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
}

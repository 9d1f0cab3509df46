use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of a package in tests/package.json.
pub fn node_package(name: &str) -> PathBuf {
    let folder = repository_root().join("tests/node_modules").join(name);
    assert!(folder.exists(), "{name} is not installed: run tests/setup.sh");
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

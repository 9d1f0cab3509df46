//! Starts a server, prints its URL, and stops it. It needs no host.
//!
//! `cargo run --example supervisor 8765`

use arc_core::FullAccess;
use arc_core::preview::{Command, Supervisor};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port: u16 = std::env::args().nth(1).ok_or("usage: supervisor PORT")?.parse()?;
    let command = Command::new("python3")
        .args(["-m", "http.server", &port.to_string(), "--bind", "127.0.0.1"])
        .port(port);

    let permit = FullAccess::grant();
    let server = Supervisor::new(&permit).start(command).await?;
    println!("{}", server.url());
    server.stop().await?;
    Ok(())
}

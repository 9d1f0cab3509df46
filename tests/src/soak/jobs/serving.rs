//! Servers: one from its start to its stop, and what one shows of a folder that keeps changing.

use std::time::{Duration, Instant};

use arc_core::{Code, Error, Result};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::listening;
use crate::preview::TOOL;
use crate::soak::agent::Agent;

pub(super) async fn lifecycle(agent: &Agent) -> Result<()> {
    let (name, port) = (&agent.name, agent.port);
    let target = async |action: &str| agent.call(TOOL, json!({"action": action, "name": name})).await;
    agent.serve(name, port).await?;
    let before = target("status").await?["targets"][0].take();
    assert_eq!((&before["name"], &before["port"]), (&json!(name), &json!(port)));
    let after = target("restart").await?;
    assert!(after["pid"].is_u64() && after["pid"] != before["pid"], "{before} became {after}");
    let logs = agent.call(TOOL, json!({"action": "logs", "name": name, "find": "serving http"})).await?;
    let starts = logs["lines"].as_array().unwrap();
    assert!(
        starts.len() >= 2 && starts.iter().all(|line| line.as_str().unwrap().contains(&port.to_string())),
        "{logs}"
    );
    assert_eq!(target("stop").await?["name"], *name);
    assert!(!listening(port), "a server outlived its stop");
    Ok(())
}

/// Every edit reaches the server, whatever happens to a seal's copy meanwhile. What is private never does.
pub(super) async fn edits(agent: &Agent) -> Result<()> {
    let (site, word) = (&agent.site, agent.word.as_str());
    agent.serve("site", site.port).await?;
    let [page, saving, hidden, denied] =
        ["page.txt", "page.new", ".env", "pay.private"].map(|name| format!("{}/{name}", agent.name));
    [&hidden, &denied, &saving].into_iter().for_each(|path| site.folder.write(path, word));
    std::fs::rename(site.folder.join(&saving), site.folder.join(&page)).unwrap();
    until_served(agent, &page, Some(word)).await?;
    for path in [hidden, denied] {
        assert_eq!(
            fetch(site.port, &path).await?.as_deref(),
            (site.access == "full").then_some(word),
            "{path}"
        );
    }
    let (moved, ready) = (format!("{word}/page.txt"), site.folder.join(word));
    std::fs::rename(site.folder.join(&agent.name), &ready).unwrap();
    until_served(agent, &moved, Some(word)).await?;
    until_served(agent, &page, None).await?;
    std::fs::remove_dir_all(ready).unwrap();
    until_served(agent, &moved, None).await
}

async fn until_served(agent: &Agent, path: &str, wanted: Option<&str>) -> Result<()> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while fetch(agent.site.port, path).await?.as_deref() != wanted {
        assert!(Instant::now() < deadline, "{path} never became {wanted:?} in a {} room", agent.site.access);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

/// The file as the server has it, or `None` if it has none. A server that is down counts as a refusal.
async fn fetch(port: u16, path: &str) -> Result<Option<String>> {
    let mut response = String::new();
    if let Ok(mut stream) = TcpStream::connect(("127.0.0.1", port)).await {
        _ = stream.write_all(format!("GET /{path} HTTP/1.0\r\n\r\n").as_bytes()).await;
        _ = stream.read_to_string(&mut response).await;
    }
    match response.split_once("\r\n\r\n") {
        Some((head, _)) if head.starts_with("HTTP/1.0 404") => Ok(None),
        Some((_, body)) if !body.is_empty() => Ok(Some(body.to_owned())),
        _ => Err(Error::new(Code::NotFound, format!("the server did not answer for {path}"))),
    }
}

//! A server of the agent's own, from its start to its stop.

use arc_core::Result;
use serde_json::json;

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

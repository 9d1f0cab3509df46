//! Flows, each with a server that its run must start and stop.

use std::time::Duration;

use arc_core::{Code, Error, Result};
use serde_json::{Value, json};

use crate::soak::agent::Agent;
use crate::soak::site::{PASSWORD, SECRET};
use crate::{listening, static_server};

/// Records a flow, and replays it twice.
pub(super) async fn passing(agent: &Agent) -> Result<()> {
    let (name, word) = (&agent.name, &agent.word);
    let url = agent.serve(name, agent.port).await?;
    let steps = json!([
        {"action": "open", "url": format!("{url}app.html")},
        {"action": "type", "on": "textbox \"Note\"", "text": word},
        {"action": "type", "on": "textbox \"Password\"", "secret": SECRET},
        {"action": "click", "on": "button \"Send\""},
        {"action": "expect", "text": format!("Sent {word}, Small, false, {} hidden", PASSWORD.len())},
        {"action": "screenshot", "alt": "Sent"},
    ]);
    agent.call("arc_browser_steps", json!({ "steps": steps })).await?;
    let saved = save(agent, json!({ "name": name })).await?;
    assert_eq!(saved["steps"], steps);
    assert_eq!(agent.call("arc_flow", json!({"action": "get", "name": name})).await?, saved);

    // The last pass, if there was one, showed another word.
    let first = run(agent, name, None).await?;
    assert_ne!(first["steps"][5]["changed_pixels"], 0, "{first}");
    let second = run(agent, name, None).await?;
    assert_eq!(second["steps"][5]["compared_with"], first["steps"][5]["artifact_id"]);
    assert_eq!(second["steps"][5]["changed_pixels"], 0, "{second}");

    agent.site.folder.write(&format!("{name}.txt"), word);
    let listed = agent.call("arc_flow", json!({"action": "list"})).await?;
    let own = listed["flows"].as_array().unwrap().iter().find(|flow| flow["name"] == *name);
    let last = &own.unwrap_or_else(|| panic!("no {name} in {listed}"))["last_run"];
    assert_eq!((&last["run_id"], &last["stale"]), (&second["run_id"], &json!(true)));
    Ok(())
}

/// No fault may make this one pass.
pub(super) async fn failing(agent: &Agent) -> Result<()> {
    let (name, url) = (format!("{}-failing", agent.name), agent.serve(&agent.name, agent.port).await?);
    let steps =
        json!([{"action": "open", "url": url}, {"action": "expect", "text": agent.word, "seconds": 0.2}]);
    save(agent, json!({"name": name, "steps": steps})).await?;
    let failed = run(agent, &name, Some(Code::ExpectationFailed)).await?;
    assert_eq!(failed["steps"][1]["ok"], false, "{failed}");
    assert_eq!(failed["server_logs"][0]["target"], agent.name, "{failed}");
    Ok(())
}

/// A flow file whose second step waits for a minute.
pub(in crate::soak) fn endless_flow(port: u16) -> String {
    let (argv, url) = (static_server(port), format!("http://127.0.0.1:{port}/"));
    format!(
        "name = 'endless'\ntargets = [{{ name = 'endless', argv = {argv:?}, port = {port} }}]
         steps = [{{ action = 'open', url = '{url}' }}, {{ action = 'expect', text = 'never', seconds = 60 }}]"
    )
}

/// Leaves the agent with no browser and no server.
async fn save(agent: &Agent, mut arguments: Value) -> Result<Value> {
    arguments["action"] = "save".into();
    // By name, so that the save is refused if a fault has removed the server.
    arguments["targets"] = json!([agent.name]);
    let saved = agent.call("arc_flow", arguments).await?;
    assert_eq!(saved["targets"][0]["port"], agent.port, "{saved}");
    agent.tidy().await?;
    Ok(saved)
}

/// A run that fails in another way than `expected` counts as a refusal.
async fn run(agent: &Agent, name: &str, expected: Option<Code>) -> Result<Value> {
    let run = loop {
        match agent.call("arc_flow", json!({"action": "run", "name": name})).await {
            Err(error) if error.code() == Code::SessionLimit => {
                agent.world.refusals.add(error.code().as_str())
            }
            outcome => break outcome?["runs"][0].take(),
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    };
    assert!(!listening(agent.port), "a server outlived its run: {run}");
    agent.site.runs.lock().unwrap().insert(name.to_owned(), run["run_id"].clone());
    let errors = run["steps"].as_array().unwrap().iter().chain([&run]).filter_map(|part| part.get("error"));
    let error = errors.map(|error| serde_json::from_value::<Error>(error.clone()).unwrap()).next();
    assert_eq!(run["passed"], error.is_none(), "{run}");
    match error {
        Some(error) if Some(error.code()) != expected => Err(error),
        error => {
            assert_eq!(error.map(|error| error.code()), expected, "{run}");
            Ok(run)
        }
    }
}

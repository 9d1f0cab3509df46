//! A tool of your own: listed beside the built-in ones, called by JSON, capped, and seen by an observer.

use arc_core::tools::{Call, Effect, Needs, Reply, Spec, Tool};
use arc_core::{Host, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Serialize, Deserialize, JsonSchema)]
struct ListTickets {
    /// How many, newest first.
    #[schemars(range(min = 1))]
    limit: Option<u32>,
}

#[derive(Serialize)]
struct Tickets {
    total: u32,
}

impl Tool for ListTickets {
    type Output = Tickets;

    const SPEC: Spec =
        Spec::new("list_tickets", "List the open tickets.").needs(Needs::Budget).effect(Effect::ReadOnly);

    async fn run(self, _: Call) -> Result<Reply<Tickets>> {
        // Your database would be here. The tool need not care how long its text gets.
        let total = 10_000;
        let newest = (1..=total).rev().take(self.limit.unwrap_or(total) as usize);
        let lines: Vec<_> = newest.map(|number| format!("ticket {number} is open")).collect();
        Ok(Reply::new(lines.join("\n"), Tickets { total }))
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let host = Host::builder()
        .tool::<ListTickets>(schemars::schema_for!(ListTickets))
        .without_tool("check_quotes")
        .observer(|call, outcome| {
            let ending = outcome.result.map_or_else(|error| error.code().as_str(), |_| "ok");
            println!("observed: {} called {} {}: {ending}", call.agent, call.tool, call.arguments);
        })
        .build()?;
    let agent = host.room(".")?.agent("model");

    for tool in agent.tools().iter().filter(|tool| tool.name == ListTickets::SPEC.name) {
        println!("listed: {} {}", tool.name, tool.input_schema);
    }
    println!("{}", agent.call_json("list_tickets", json!({"limit": 2})).await.text());
    println!("{}", agent.call_json("list_tickets", json!({"limt": 2})).await.text());

    let all = agent.call_json("list_tickets", json!({})).await.into_result()?;
    let (tokens, last_line) = (host.count_tokens(&all.text), all.text.lines().last().unwrap_or_default());
    println!("capped: {tokens} tokens, ending in {last_line:?}");
    Ok(())
}

//! A model's tool loop. The model here is whoever is on stdin: each line is one of its tool calls.
//!
//! ```text
//! echo '{"name": "search_documents", "input": {"query": "budget"}}' | cargo run --example tool_loop -- docs
//! ```

use std::error::Error;

use arc_core::Host;
use arc_core::tools::INSTRUCTIONS;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    #[serde(default)]
    input: Value,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let host = Host::builder().build()?;
    // The loop gets only the agent, which cannot change its room.
    let agent = host.room(std::env::args().nth(1).unwrap_or_else(|| ".".into()))?.agent("model");

    let tools = agent.tools().into_iter().map(
        |tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}),
    );
    println!("{}", json!({"system": INSTRUCTIONS, "tools": tools.collect::<Vec<_>>()}));

    for line in std::io::stdin().lines() {
        let call: ToolCall = serde_json::from_str(&line?)?;
        // A refusal goes back to the model like any other result: it says what to do instead.
        let reply = agent.call_json(&call.name, call.input).await;
        println!("{}", json!({"content": reply.text(), "is_error": !reply.is_ok()}));
    }

    host.shutdown().await;
    Ok(())
}

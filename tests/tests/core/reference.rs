//! Writes docs/tools.md from the registry, and fails when it is out of date.

use arc_core::tools::{Effect, INSTRUCTIONS, ToolInfo};
use arc_tests::{Fixture, assert_generated, project};
use serde_json::Value;

const INTRODUCTION: &str = "\
# Tool reference

<!-- Generated from the registry. To update it, run `ARC_BLESS=1 tests/run.sh --test core reference`. -->

This is what a model is told of each tool. Every tool also accepts `room_id`, which must be the agent's
own room. [Replies](replies.md) has the fields of each tool's `data`, and the codes.

The instructions that go with the tools:
";

fn kind(schema: &Value) -> String {
    let name = schema["type"].as_str().unwrap();
    let quoted =
        |words: Vec<&str>| words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    match (name, schema.get("minimum"), schema.get("maximum")) {
        _ if schema["enum"].is_array() => {
            quoted(schema["enum"].as_array().unwrap().iter().filter_map(Value::as_str).collect())
        }
        ("array", ..) => format!("list of {}", kind(&schema["items"])),
        ("object", ..) => format!(
            "{{{}}}",
            quoted(schema["properties"].as_object().unwrap().keys().map(String::as_str).collect())
        ),
        (_, Some(min), Some(max)) => format!("{name}, {min} to {max}"),
        (_, Some(min), None) => format!("{name}, from {min}"),
        (_, None, Some(max)) => format!("{name}, up to {max}"),
        _ => name.to_owned(),
    }
}

fn section(tool: &ToolInfo) -> String {
    let row = |(name, field): (&String, &Value)| {
        let required =
            tool.input_schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
        let notes = field["description"].as_str().unwrap_or_default().replace('|', "\\|");
        format!("| `{name}`{} | {} | {notes} |\n", if required { " (required)" } else { "" }, kind(field))
    };
    let rows: String = tool.input_schema["properties"].as_object().unwrap().iter().map(row).collect();
    let table =
        if rows.is_empty() { rows } else { format!("\n| Argument | Type | Notes |\n|---|---|---|\n{rows}") };
    let effect = if tool.effect == Effect::ReadOnly { " Read-only." } else { "" };
    format!("\n## {}\n\n{}{effect}\n{table}", tool.name, tool.description)
}

#[test]
fn the_tool_reference_is_current() {
    let instructions: String = INSTRUCTIONS.lines().map(|line| format!("\n> {line}")).collect();
    let sections: String = Fixture::new(project()).agent.tools().iter().map(section).collect();
    assert_generated("docs/tools.md", &format!("{INTRODUCTION}{instructions}\n{sections}"));
}

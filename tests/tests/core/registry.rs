//! The tool list, as a model's API gets it.

use arc_core::tools::Effect;
use arc_tests::{Fixture, project, tokens};
use serde_json::{Value, json};

/// What model APIs reject or warn of in a schema.
fn faults(schema: &Value, at: &str) -> Vec<String> {
    let banned =
        ["oneOf", "anyOf", "allOf", "not", "$ref", "$defs", "definitions", "format", "const", "nullable"];
    let mut found: Vec<_> =
        banned.iter().filter(|key| schema.get(key).is_some()).map(|key| format!("{at}: {key}")).collect();
    match schema["type"].as_str() {
        Some("object") => match schema["properties"].as_object() {
            Some(fields) => {
                found.extend(fields.iter().flat_map(|(name, field)| faults(field, &format!("{at}.{name}"))))
            }
            None => found.push(format!("{at}: no properties")),
        },
        Some("array") => found.extend(faults(&schema["items"], &format!("{at}[]"))),
        Some("string" | "integer" | "number" | "boolean") => {}
        _ => found.push(format!("{at}: type {}", schema["type"])),
    }
    found
}

#[test]
fn schemas_have_nothing_that_model_apis_reject() {
    let control =
        json!({"type": "object", "properties": {"a": {"type": ["integer", "null"], "format": "uint16"}}});
    assert_eq!(faults(&control, "control").len(), 2);
    for tool in Fixture::new(project()).agent.tools() {
        assert_eq!(tool.input_schema["type"], "object");
        assert_eq!(faults(&tool.input_schema, &tool.name), [""; 0]);
    }
}

#[test]
fn the_instructions_are_a_few_lines() {
    assert!(tokens(arc_core::tools::INSTRUCTIONS) < 150);
}

#[test]
fn only_tools_that_change_nothing_are_read_only() {
    let tools = Fixture::new(project()).agent.tools();
    let with = |effect| {
        tools
            .iter()
            .filter(|tool| tool.effect == effect)
            .map(|tool| &*tool.name)
            .collect::<Vec<_>>()
            .join(" ")
    };
    insta::assert_snapshot!(with(Effect::ReadOnly), @"list_files search_documents search_text read_file check_quotes list_links git_log show_commit file_at_commit search_history git_diff git_blame arc_browser_snapshot arc_browser_inspect");
    insta::assert_snapshot!(with(Effect::Additive), @"arc_browser_screenshot arc_browser_close arc_artifact arc_ui_command");
    insta::assert_snapshot!(with(Effect::Unbounded), @"arc_preview_target arc_browser_open arc_browser_act arc_browser_steps arc_browser_set arc_flow");
}

//! What real clients and their models do to every tool.

use arc_tests::{Calls, Fixture, Folder, free_port, project};
use serde_json::{Map, Value, json};

/// The least that each tool and action needs.
fn least(folder: &Folder) -> Vec<(&'static str, Value)> {
    let register = json!({"action": "register", "name": "a", "cwd": folder.path(), "argv": ["false"], "port": free_port()});
    let gif = "R0lGODlhAQABAAAAACwAAAAAAQABAAA7";
    let mut calls = vec![
        ("list_files", json!({})),
        ("search_documents", json!({"query": "launch"})),
        ("search_text", json!({"text": "launch"})),
        ("read_file", json!({"path": "plan.md"})),
        ("check_quotes", json!({"quotes": [{"path": "plan.md", "line": 1, "text": "Plan"}]})),
        ("list_links", json!({"direction": "broken"})),
        ("git_log", json!({})),
        ("show_commit", json!({"commit": "HEAD"})),
        ("file_at_commit", json!({"commit": "HEAD", "path": "plan.md"})),
        ("search_history", json!({"text": "launch"})),
        ("git_diff", json!({})),
        ("git_blame", json!({"path": "plan.md"})),
        ("arc_preview_target", register),
        ("arc_preview_target", json!({"action": "status"})),
        ("arc_preview_target", json!({"action": "logs", "name": "b"})),
        ("arc_preview_target", json!({"action": "stop", "name": "b"})),
        ("arc_browser_open", json!({"url": "ftp://127.0.0.1/"})),
        ("arc_browser_steps", json!({"steps": [{"action": "back"}]})),
        ("arc_browser_snapshot", json!({})),
        ("arc_browser_screenshot", json!({"alt": "A page"})),
        ("arc_browser_set", json!({"width": 400})),
        ("arc_browser_inspect", json!({"what": "console"})),
        ("arc_browser_close", json!({})),
        ("arc_flow", json!({"action": "list"})),
        ("arc_flow", json!({"action": "run"})),
        ("arc_artifact", json!({"action": "put", "data_base64": gif, "alt": "A dot"})),
        ("arc_artifact", json!({"action": "list"})),
        ("arc_ui_command", json!({"verb": "open_room"})),
        ("arc_ui_command", json!({"verb": "open_preview", "path": "plan.md"})),
    ];
    let acts = [
        json!({"action": "click", "ref": "@e1"}),
        json!({"action": "type", "ref": "@e1", "text": "a"}),
        json!({"action": "press", "key": "Enter"}),
        json!({"action": "scroll"}),
        json!({"action": "back"}),
        json!({"action": "wait"}),
        json!({"action": "hover", "on": "button"}),
        json!({"action": "drag", "on": "button", "to": "list"}),
        json!({"action": "drag", "x": 5, "y": 5, "path": [{"x": 9, "y": 9}]}),
        json!({"action": "select", "on": "listbox", "options": ["a", "b"]}),
        json!({"action": "expect", "url": "/"}),
        json!({"action": "reload"}),
    ];
    calls.extend(acts.map(|arguments| ("arc_browser_act", arguments)));
    calls
}

#[tokio::test]
async fn sending_every_optional_argument_empty_changes_nothing() {
    let fixture = Fixture::new(project()).full().await;
    let calls = least(&fixture.folder);
    for tool in fixture.agent.tools() {
        let empty = |(name, field): (&String, &Value)| {
            let value = match field["type"].as_str().unwrap() {
                "array" => json!([]),
                "integer" | "number" => json!(0),
                "boolean" => json!(false),
                _ => json!(""),
            };
            (name.clone(), value)
        };
        let mut padding: Map<_, _> =
            tool.input_schema["properties"].as_object().unwrap().iter().map(empty).collect();
        padding.extend([("room_id".into(), json!("")), ("wait_for_previous".into(), json!(true))]);

        let own: Vec<_> = calls.iter().filter(|(name, _)| *name == tool.name).collect();
        assert!(!own.is_empty(), "add {} to the list above", tool.name);
        for (name, least) in own {
            let mut padded = padding.clone();
            padded.extend(least.as_object().unwrap().clone());
            let (plain, padded) = (
                fixture.agent.envelope(name, least.clone()).await,
                fixture.agent.envelope(name, padded.into()).await,
            );
            let code = |envelope: &arc_core::Envelope| envelope.error().map(|error| error.code());
            assert_ne!(
                code(&plain),
                Some(arc_core::Code::InvalidArgument),
                "{name} {least}: {}",
                plain.text()
            );
            assert_eq!(code(&padded), code(&plain), "{name} {least}: {}", padded.text());
            assert!(!padded.text().contains("does not use"), "{name} {least}: {}", padded.text());
        }
    }
}

/// Rules of `=` have 64 bytes in a token. `Calls` checks the size of each reply.
#[tokio::test]
async fn text_that_is_cheap_in_tokens_is_paged_by_its_bytes_and_none_is_lost() {
    let rule = "=".repeat(640);
    let lines = format!("rule {rule}\n\n").repeat(100);
    let folder = Folder::with(&[("many.md", &lines), ("one.md", &format!(" {rule}").repeat(100))]);
    folder.commit(&format!("Add rules\n\n{lines:.50000}"));
    let fixture = Fixture::new(folder);
    let agent = &fixture.agent;
    let joined =
        |items: Vec<Value>| items.iter().map(|item| item["text"].as_str().unwrap().len()).sum::<usize>();

    for (path, bytes) in [("many.md", 100 * 645), ("one.md", 100 * 641)] {
        assert_eq!(joined(agent.every("read_file", "lines", json!({"path": path})).await), bytes);
        assert_eq!(
            joined(agent.every("file_at_commit", "lines", json!({"path": path, "commit": "HEAD"})).await),
            bytes
        );
    }
    assert_eq!(agent.every("search_text", "matches", json!({"text": "rule"})).await.len(), 100);
    for (tool, arguments) in [
        ("read_file", json!({"path": "many.md"})),
        ("search_text", json!({"text": "rule", "context": 100})),
        ("search_documents", json!({"query": "rule", "limit": 50})),
        ("show_commit", json!({"commit": "HEAD"})),
        ("search_history", json!({"text": "=="})),
    ] {
        for page in agent.pages(tool, arguments).await {
            assert!(!page.text.contains(" [cut]"), "{tool} left the cutting to the door");
        }
    }
    let context =
        fixture.room.context("tester", arc_core::tools::Context::new("@many.md @one.md rule")).await.unwrap();
    assert!(context.text.len() <= 38_000 && !context.text.contains(" [cut]"));
}

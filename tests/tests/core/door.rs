//! What holds for every tool.

use arc_core::tools::{ReadFile, SearchDocuments};
use arc_core::{Code, Host};
use arc_tests::{Calls, Fixture, Folder, project, tokens};
use serde_json::json;

#[tokio::test]
async fn typed_and_json_calls_give_the_same_reply() {
    let Fixture { agent, host: _host, folder: _folder, .. } = Fixture::new(project());
    let typed = agent.call(SearchDocuments::new("launch date")).await.unwrap();
    let untyped = agent.ok("search_documents", json!({"query": "launch date"})).await;
    assert_eq!((&typed.text, json!(typed.data)), (&untyped.text, untyped.data));
    assert_eq!(typed.hits[0].path, "plan.md");
}

#[tokio::test]
async fn a_request_of_very_many_values_is_refused_before_it_is_parsed() {
    let (fixture, list) = (Fixture::new(project()), format!("[{}0]", "0,".repeat(500_000)));
    let in_a_string = fixture.agent.refused("list_files", json!({ "glob": list })).await;
    let arc = arc_tests::cli::Cli::new(fixture.folder.path());
    let on_stdin = arc.json(&["call", "list_files", "-"], format!(r#"{{"glob": {list}}}"#).as_bytes());
    for error in [&in_a_string, on_stdin.error().unwrap()] {
        assert_eq!((error.code(), error.message()), (Code::TooLarge, "the request has over 500000 values"));
    }
}

#[tokio::test]
async fn arguments_are_read_as_models_write_them() {
    let fixture = Fixture::new(project());
    let loose = json!({"path": "plan.md", "start_line": "5", "end_line": 5.0, "cursor": null, "room_id": fixture.room.id()});
    assert_eq!(
        fixture.agent.ok("read_file", loose).await.data["lines"],
        json!([{"line": 5, "text": "The launch date is 9 March."}])
    );
}

#[tokio::test]
async fn a_wrong_argument_is_named() {
    let fixture = Fixture::new(project());
    let mut said = Vec::new();
    for (tool, arguments) in [
        ("read_file", json!({})),
        ("read_file", json!({"path": "plan.md", "startline": 1})),
        ("read_file", json!({"path": "plan.md", "start_line": "two"})),
        ("read_file", json!({"path": "plan.md", "start_line": -1})),
        ("read_file", json!({"path": "plan.md", "start_line": 1.5})),
        ("read_file", json!({"path": ["plan.md"]})),
        ("read_file", json!("plan.md")),
        ("read_file", json!({"path": "plan.md", "room_id": "another"})),
        ("check_quotes", json!({"quotes": [{"path": "plan.md", "line": 1, "text": true}]})),
        ("arc_ui_command", json!({"verb": "open_rom"})),
        ("readfile", json!({})),
    ] {
        let error = fixture.agent.refused(tool, arguments).await;
        said.push(format!("{}: {error}", error.code()).replace(fixture.room.id(), "ROOM"));
    }
    insta::assert_snapshot!(said.join("\n"), @r#"
    invalid_argument: `path` is required (the arguments are path, start_line, end_line, section, cursor)
    invalid_argument: `startline` is not an argument (did you mean start_line?)
    invalid_argument: `start_line` must be an integer, not a string
    invalid_argument: `start_line` must be at least 1, not -1
    invalid_argument: `start_line` must be a whole number, not 1.5
    invalid_argument: `path` must be a string, not an array
    invalid_argument: the arguments must be a JSON object (such as {"path": "README.md"})
    room_forbidden: `room_id` is not this agent's room (leave it out, or pass ROOM)
    invalid_argument: `quotes[0].text` must be a string, not a boolean
    invalid_argument: `verb` cannot be "open_rom" (did you mean open_room?)
    unknown_tool: there is no tool called "readfile" (did you mean read_file?)
    "#);
}

#[tokio::test]
async fn the_room_decides_what_is_listed_and_let_through() {
    let Fixture { agent, room, host, folder: _folder } = Fixture::new(project());
    let listed = |agent: &arc_core::Agent, name: &str| agent.tools().iter().any(|tool| tool.name == name);
    assert!(listed(&agent, "git_log") && listed(&agent, "arc_browser_open"));
    for tool in
        agent.tools().iter().filter(|tool| tool.name.contains("browser") || tool.name.contains("preview"))
    {
        assert_eq!(agent.refused(&tool.name, json!({})).await.code(), Code::FullAccessRequired);
    }

    let plain = Folder::with(&[("a.md", "# A\n")]);
    let outside = host.room(plain.path()).unwrap().agent("tester");
    assert!(listed(&outside, "read_file") && !listed(&outside, "git_log"));
    assert_eq!(outside.refused("git_log", json!({})).await.code(), Code::ToolUnavailable);

    room.update(|settings| settings.folder = false).await.unwrap();
    assert!(!listed(&agent, "read_file") && !listed(&agent, "git_log"));
    assert_eq!(agent.call(ReadFile::new("plan.md")).await.unwrap_err().code(), Code::ToolUnavailable);
}

#[tokio::test]
async fn an_error_is_capped_too() {
    let fixture = Fixture::new(project());
    let huge = "語🦀".repeat(100_000);
    for arguments in
        [json!({&huge: 1}), json!({"path": huge}), json!({"path": "plan.md", "start_line": huge})]
    {
        assert!(tokens(&json!(fixture.agent.refused("read_file", arguments).await).to_string()) < 1000);
    }
}

#[tokio::test]
async fn an_applications_own_counter_sets_the_cap() {
    let host = Host::builder().token_counter(|text| text.len().div_ceil(2)).build().unwrap();
    let fixture = Fixture::on(host, Folder::with(&[("long.md", &"a few words\n".repeat(5000))]));
    let page = fixture.agent.call(ReadFile::new("long.md")).await.unwrap();
    assert!((9000..=12_000).contains(&page.text.len()) && page.next_cursor.is_some());
}

#[tokio::test]
async fn a_panic_in_one_call_takes_down_no_other() {
    let count = |text: &str| if text.contains("poison") { panic!("a bug") } else { text.len() };
    let folder = Folder::with(&[
        ("bad.md", &"poison\n".repeat(5000)),
        ("small.md", "poison\n"),
        ("good.md", "# Good\n"),
    ]);
    let fixture = Fixture::on(Host::builder().token_counter(count).build().unwrap(), folder);
    fixture.room.update(|settings| settings.budget = Some(100_000)).await.unwrap();
    let read = |path| fixture.agent.call(ReadFile::new(path));
    // The first panics on a blocking thread, and the second in the door while it holds the budget.
    let (bad, small, good) = tokio::join!(read("bad.md"), read("small.md"), read("good.md"));
    assert_eq!([bad.unwrap_err().code(), small.unwrap_err().code()], [Code::Internal; 2]);
    assert_eq!(good.unwrap().total_lines, 1);
}

#[test]
fn a_host_is_built_and_dropped_without_a_runtime() {
    let Fixture { agent, host, folder: _folder, .. } = Fixture::new(project());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let read = || {
        let agent = agent.clone();
        runtime.block_on(runtime.spawn(async move { agent.call(ReadFile::new("plan.md")).await })).unwrap()
    };
    assert!(read().is_ok());
    drop(host);
    assert_eq!(read().unwrap_err().code(), Code::Cancelled);
}

//! Every tool is given seeded nonsense. It must not panic, leave the scope or overrun the cap
//! (which `Calls` checks), and its pages must lose nothing.

use std::os::unix::fs::symlink;

use arc_core::{Code, Commands, Envelope};
use arc_tests::{Calls, Fixture, Folder, free_port, project, static_server, tokens};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// Stands in every file that is out of scope, and in no argument.
const SECRET: &str = "xyzzy";

fn check<T: std::fmt::Debug>(cases: u32, inputs: impl Strategy<Value = T>, holds: impl Fn(T)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 50,
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        holds(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{:.2000}", failure.to_string()));
}

/// A room with a secret behind every kind of boundary, on disk and in history.
fn guarded_room(runtime: &Runtime) -> (Fixture, Folder) {
    let (folder, outside) = (project(), Folder::with(&[("outside.md", SECRET)]));
    for path in [".hidden.md", ".dot/a.md", "private/a.md", "notes/key.txt", &format!("private/{SECRET}.md")]
    {
        folder.write(path, format!("# The launch {SECRET}\n"));
    }
    symlink(outside.join("outside.md"), folder.join("link.md")).unwrap();
    symlink(outside.path(), folder.join("linked")).unwrap();
    folder.commit(&format!("Add {SECRET}"));
    folder.write("long.md", "# The launch\n\nA line about the launch.\n".repeat(2000));
    folder.commit("Say more");
    let fixture = runtime.block_on(Fixture::new(folder).full());
    runtime.block_on(fixture.room.update(|settings| settings.deny.push("private/".into()))).unwrap();
    (fixture, outside)
}

fn assert_harmless(tool: &str, envelope: &Envelope) {
    let whole = json!(envelope).to_string();
    assert!(!whole.contains(SECRET), "{tool} leaked: {whole:.500}");
    assert_ne!(envelope.error().map(|error| error.code()), Some(Code::Internal), "{tool}: {whole:.500}");
    assert!(
        !envelope.is_ok() || !envelope.text().ends_with(" [cut]"),
        "{tool} left it to the door to cut its reply"
    );
}

fn joined(parts: &'static [&'static str], most: usize) -> BoxedStrategy<String> {
    prop::collection::vec(select(parts), 1..=most).prop_map(|parts| parts.concat()).boxed()
}

fn strings(name: &str) -> BoxedStrategy<String> {
    let plausible = match name {
        "path" => prop_oneof![
                select(
                    &[
                        "plan.md",
                        "long.md",
                        "notes",
                        "link.md",
                        "linked/outside.md",
                        "PRIVATE/a.md",
                        "private"
                    ][..]
                )
                .prop_map(String::from),
                joined(
                    &[
                        "/",
                        "\\",
                        ".",
                        "..",
                        "notes",
                        "private",
                        "linked",
                        ".dot",
                        "a.md",
                        "outside.md",
                        "plan.md",
                        "key.txt",
                        "*",
                        "\0"
                    ],
                    6
                ),
            ]
        .boxed(),
        "commit" => prop_oneof![
            (0..5).prop_map(|back| format!("HEAD~{back}")),
            joined(
                &[
                    "HEAD",
                    "~",
                    "^",
                    "1",
                    ":",
                    "..",
                    "main",
                    "@{",
                    "}",
                    "--all",
                    "0000000",
                    "99999999999999999999",
                    "é"
                ],
                4
            ),
        ]
        .boxed(),
        "ref" => joined(&["@e", "e", "1", "2", "0", "-", "99999999999999999999", "'"], 3),
        "key" => joined(&["Enter", "Tab", "Shift", "Control", "+", "a", "é", "F99", " "], 3),
        _ => joined(
            &[
                "launch", " ", "the", "#", "\n", "é", "e\u{301}", "İ", "語", "🦀", "\\", "\"", "*",
                "\u{202e}", "xyzzt",
            ],
            5,
        ),
    };
    prop_oneof![12 => plausible, 2 => ".{0,20}", 1 => (select(&["a", "語", " ", "a/"][..]), 0..30_000usize).prop_map(|(unit, n)| unit.repeat(n))].boxed()
}

/// Mostly what the schema asks for, and sometimes anything at all.
fn values(name: &str, schema: &Value) -> BoxedStrategy<Value> {
    let edges = || {
        select(vec![
            json!(0),
            json!(-1),
            json!(i64::MIN),
            json!(u64::MAX),
            json!(u32::MAX),
            json!(1e300),
            json!(0.5),
        ])
    };
    let fitting = match schema["type"].as_str().unwrap() {
        _ if schema["enum"].is_array() => select(schema["enum"].as_array().unwrap().clone()).boxed(),
        "string" => strings(name).prop_map(Value::from).boxed(),
        "integer" => prop_oneof![3 => (1..60).prop_map(Value::from), 1 => edges()].boxed(),
        "number" => edges().boxed(),
        "boolean" => any::<bool>().prop_map(Value::from).boxed(),
        "array" => prop::collection::vec(values(name, &schema["items"]), 0..4).prop_map(Value::from).boxed(),
        _ => objects(schema),
    };
    prop_oneof![30 => fitting, 1 => select(vec![json!(null), json!([[]]), json!({"a": 1}), json!("12"), json!(true)])].boxed()
}

fn objects(schema: &Value) -> BoxedStrategy<Value> {
    let field = |(name, field): (&String, &Value)| {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
        let chance = if required {
            0.99
        } else if name == "cursor" {
            0.05
        } else {
            0.3
        };
        (Just(name.clone()), prop::option::weighted(chance, values(name, field)))
    };
    let fields: Vec<_> = schema["properties"].as_object().unwrap().iter().map(field).collect();
    fields
        .prop_map(|fields| fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
        .boxed()
}

#[test]
fn any_arguments_get_an_answer_or_a_refusal() {
    let runtime = Runtime::new().unwrap();
    let ((fixture, _outside), port) = (guarded_room(&runtime), free_port());
    let Fixture { agent, room, folder, .. } = &fixture;
    let url = format!("http://127.0.0.1:{port}/");
    runtime.block_on(async {
        let site = json!({"action": "register", "name": "site", "cwd": folder.path(), "argv": static_server(port), "port": port});
        agent.ok("arc_preview_target", site).await;
        room.update(|settings| settings.commands = Commands::None).await.unwrap();
    });

    for tool in agent.tools() {
        let in_browser = tool.name.contains("browser");
        if in_browser {
            // An earlier tool may have taken the session offline.
            runtime.block_on(agent.ok("arc_browser_close", json!({})));
            runtime.block_on(agent.ok("arc_browser_open", json!({ "url": url })));
        }
        check(
            if in_browser || tool.name == "arc_flow" { 30 } else { 200 },
            objects(&tool.input_schema),
            |mut arguments| {
                // Nothing here may connect anywhere but to this test's own server.
                if tool.name == "arc_browser_open" {
                    arguments["url"] = format!("{url}?{}", arguments["url"]).into();
                } else if arguments.get("port").is_some() {
                    arguments["port"] = port.into();
                }
                assert_harmless(&tool.name, &runtime.block_on(agent.envelope(&tool.name, arguments)));
            },
        );
    }
}

/// `arc_ui_command` applies the browser's rule and connects to nothing.
#[test]
fn only_a_plain_loopback_url_is_accepted() {
    let (runtime, fixture) = (Runtime::new().unwrap(), Fixture::new(Folder::empty()));
    let events = fixture.room.events();
    const PARTS: &[&str] = &[
        "localhost",
        "127.0.0.1",
        "[::1]",
        "127.0.0.2",
        ":80",
        "@",
        "/",
        "\\",
        "#",
        "?",
        ".",
        "\t",
        "%2e",
        "0",
        "。",
    ];
    let urls =
        (select(&["http://", "https://", "", "http:", "file://", "blob:http://"][..]), joined(PARTS, 5));
    check(5000, urls, |(scheme, rest)| {
        let arguments = json!({"verb": "open_preview", "url": format!("{scheme}{rest}")});
        match runtime.block_on(fixture.agent.envelope("arc_ui_command", arguments)).error() {
            Some(error) => assert_eq!(error.code(), Code::UrlRefused),
            None => {
                let shown = json!(events.try_next().unwrap())["url"].take();
                let (scheme, rest) = shown.as_str().unwrap().split_once("://").unwrap();
                let host = rest.split('/').next().unwrap();
                let host = host
                    .rsplit_once(':')
                    .filter(|(_, port)| port.parse::<u16>().is_ok())
                    .map_or(host, |(host, _)| host);
                assert!(
                    ["http", "https"].contains(&scheme)
                        && ["localhost", "127.0.0.1", "[::1]"].contains(&host),
                    "{shown}"
                );
            }
        }
    });
}

#[test]
fn a_damaged_or_misplaced_cursor_is_refused() {
    let runtime = Runtime::new().unwrap();
    let (fixture, _outside) = guarded_room(&runtime);
    let calls = [
        ("read_file", json!({"path": "long.md"})),
        ("search_text", json!({"text": "launch"})),
        ("git_log", json!({"limit": 1})),
        ("show_commit", json!({"commit": "HEAD"})),
        ("file_at_commit", json!({"commit": "HEAD", "path": "long.md"})),
        ("search_history", json!({"text": "launch"})),
    ];
    let first_cursor = |(tool, arguments): &(&str, Value)| {
        runtime.block_on(fixture.agent.ok(tool, arguments.clone())).data["next_cursor"].take()
    };
    let cursors = calls.each_ref().map(first_cursor);
    check(
        600,
        (0..calls.len(), 0..calls.len(), any::<prop::sample::Index>(), "[A-Za-z0-9é=]{0,2}"),
        |(call, from, at, patch)| {
            let mut cursor = cursors[from].as_str().unwrap().to_owned();
            let at = at.index(cursor.len());
            cursor.replace_range(at..=at, &patch);
            let (tool, mut arguments) = calls[call].clone();
            let intact = cursors[call] == cursor;
            arguments["cursor"] = cursor.into();
            let envelope = runtime.block_on(fixture.agent.envelope(tool, arguments));
            match envelope.error().map(|error| error.code()) {
                Some(code) => {
                    assert!(!intact && matches!(code, Code::InvalidArgument | Code::StaleCursor), "{code}")
                }
                None => assert!(intact),
            }
        },
    );
}

#[test]
fn pages_are_full_and_join_up_to_the_whole() {
    let runtime = Runtime::new().unwrap();
    let length = prop_oneof![20 => 0..40usize, 4 => 0..3000usize, 1 => 0..9000usize];
    let line = (select(&["word ", "語", "🦀", "/", " ", "x9", "\t-"][..]), length)
        .prop_map(|(unit, n)| unit.repeat(n));
    check(8, prop::collection::vec(line, 1..40), |lines| {
        let folder = Folder::with(&[("a.md", &(lines.join("\n") + "\n"))]);
        folder.commit("Write");
        let fixture = Fixture::new(folder);
        for (tool, arguments) in [
            ("read_file", json!({"path": "a.md"})),
            ("file_at_commit", json!({"path": "a.md", "commit": "HEAD"})),
        ] {
            let pages = runtime.block_on(fixture.agent.pages(tool, arguments));
            assert!(pages.iter().rev().skip(1).all(|page| tokens(&page.text) >= 4500));
            let mut read = vec![String::new(); lines.len()];
            for piece in pages.iter().flat_map(|page| page.data["lines"].as_array().unwrap()) {
                read[piece["line"].as_u64().unwrap() as usize - 1] += piece["text"].as_str().unwrap();
            }
            assert!(read == lines);
        }
    });
}

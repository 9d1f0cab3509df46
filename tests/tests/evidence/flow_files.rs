//! Flows as TOML files, and as the store keeps them. None of this needs a browser.

use arc_core::flow::Flow;
use arc_core::tools::{GetFlow, Reload, RunFlow, SaveFlow};
use arc_core::{Access, Code};
use arc_tests::cli::Cli;
use arc_tests::preview::{Web, server_folder};
use arc_tests::{Calls, Fixture, Folder, free_port};
use serde_json::json;

use crate::support::*;

const FILE: &str = r#"name = "add-note"
targets = [{ name = "web", cwd = ".", argv = ["npm", "run", "dev"], port = 5173 }]
steps = [
  { action = "open", url = "http://127.0.0.1:5173/" },
  { action = "type", on = 'textbox "Note"', text = "Café “au” lait" },
  { action = "click", on = 'button "Add"' },
  { action = "expect", on = 'checkbox unchecked (in "Buy milk")', clean = true, seconds = 0.5 },
  { action = "screenshot", alt = "One note" },
]
"#;

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [FILE.into(), windows.into_bytes(), utf16, format!("# A comment\n\n{}", FILE.trim_end()).into_bytes()]
    {
        assert_eq!(Flow::from_toml(bytes).unwrap().to_toml(), FILE);
    }
    let tables =
        Flow::from_toml("name = 'a'\n[[steps]]\naction = 'set'\nnow = 2030-01-02T03:04:05Z\nwidth = 1_000")
            .unwrap();
    assert_eq!(tables.steps, [json!({"action": "set", "now": "2030-01-02T03:04:05Z", "width": 1000})]);
}

#[test]
fn any_text_comes_back_from_its_file() {
    let mut flow = Flow::from_toml(FILE).unwrap();
    for text in ["", "'\"", "'''\"\"\"\\", "a\r\nb\rc\n", "\0\u{7f}\u{1b}\u{feff}\u{2028}😀", " }, { # "] {
        flow.steps[1]["text"] = text.into();
        assert_eq!(Flow::from_toml(flow.to_toml()).unwrap().steps, flow.steps);
    }
}

#[tokio::test]
async fn a_mistake_is_reported_with_its_line_and_nothing_runs() {
    let fixture = Fixture::new(Folder::empty()).full().await;
    let mut said = Vec::new();
    for text in [
        FILE.replace(r#"'button "Add"'"#, r#""button "Add"""#),
        FILE.replace("targets", "target"),
        FILE.replace("5173 }", "'5173' }"),
        FILE.replace(", port = 5173", ""),
        FILE.replace("5173 }", "80 }"),
        FILE.replace("add-note", "../notes"),
        FILE.replace("click", "clik"),
        FILE.replace("clean", "claen"),
        FILE.replace("clean = true", "key = 'Enter'"),
        FILE.replace(r#"'button "Add"'"#, "'@e3'"),
        FILE.replace("127.0.0.1", "127.0.0.2"),
        FILE.replace("0.5", "nan"),
        "name = 'a'\n\n[[steps]]\naction = 'click'\non = 'button'\ncount = 9\n".into(),
        "name = 'a'\nsteps = ['open']".into(),
        String::new(),
        format!(
            "name = 'a'\nsteps = [{}1{}]",
            format!("{{ {}a = ", "a.".repeat(70)).repeat(70),
            "}".repeat(70)
        ),
        FILE.replace(
            "[{ name",
            &format!("[{}{{ name", "{ name = 'a', argv = ['a'], port = 5174 }, ".repeat(16)),
        ),
        FILE.replace("clean = true", &format!("url = '{}'", "a".repeat(10_001))),
        format!("name = 'a'\nsteps = [{{ action = 'set', mocks = [{{ url = '/#{}' }}] }}]", "a".repeat(2000)),
    ] {
        let error =
            async { fixture.agent.call(RunFlow::given(Flow::from_toml(text)?)).await }.await.unwrap_err();
        said.push(format!("{:.90}", error.message()));
    }
    insta::assert_snapshot!(said.join("\n"), @r#"
    line 6: this is not TOML: missing comma between key-value pairs, expected `,`
    line 2: `target` is not a key of a flow
    line 2: a target's `port` is wrong: invalid type: string "5173", expected u16
    line 2: a target has a missing field `port`
    line 2: target 1: `port` must be from 1024 to 65535, not 80
    line 1: `name` cannot have a slash or end in .toml: "../notes"
    line 6: step 3: `action` cannot be "clik"
    line 7: step 4: `claen` is not an argument
    line 7: step 4: expect does not use `key`
    line 6: step 3: @e3 is a ref, which means nothing in another browser
    line 4: step 1: http://127.0.0.2:5173/ is not on this machine's loopback address
    line 7: this number is out of range
    line 6: step 1: `count` must be from 1 to 3, not 9
    line 2: `steps` must be a list of tables, and here is a value of type string
    line 1: `name` is missing
    line 2: this nests more than 32 levels deep
    `targets` may have 16 entries, as a room may, not 17
    line 7: step 4: `url` must have 0 to 10000 characters, not 10001
    line 2: step 1: `mocks[0].url` is longer than 2000 bytes
    "#);
    assert_eq!(Flow::from_toml(FILE.repeat(3000)).unwrap_err().code(), Code::TooLarge);
    assert!(fixture.room.flows().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_file_cannot_widen_the_rooms_policy() {
    let fixture = Fixture::new(Folder::empty());
    let flow = || {
        RunFlow::given(Flow::from_toml(FILE.replace(r#""npm", "run", "dev""#, r#""touch", "ran""#)).unwrap())
    };
    assert_eq!(fixture.agent.call(flow()).await.unwrap_err().code(), Code::FullAccessRequired);

    fixture
        .room
        .update(|settings| (settings.access, settings.commands) = (Access::Full, arc_core::Commands::None))
        .await
        .unwrap();
    let run = json!(fixture.agent.call(flow()).await.unwrap().runs[0]);
    assert_eq!(
        (&run["passed"], &run["error"]["code"], &run["steps"]),
        (&json!(false), &json!("command_refused"), &json!([]))
    );
    assert!(!fixture.folder.join("ran").exists());
}

#[tokio::test]
async fn saved_steps_lose_what_would_spoil_a_replay_and_outlast_the_host() {
    let state = Folder::empty();
    let fixture = lasting(&state).full().await;
    let steps = json!([
        {"action": "open", "url": "localhost:5173", "width": 0, "text": ""},
        {"action": "fill", "view": "tree", "fields": [{"ref": "textbox \"Username\"", "text": "admin"}, {"on": "textbox \"Password:\"", "text": "admin"}]},
        {"action": "type", "on": "textbox \"Again\"", "text": "admin"},
        {"action": "screenshot", "alt": "Logged in", "request_id": "once"},
    ]);
    let saved =
        fixture.agent.ok("arc_flow", json!({"action": "save", "name": "Log in!", "steps": steps})).await;
    insta::assert_snapshot!(saved.text, @r#"
    saved the flow Log in!, of 4 steps
    name = "Log in!"
    steps = [
      { action = "open", url = "localhost:5173" },
      { action = "fill", fields = [{ on = 'textbox "Username"', text = "admin" }, { on = 'textbox "Password:"', secret = "Log-in-password" }] },
      { action = "type", on = 'textbox "Again"', secret = "Log-in-password" },
      { action = "screenshot", alt = "Logged in" },
    ]
    [warning: it has no expect step, so a passing run proves little]
    [the password of step 2 is saved as the secret Log-in-password, which a run needs; ask the operator to set it (arc secret set Log-in-password)]
    "#);
    fixture.agent.call(SaveFlow::given(Flow::from_toml(FILE).unwrap())).await.unwrap();
    assert_eq!(fixture.agent.call(SaveFlow::new("nothing")).await.unwrap_err().code(), Code::InvalidArgument);

    let fixture = restart(fixture, &state);
    fixture.room.set_access(Access::Safe).await.unwrap();
    assert_eq!(fixture.agent.call(GetFlow::new("add-note")).await.unwrap().to_toml(), FILE);
    assert_eq!(json!(fixture.room.flow("Log in!").await.unwrap()), saved.data);
    let elsewhere = Folder::empty();
    assert_eq!(
        fixture.host.room(elsewhere.path()).unwrap().flow("Log in!").await.unwrap_err().code(),
        Code::NotFound
    );
    fixture.room.remove().await.unwrap();
    assert!(fixture.host.room(fixture.folder.path()).unwrap().flows().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_targets_secrets_are_not_saved() {
    let (fixture, port) = (Fixture::new(server_folder()).full().await, free_port());
    let web =
        fixture.request(&["sh", "-c", "exec python3 server.py", "postgres://app:dummy-4711@db/shop"], port);
    fixture
        .agent
        .call(web.env("DB_PASSWORD", "dummy").env("CACHE", "redis://:dummy-0815@cache"))
        .await
        .unwrap();
    let saved = fixture.agent.call(SaveFlow::new("look").then(Reload::new()).target("web")).await.unwrap();
    assert!(!json!(saved).to_string().contains("dummy"), "{}", saved.text);
    assert_eq!(saved.targets[0].env, ["CACHE", "DB_PASSWORD"]);

    assert_eq!(fixture.room.run_flow("look").await.unwrap().error, None, "the running target serves");
    fixture.room.stop_target("web").await.unwrap();
    assert_eq!(fixture.room.run_flow("look").await.unwrap().error.unwrap().code(), Code::SecretMissing);
}

#[test]
fn a_file_with_a_mistake_leaves_no_earlier_junit_result_standing() {
    let folder = Folder::with(&[
        ("add.toml", &FILE.replace("click", "clik")),
        ("good.toml", FILE),
        ("junit.xml", "passed"),
    ]);
    let arc = Cli::new(folder.path());
    arc.text(&["room", "set", "--access", "full"]);
    let output = arc.run(&["flow", "run", "add.toml", "--junit", "junit.xml"], b"");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("add.toml, line 6: step 3"));
    assert!(junit(&folder.join("junit.xml"))[0]["error"].as_str().unwrap().contains("line 6"));
    assert_eq!(arc.run(&["flow", "run"], b"").status.code(), Some(1), "no flow is no pass");

    arc.text(&["flow", "save", "add-note", "--from", "good.toml"]);
    assert_eq!(arc.text(&["flow", "show", "add-note"]), FILE);
    arc.text(&["flow", "remove", "add-note"]);
    assert_eq!(arc.data(&["flow", "list"]), json!({"flows": []}));
}

#[test]
fn a_long_number_survives_the_way_to_the_daemon() {
    for number in ["14444444444444444444444.5", "0.21291890726713458", "123.45678901234567"] {
        let flow = Flow::from_toml(FILE.replace("0.5", number)).unwrap();
        assert_eq!(serde_json::from_str::<Flow>(&json!(flow).to_string()).unwrap(), flow, "{number}");
    }
}

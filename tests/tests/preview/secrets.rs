//! What a target prints of its `env` does not come back.

use arc_tests::preview::{TOOL, Web, fixture};
use arc_tests::{Calls, eventually, free_port};
use serde_json::{Value, json};

const ENV: [&str; 4] = [
    "API_KEY=dummy-key/4711",
    "DATABASE_URL=postgres://app:dummy-pass@db/shop",
    "SIGNING_KEY=dummy-first\ndummy-second",
    "NODE_ENV=development",
];
const PRINT: &str = r#"printf '%s\n' "$API_KEY" "$DATABASE_URL" "$SIGNING_KEY" "$NODE_ENV""#;

#[tokio::test]
async fn no_reply_event_or_stream_shows_a_secret() {
    let (fixture, port) = (fixture().await, free_port());
    let register =
        |script: String| fixture.arguments(port, json!({"argv": ["sh", "-c", script], "env": ENV}));
    let call = async |arguments: Value| json!(fixture.agent.envelope(TOOL, arguments).await).to_string();
    let mut seen = vec![call(register(format!("{PRINT}; exit 1"))).await];

    // The second key straddles the place where a long line is broken.
    call(register(format!(r#"printf '%8186s%s\n' '' "$API_KEY"; {PRINT}; exec python3 server.py"#))).await;
    eventually("it has printed", async || fixture.logs().contains(&"serving".into())).await;
    let expected =
        ["[masked]", "postgres://app:[masked]@db/shop", "[masked]", "[masked]", "development", "serving"];
    assert_eq!(fixture.logs()[2..], expected);
    for tail in 1..=8 {
        seen.push(call(json!({"action": "logs", "name": "web", "tail": tail})).await);
    }
    let found = fixture.agent.ok(TOOL, json!({"action": "logs", "name": "web", "find": "dummy-k"})).await;
    assert_eq!(found["lines"], json!([]));
    seen.extend(fixture.room.follow_logs("web", 100).unwrap().next().await.unwrap());

    fixture.folder.write("broken", "");
    seen.push(call(json!({"action": "restart", "name": "web"})).await);
    seen.extend([call(json!({"action": "status"})).await, json!(fixture.room.timeline()).to_string()]);
    assert!(seen[0].contains("development") && seen[seen.len() - 2].contains("development"));
    seen.iter().for_each(|text| assert!(!text.contains("dummy") && !text.contains("/4711"), "{text}"));
}

#[tokio::test]
async fn a_secret_of_a_stopped_target_is_masked_in_anothers_log() {
    let fixture = fixture().await;
    fixture.agent.ok(TOOL, fixture.arguments(free_port(), json!({"env": ENV}))).await;
    fixture.room.stop_target("web").await.unwrap();
    fixture.folder.write("request.txt", "GET /?key=dummy-key%2F4711");
    let error = fixture.agent.call(fixture.request(&["cat", "request.txt"], free_port())).await.unwrap_err();
    assert!(error.message().ends_with("GET /?key=[masked]"), "{error}");
}

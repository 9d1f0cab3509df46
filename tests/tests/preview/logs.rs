//! What a target prints.

use arc_core::tools::ReadTargetLogs;
use arc_tests::preview::{SERVER, TOOL, Web, fixture, get, probes};
use arc_tests::{Calls, Fixture, eventually, free_port, tokens};
use serde_json::json;

/// A server that has first run `script`, all of whose output has arrived.
async fn after(script: &str) -> Fixture {
    let fixture = fixture().await;
    let script = format!("python3 server.py >/dev/null & {script}; wait");
    fixture.agent.call(fixture.request(&["sh", "-c", &script], free_port())).await.unwrap();
    eventually("the output ends", async || fixture.logs().last().is_some_and(|line| line.ends_with("end")))
        .await;
    fixture
}

#[tokio::test]
async fn both_streams_arrive_in_order_and_plain() {
    let fixture =
        after(r"printf '\033[31mred\033[0m\r\n'; printf 'bad \377\n\n' >&2; printf '1%%\r99%%\nno end'")
            .await;
    let reply = fixture.agent.call(ReadTargetLogs::new("web")).await.unwrap();
    assert_eq!(reply.lines, ["red", "bad \u{fffd}", "", "99%", "no end"]);
    assert_eq!(reply.text, reply.lines.join("\n"));
    assert_eq!(
        fixture.agent.call(ReadTargetLogs::new("web").tail(2)).await.unwrap().lines,
        ["99%", "no end"]
    );
}

#[tokio::test]
async fn a_flood_is_drained_and_its_newest_lines_fill_the_reply() {
    let fixture = after("seq 2000000; echo end").await;
    assert!(fixture.logs().concat().len() <= 1 << 20);
    assert_eq!(fixture.agent.call(ReadTargetLogs::new("web")).await.unwrap().lines.len(), 100);

    let reply = fixture.agent.ok(TOOL, json!({"action": "logs", "name": "web", "tail": 50_000})).await;
    let lines: Vec<_> =
        reply["lines"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    assert_eq!(lines[lines.len() - 2..], ["2000000", "end"]);
    let omitted = 50_000 - lines.len();
    assert_eq!(reply["omitted"], omitted);
    assert_eq!(reply.text, format!("{}\n[{omitted} earlier lines did not fit]", lines.join("\n")));
    assert!(tokens(&reply.text) >= 4500);
}

#[tokio::test]
async fn an_endless_line_is_bounded_and_its_end_is_shown() {
    let fixture = after("head -c 20000000 /dev/urandom | base64 -w0; printf end").await;
    assert!(fixture.logs().concat().len() <= 1 << 20);
    let reply = fixture.agent.ok(TOOL, json!({"action": "logs", "name": "web"})).await;
    assert!(reply.body().ends_with("end") && tokens(&reply.text) >= 4500);
}

#[tokio::test]
async fn a_failed_start_keeps_its_cause_and_its_newest_lines() {
    let fixture = fixture().await;
    let script = "head -c 900000 /dev/urandom | base64 -w 3000; echo the real cause; exit 2";
    let error = fixture
        .agent
        .refused(TOOL, fixture.arguments(free_port(), json!({"argv": ["sh", "-c", script]})))
        .await;
    assert!(error.message().starts_with("the command exited with status 2. Its last output:\n  | "));
    assert!(error.message().ends_with("\n  | the real cause"));
}

#[tokio::test]
async fn a_follower_goes_on_through_a_restart_until_the_stop() {
    let (fixture, port) = (fixture().await, free_port());
    fixture.agent.call(fixture.request(&SERVER, port)).await.unwrap();
    let (mut follower, mut lines) = (fixture.room.follow_logs("web", 10).unwrap(), Vec::new());
    get(port, "/exit/4");
    while lines.len() < 3 {
        lines.extend(follower.next().await.unwrap());
    }
    assert_eq!(lines, ["serving", "exiting with 4", "serving"]);
    fixture.room.stop_target("web").await.unwrap();
    assert_eq!(follower.next().await, None);
}

#[tokio::test]
async fn find_searches_the_whole_log_in_any_letter_case() {
    let fixture = after("echo 'TypeError: É'; seq 5000; echo 'error 2'; echo 'ERROR 3'; echo end").await;
    let find = async |text: &str, tail: usize| {
        fixture.agent.call(ReadTargetLogs::new("web").find(text).tail(tail)).await.unwrap().text
    };
    assert_eq!(find("Error", 100).await, "TypeError: É\nerror 2\nERROR 3");
    assert_eq!(find(": é", 100).await, "TypeError: É");
    assert_eq!(find("error", 1).await, "ERROR 3\n[the last 1 of 3 lines that match; all with tail 3]");
    assert_eq!(find("e.*r", 100).await, "[no line matches]");
}

#[tokio::test]
async fn probes_do_not_bury_the_log() {
    let (fixture, port) = (fixture().await, free_port());
    fixture.agent.call(fixture.request(&[SERVER[0], SERVER[1], "--log"], port)).await.unwrap();
    get(port, "/status/500");
    eventually("it has been probed often", async || probes(port).len() >= 6).await;
    let lines = fixture.agent.call(ReadTargetLogs::new("web")).await.unwrap().data.lines;
    let [serving, probe, others @ ..] = &lines[..] else { panic!("{lines:?}") };
    assert!(serving == "serving" && probe.contains(r#""GET / HTTP/1.1" 200 - [repeated by "#), "{lines:?}");
    // On a busy machine a line may come too late to be known for a probe's.
    assert!(others.len() <= 3 && others.iter().any(|line| line.contains("/status/500")), "{lines:?}");
}

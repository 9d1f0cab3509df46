//! The budget for each turn.

use arc_core::Code;
use arc_tests::{Calls, Fixture, Folder, tokens};
use serde_json::{Value, json};

async fn with_budget(budget: usize) -> Fixture {
    let folder = Folder::empty();
    for file in 0..20 {
        let text: String =
            (0..200).map(|line| format!("# Launch {line}\nThe launch, 発売日, is near.\n")).collect();
        folder.write(&format!("some/folder/with/a/long/name/and/then/some/more/{file}.md"), text);
    }
    let fx = Fixture::new(folder);
    fx.room.update(|settings| settings.budget = Some(budget)).await.unwrap();
    fx
}

fn calls() -> [(&'static str, &'static str, Value); 5] {
    let path = "some/folder/with/a/long/name/and/then/some/more/0.md";
    [
        ("read_file", "lines", json!({"path": path})),
        ("list_files", "files", json!({})),
        ("search_text", "matches", json!({"text": "launch"})),
        ("search_documents", "hits", json!({"query": "launch", "limit": 50})),
        (
            "check_quotes",
            "results",
            json!({"quotes": vec![json!({"path": path, "line": 1, "text": "Launch"}); 300]}),
        ),
    ]
}

#[tokio::test]
async fn the_reply_that_reaches_the_budget_is_cut_to_fit_and_is_still_of_use() {
    for budget in [200, 700] {
        let fx = with_budget(budget).await;
        for (tool, key, arguments) in calls() {
            fx.room.new_turn();
            let reply = fx.agent.ok(tool, arguments.clone()).await;
            assert!(tokens(&reply.text) <= budget && !reply.text.ends_with("[cut]"), "{}", reply.text);
            assert!(!reply.data[key].as_array().unwrap().is_empty(), "{}", reply.text);
            assert!(
                reply.data["next_cursor"]
                    .as_str()
                    .map_or(reply.text.ends_with("did not fit]"), |c| reply.text.contains(c))
            );
            assert_eq!(
                fx.agent.refused(tool, arguments).await.code(),
                Code::BudgetExhausted,
                "{}",
                reply.text
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn it_is_exact_when_calls_run_at_the_same_time() {
    let fx = with_budget(20_000).await;
    let spawn = |(tool, _, arguments): (&'static str, _, Value)| {
        let agent = fx.room.agent("tester");
        tokio::spawn(async move { agent.call_json(tool, arguments).await })
    };
    let mut spent = 0;
    for call in calls().into_iter().cycle().take(30).map(spawn).collect::<Vec<_>>() {
        match call.await.unwrap().into_result() {
            Ok(reply) => spent += tokens(&reply.text),
            Err(error) => assert_eq!(error.code(), Code::BudgetExhausted),
        }
    }
    assert!((19_801..=20_000).contains(&spent), "{spent}");
    assert_eq!(fx.room.agents()[0].spent, spent);
}

#[tokio::test]
async fn each_agent_has_its_own_and_refusals_are_free() {
    let (fx, everything) = (with_budget(300).await, || json!({"text": "launch"}));
    let other = fx.room.agent("other");
    fx.agent.refused("read_file", json!({"path": "gone.md"})).await;
    assert_eq!(fx.room.agents()[0].spent, 0);
    fx.agent.ok("search_text", everything()).await;
    other.ok("search_text", everything()).await;
    fx.room.new_turn_for("other");
    other.ok("search_text", everything()).await;
    assert_eq!(fx.agent.refused("search_text", everything()).await.code(), Code::BudgetExhausted);
}

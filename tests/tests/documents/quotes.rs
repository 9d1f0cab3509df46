use arc_core::Code;
use arc_core::tools::{CheckQuotes, Quote, QuoteStatus};
use arc_tests::Calls;
use insta::assert_snapshot;
use serde_json::json;

use crate::fixture;

const PLAN: &str = "# Plan\n\nThe launch is\n  on 3\u{a0}March, at the café.\n\n> Ship it,\n> they said.\n\nDone.\n来週の会議は\n東京です。\n\nDone.\n";

#[tokio::test]
async fn quotes_are_exact_moved_or_missing() {
    let fx = fixture(&[("plan.md", PLAN)]);
    let quotes = [
        (3, "The launch is on 3 March"),
        (3, "launch\r\nis  on"),
        (4, "the cafe\u{301}."),
        (6, "Ship it, they said."),
        (10, "会議は東京です"),
        (13, "Done."),
        (12, "Done."),
        (99, "launch is on"),
        (3, "The launch is on 4 March"),
        (3, "the launch"),
        (3, "The party is over"),
    ];
    let quotes = quotes.map(|(line, text)| Quote::new("plan.md", line, text)).into_iter();
    let reply =
        fx.agent.call(CheckQuotes::new(quotes.chain([Quote::new("gone.md", 1, "Plan")]))).await.unwrap();
    assert_snapshot!(reply.text, @r"
    1. plan.md:3 exact
    2. plan.md:3 exact
    3. plan.md:4 exact
    4. plan.md:6 exact
    5. plan.md:10 exact
    6. plan.md:13 exact
    7. plan.md:12 moved to line 13
    8. plan.md:99 moved to line 3
    9. plan.md:3 missing; line 3 has: The launch is on 3 March, at the café.
    10. plan.md:3 missing; line 3 has: The launch is
    11. plan.md:3 missing
    12. gone.md:1 missing (no such file)
    ");
    assert_eq!(
        json!(reply.results[9..11]),
        json!([{"status": "missing", "line": 3, "near": "The launch is"}, {"status": "missing"}])
    );
}

#[tokio::test]
async fn a_quote_may_be_from_a_commit() {
    let fx = fixture(&[("plan.md", PLAN)]);
    let old = |path, commit: &str| Quote::new(path, 3, "on 3 March").commit(commit);
    let refusal =
        async |commit| fx.agent.call(CheckQuotes::new([old("plan.md", commit)])).await.unwrap_err().code();
    assert_eq!(refusal("HEAD").await, Code::InvalidRevision);
    let first = fx.folder.commit("first");
    fx.folder.write("plan.md", "Cancelled.\n");
    fx.folder.commit("second");
    let quotes = [old("plan.md", &first), old("plan.md", "HEAD"), old("other.md", "HEAD~1")];
    let results = fx.agent.call(CheckQuotes::new(quotes)).await.unwrap().data.results;
    let results: Vec<_> = results.iter().map(|result| (result.status, result.line)).collect();
    assert_eq!(
        results,
        [(QuoteStatus::Moved, Some(4)), (QuoteStatus::Missing, None), (QuoteStatus::Missing, None)]
    );
    assert_eq!(refusal("main").await, Code::InvalidRevision);
}

#[tokio::test]
async fn the_most_quotes_are_all_answered_and_bad_ones_are_named() {
    let fx = fixture(&[("some/rather/long/path/plan.md", PLAN)]);
    let quote = |line, text| json!({"path": "some/rather/long/path/plan.md", "line": line, "text": text});
    let most = fx.agent.ok("check_quotes", json!({"quotes": vec![quote(1, "Done."); 500]})).await;
    assert_eq!(most.data["results"].as_array().unwrap().len(), 500);
    for (quotes, message) in [
        (vec![], "`quotes` must hold from 1 to 500 quotes, not 0"),
        (vec![quote(1, "a"); 501], "`quotes` must hold from 1 to 500 quotes, not 501"),
        (vec![quote(1, "a"), quote(1, " \n")], "`quotes[1].text` is empty"),
        (vec![quote(0, "a")], "`quotes[0].line` must be at least 1, not 0"),
    ] {
        assert_eq!(fx.agent.refused("check_quotes", json!({"quotes": quotes})).await.message(), message);
    }
}

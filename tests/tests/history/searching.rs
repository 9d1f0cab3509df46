//! What a search says of merges, of rewrapping and of letter case.

use arc_core::tools::{SearchHistory, Sign};
use arc_tests::history::{Repo, Script};

/// Each commit's subject and lines, which must be the same with the file's path as without.
async fn found(repo: &Repo, text: &str) -> Vec<String> {
    let mut answers = Vec::new();
    for path in ["", "plan.md"] {
        let reply = repo.agent.call(SearchHistory::new(text).path(path)).await.unwrap();
        let commits = reply.commits.iter().map(|found| {
            let sign = |sign| if sign == Sign::Added { '+' } else { '-' };
            let lines: String =
                found.lines.iter().map(|line| format!(" {}{}", sign(line.sign), line.text)).collect();
            format!("{}{}{lines}", found.commit.subject, if found.rewrapped { " (rewrapped)" } else { "" })
        });
        answers.push(commits.collect::<Vec<_>>());
    }
    assert_eq!(answers[0], answers[1]);
    answers.remove(0)
}

fn merged(base: &str, ours: &str, theirs: &str, result: &str) -> Repo {
    let plan = |fees: &str| {
        format!("# Plan\n{}", fees.split(' ').map(|fee| format!("Fee {fee}\n")).collect::<String>())
    };
    let mut script = Script::default();
    script.commit("Base", |files| files.put("plan.md", plan(base)));
    let side = script.commit("Theirs", |files| files.put("plan.md", plan(theirs)));
    let main = script.commit_on(&[0], "Ours", |files| files.put("plan.md", plan(ours)));
    script.commit_on(&[main, side], "Merge", |files| files.put("plan.md", plan(result)));
    script.build()
}

#[tokio::test]
async fn a_merge_is_found_only_for_what_it_did_itself() {
    for (what, [base, ours, theirs, result], expected) in [
        ("a clean merge", ["1 2", "0 1 2", "1 3", "0 1 3"], None),
        ("the same change on both sides", ["1", "1 2", "0 1 2", "0 1 2"], None),
        ("a settled conflict", ["10", "30", "20", "25"], Some("Merge -Fee 30 +Fee 25 -Fee 20")),
        ("a line of both sides dropped", ["1 2", "0 1 2", "1 2 3", "0 1 3"], Some("Merge -Fee 2")),
        ("their side discarded", ["1", "0 1", "1 2", "0 1"], Some("Merge -Fee 2")),
        ("our side discarded", ["1", "0 1", "1 2", "1 2"], Some("Merge -Fee 0")),
        ("a deletion undone", ["1 2", "1", "0 1 2", "0 1 2"], Some("Merge +Fee 2")),
    ] {
        let commits = found(&merged(base, ours, theirs, result), "Fee").await;
        assert_eq!(
            commits.iter().find(|commit| commit.starts_with("Merge")).map(|c| &**c),
            expected,
            "{what}"
        );
    }
    let discarded = merged("1", "0 1", "1 2", "0 1");
    assert_eq!(found(&discarded, "Fee 2").await, ["Merge -Fee 2", "Theirs +Fee 2"]);
    let mut twice = found(&merged("1", "1 2", "1 2", "1 2"), "Fee 2").await;
    twice.sort();
    assert_eq!(twice, ["Ours +Fee 2", "Theirs +Fee 2"]);
}

#[tokio::test]
async fn a_commit_that_only_rewrapped_is_marked() {
    let mut script = Script::default();
    for (subject, text) in [
        ("Write", "We agreed on this. The fee is ten pounds.\n\nIt is due in May.\n"),
        ("Wrap", "We agreed on this.\nThe fee is ten\npounds.\n\nIt is due in June.\n"),
        ("Raise", "We agreed on this.\nThe fee is twenty\npounds.\n\nIt is due in June.\n"),
        ("Split", "We agreed on this. The\nfee is twenty pounds.\n\nIt is due in June.\n"),
    ] {
        script.commit(subject, |files| files.put("plan.md", text));
    }
    let repo = script.build();
    assert_eq!(
        found(&repo, "The fee").await,
        [
            "Split (rewrapped) -The fee is twenty",
            "Raise -The fee is ten +The fee is twenty",
            "Wrap (rewrapped) -We agreed on this. The fee is ten pounds. +The fee is ten",
            "Write +We agreed on this. The fee is ten pounds.",
        ]
    );
    assert!(
        repo.agent
            .call(SearchHistory::new("The fee"))
            .await
            .unwrap()
            .text
            .contains("Wrap [only rewrapped]\n")
    );
}

#[tokio::test]
async fn letter_case_can_be_ignored() {
    let mut script = Script::default();
    script.commit("Write", |files| files.put("plan.md", "CAFE\u{301} ΟΔΟΣΤΡΩΜΑ\nTea\n"));
    let repo = script.build();
    for text in ["café", "οδος"] {
        assert_eq!(repo.agent.call(SearchHistory::new(text)).await.unwrap().commits, []);
        let reply = repo.agent.call(SearchHistory::new(text).ignore_case(true)).await.unwrap();
        assert_eq!(reply.commits[0].lines.len(), 1);
    }
}

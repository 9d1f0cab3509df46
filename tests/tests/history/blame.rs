//! Who gets the credit for a line.

use arc_core::Code;
use arc_core::tools::GitBlame;
use arc_tests::Calls;
use arc_tests::history::{Repo, Script, blamed, prose};
use insta::assert_snapshot;
use serde_json::json;

/// For each line, the number of its commit, or `-`.
async fn writers(repo: &Repo, path: &str) -> String {
    let ranges = repo.agent.every("git_blame", "ranges", json!({"path": path})).await;
    let number = |hash: &String| {
        repo.hashes.iter().position(|other| other == hash).map_or("-".into(), |n| n.to_string())
    };
    blamed(&ranges).iter().map(number).collect()
}

fn versions(texts: &[&str]) -> Repo {
    let mut script = Script::default();
    for (number, text) in texts.iter().enumerate() {
        script.commit(&format!("Version {number}"), |files| files.put("a.md", *text));
    }
    script.build()
}

#[tokio::test]
async fn reformatting_takes_no_credit() {
    for texts in [
        &[
            "One two three four five six.\n",
            "One two\nthree four\nfive six.\n",
            "One two three\nfour five six.",
        ][..],
        &["> One two three\n> four.\n", "> One\n> two three four.\n"],
        &["From ten - not nine - on.\n", "From ten\n- not nine\n- on.\n"],
        &["Title\n=====\n* *One*, two\n* three\n", "# Title\n\n1. **One**, `two`\n2. [three](b.md)\n"],
        &["Code:\n\n    let a = 1;\n", "Code:\n\n```rust\nlet a = 1;\n```\n"],
        &["a|b\n-|-\nc|d\n", "| a | b |\n| --- | --- |\n| c | d |\n"],
        &["今日は晴れです。明日は雨です。\n", "今日は晴れで\nす。明日は雨です。\n"],
        &["One two\r\nthree\r\n", "One two\nthree\n"],
    ] {
        let lines = texts.last().unwrap().lines().count();
        assert_eq!(writers(&versions(texts), "a.md").await, "0".repeat(lines), "{texts:?}");
    }
}

#[tokio::test]
async fn a_changed_word_takes_its_line_and_no_other() {
    for (texts, expected) in [
        (&["a b c d\ne f g h\n", "a b c d\ne X g h\n", "a b\nc d e\nX g\nh\n"][..], "0010"),
        (&["a b c d e f g h i j k l\n", "a b c d\ne f X h\ni j k l\n"], "010"),
        (&["It is not due.\nPay.\n", "It is due.\nPay.\n"], "10"),
        (&["The fee is due soon\nPay it at the desk\n", "The fee is due\nPay it at the desk\n"], "10"),
        (&["One.\nTwo.\nThree.\n", "One.\nThree.\n"], "00"),
        (&["It is 5\n", "It is -5\n"], "1"),
        (&["See [it](a.md).\n", "See [it](b.md).\n"], "1"),
        (&["- [ ] Pay\n", "- [x] Pay\n"], "1"),
        (&["One.\n", "One.\n\nTwo.\n"], "011"),
        (&["The cat sat on the mat.\n", "The dog ran.\nThe cat sat on\nthe mat.\n"], "100"),
        (&["Some said Yes to it\n", "Answer:\nYes\nThanks\n"], "111"),
        (&["---\nstatus: draft\nby: me\n---\n", "---\nstatus: final\nby: me\n---\n"], "0100"),
    ] {
        assert_eq!(writers(&versions(texts), "a.md").await, expected, "{texts:?}");
    }
}

#[tokio::test]
async fn through_merges_and_a_rename_that_also_rewraps() {
    let mut script = Script::default();
    script.commit("Write", |files| files.put("a.md", prose("the plan")));
    let side = script.commit("Add", |files| files.append("a.md", "From the side."));
    let main =
        script.commit_on(&[0], "Head", |files| files.put("a.md", format!("On top.\n{}", prose("the plan"))));
    let merged = format!("On top.\n{}From the side.\nBy the merge.\n", prose("the plan"));
    script.commit_on(&[main, side], "Merge", |files| files.put("a.md", merged.as_str()));
    script.commit("Tidy", |files| files.remove("a.md").put("b.md", merged.replace(" about ", "\nabout ")));
    let (repo, expected) = (script.build(), format!("2{}13", "0".repeat(40)));
    assert_eq!(writers(&repo, "b.md").await, expected);

    std::fs::rename(repo.folder.join("b.md"), repo.folder.join("c.md")).unwrap();
    assert_eq!(writers(&repo, "c.md").await, expected);
}

#[tokio::test]
async fn the_lines_are_those_of_the_file_or_its_buffer() {
    let repo = versions(&["One two\nthree\nfour\n", "One two\nTHREE\nfour\n"]);
    repo.folder.write("a.md", "New\nOne\ntwo\nTHREE\nfour\n");
    repo.folder.write("new.md", "A\nB\n");
    assert_eq!([writers(&repo, "a.md").await, writers(&repo, "new.md").await], ["-0010", "--"]);
    let text = repo.agent.call(GitBlame::new("a.md")).await.unwrap().text;
    assert_snapshot!(text.replace(&repo.hashes[0][..10], "FIRST").replace(&repo.hashes[1][..10], "SECOND"), @r"
    1: not committed
    2-3: FIRST 2024-03-01 Writer: Version 0
    4: SECOND 2024-03-02 Writer: Version 1
    5: FIRST Writer
    ");

    repo.room.open_buffer("a.md", "One two\nTHREE\nUnsaved\n").unwrap();
    let part = repo.agent.ok("git_blame", json!({"path": "a.md", "start_line": 2, "end_line": 9})).await;
    assert_eq!(part.data["ranges"][1], json!({"start_line": 3, "end_line": 3}));
    assert_eq!(blamed(part.data["ranges"].as_array().unwrap()), [&repo.hashes[1], ""]);
    for (arguments, code) in [
        (json!({"path": "a.md", "start_line": 4}), Code::InvalidArgument),
        (json!({"path": "absent.md"}), Code::NotFound),
    ] {
        assert_eq!(repo.agent.refused("git_blame", arguments).await.code(), code);
    }
}

#[tokio::test]
async fn pages_join_up_until_the_file_is_edited() {
    let text = |step| (0..1500).map(|n| format!("Line {n} of {}\n", n % 2 * step)).collect::<String>();
    let repo = versions(&[&text(0), &text(1)]);
    assert_eq!(writers(&repo, "a.md").await, "01".repeat(750));
    let cursor = repo.agent.call(GitBlame::new("a.md")).await.unwrap().data.next_cursor.unwrap();
    repo.folder.write("a.md", text(2));
    assert_eq!(
        repo.agent.call(GitBlame::new("a.md").cursor(cursor)).await.unwrap_err().code(),
        Code::StaleCursor
    );
}

#[tokio::test]
async fn a_denied_past_is_not_followed() {
    let mut script = Script::default();
    script.commit("Draft", |files| files.put("hr/a.md", "One\n"));
    script.commit("Publish", |files| files.rename("hr/a.md", "a.md"));
    let repo = script.build();
    assert_eq!(writers(&repo, "a.md").await, "0");
    repo.deny(&["hr/"]).await;
    assert_eq!(writers(&repo, "a.md").await, "1");
}

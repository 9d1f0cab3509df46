use arc_core::Code;
use arc_core::tools::SearchText;
use arc_tests::Calls;
use insta::assert_snapshot;
use serde_json::json;

use crate::fixture;

#[tokio::test]
async fn there_is_one_match_for_each_line_in_order() {
    let fx = fixture(&[("b.md", "a.* a.*\nab\n a.*"), ("a/z.md", "\na.*\n"), ("a.md", "a.*\n")]);
    let reply = fx.agent.ok("search_text", json!({"text": "a.*"})).await;
    assert_snapshot!(reply.text, @r"
    a.md:1: a.*
    a/z.md:2: a.*
    b.md:1: a.* a.*
    b.md:3:  a.*
    ");
    assert_eq!(
        (&reply.data["total"], &reply.data["matches"][1]),
        (&json!(4), &json!({"path": "a/z.md", "line": 2, "text": "a.*"}))
    );
    assert_eq!(fx.agent.call(SearchText::new("a.*").path("a")).await.unwrap().total, 1);
}

#[tokio::test]
async fn each_line_of_context_is_shown_once() {
    let fx = fixture(&[("a.md", "x\n2\nx\nx\n5\n6\n7\nx\n")]);
    let reply = fx.agent.call(SearchText::new("x").context(1)).await.unwrap();
    assert_snapshot!(reply.text, @r"
    a.md:1: x
    2- 2
    a.md:3: x
    a.md:4: x
    5- 5
    --
    7- 7
    a.md:8: x
    ");
    assert_eq!((reply.total, reply.matches[3].before[0].line), (4, 7));
}

#[tokio::test]
async fn case_and_normal_form() {
    let fx = fixture(&[("nfc.md", "Café ΟΔΟΣ Straße\n"), ("nfd.md", "\nCafe\u{301} か\u{3099}\n")]);
    for (text, ignore_case, total) in [
        ("Café", false, 2),
        ("Cafe\u{301}", false, 2),
        ("Cafe", false, 0),
        ("CAFÉ", true, 2),
        ("οδος", true, 1),
        ("STRASSE", true, 1),
        ("が", false, 1),
        ("か", false, 0),
    ] {
        assert_eq!(
            fx.agent.call(SearchText::new(text).ignore_case(ignore_case)).await.unwrap().total,
            total,
            "{text}"
        );
    }
    let none = fx.agent.call(SearchText::new("café")).await.unwrap();
    assert_eq!(none.total_ignoring_case, Some(2));
    assert_snapshot!(none.text, @r"
    [no matches in 2 documents; files that .gitignore ignores, and other formats than Markdown, were not searched]
    [2 matches in another letter case; search again with `ignore_case`]
    ");
}

#[tokio::test]
async fn regular_expressions_and_whole_words_match_within_a_line() {
    let fx = fixture(&[("a.md", "cat\ncats concat cat\ncat_1\néCat\n\nC++ x\n")]);
    for (request, expected) in [
        (SearchText::new("cat").word(true), &[1, 2][..]),
        (SearchText::new("C++").word(true), &[6]),
        (SearchText::new("CAT").word(true).ignore_case(true), &[1, 2]),
        (SearchText::new("cats?|x").word(true).regex(true), &[1, 2, 6]),
        (SearchText::new("^.?cat$").regex(true).ignore_case(true), &[1, 4]),
        (SearchText::new(r"cat\s+cat").regex(true), &[2]),
        (SearchText::new("^$").regex(true), &[5]),
    ] {
        let matches = fx.agent.call(request.clone()).await.unwrap().data.matches;
        assert_eq!(matches.iter().map(|found| found.line).collect::<Vec<_>>(), expected, "{request:?}");
    }
    let error = fx.agent.refused("search_text", json!({"text": "a(", "regex": true})).await;
    assert_eq!(error.message(), "the text to find is not a regular expression: unclosed group");
}

#[tokio::test]
async fn a_miss_points_to_what_is_only_typeset_differently() {
    let text = "It’s “done” — see\n> the **new**\n> [rules](r.md) of 1\u{a0}May…\nload\\_user 会議は\n東京\n";
    let fx = fixture(&[("a.md", text)]);
    for (typed, line, written) in [
        ("it's \"done\" -- see", 1, "It’s “done” — see"),
        ("the new rules of 1 May...", 2, "the **new** > [rules](r.md) of 1\u{a0}May…"),
        ("load_user", 4, r"load\_user"),
        ("会議は東京", 4, "会議は 東京"),
    ] {
        let miss = fx.agent.call(SearchText::new(typed)).await.unwrap();
        assert_eq!((miss.total, miss.near[0].line, &*miss.near[0].text), (0, line, written));
        assert!(miss.text.contains(&format!("a.md:{line}")), "{}", miss.text);
    }
    assert!(fx.agent.call(SearchText::new("the old rules")).await.unwrap().near.is_empty());
}

#[tokio::test]
async fn a_huge_line_is_windowed_around_its_match() {
    let line = format!("{}NEEDLE{}", "İe\u{301}x".repeat(300_000), "語".repeat(500_000));
    let fx = fixture(&[("wide.md", &format!("first\n{line}\n"))]);
    for request in [SearchText::new("NEEDLE"), SearchText::new("needle").ignore_case(true)] {
        let found = &fx.agent.call(request).await.unwrap().data.matches[0];
        assert!(
            found.windowed && found.line == 2 && found.text.len() < 500 && found.text.contains("xNEEDLE語"),
            "{found:?}"
        );
    }
}

#[tokio::test]
async fn what_cannot_match_is_refused() {
    let fx = fixture(&[]);
    for arguments in [
        json!({"text": ""}),
        json!({"text": "a\nb"}),
        json!({"text": "a", "context": 101}),
        json!({"text": "a".repeat(10_001)}),
    ] {
        assert_eq!(fx.agent.refused("search_text", arguments).await.code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn a_regular_expression_finds_every_line_of_a_large_document() {
    let fx = fixture(&[("a.md", &format!("{}end", "é a\n\n".repeat(40_000)))]);
    let search =
        async |text: &str| fx.agent.ok("search_text", json!({"text": text, "regex": true})).await.data;
    assert_eq!(search("^$").await["total"], 40_000);
    assert_eq!(search("^end$").await["matches"][0]["line"], 80_001);
}

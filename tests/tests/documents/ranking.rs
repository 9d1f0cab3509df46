use arc_core::tools::SearchDocuments;
use arc_core::{Code, Language};
use arc_tests::{Calls, Fixture, Folder};
use insta::assert_snapshot;
use serde_json::json;

use crate::{NONE, fixture, ranked};

#[tokio::test]
async fn a_hit_shows_its_place_and_the_lines_that_matched() {
    let plan = "# Plan\n\nWhat we do.\n\n## Dates\n\nNothing is fixed.\nThe launch is on 3 March.\n\n## Costs\n\nLow.\n";
    let fx = fixture(&[
        ("plan.md", plan),
        ("log.md", "We launched once before, on a date that nobody recalls.\n"),
    ]);
    let reply = fx.agent.call(SearchDocuments::new("launch date")).await.unwrap();
    assert_snapshot!(reply.text, @r"
    plan.md:5-8 Plan > Dates
    5: ## Dates
    7: Nothing is fixed.
    8: The launch is on 3 March.

    log.md:1-1
    1: We launched once before, on a date that nobody recalls.
    ");
    let hit = &reply.hits[0];
    assert_eq!((hit.start_line, hit.end_line, hit.headings.join("/")), (5, 8, "Plan/Dates".to_owned()));
}

/// The decoy is as strong as parts can make it: short, with them in its heading and many times over.
#[tokio::test]
async fn the_whole_ranks_above_its_parts() {
    let filler = "Nothing much is said in this long and winding paragraph about other matters. ".repeat(30);
    for (query, whole, parts) in [
        ("TICKET-0412", "see TICKET-0412.", "ticket 0412 TICKET-0413 CASE-0412"),
        ("ticket-0412", "branch TICKET-0412-login", "ticket 0412"),
        ("load_user_profile", "call `api.load_user_profile()`", "load user profile load_user"),
        ("load_user_profile", r"call load\_user\_profile", "load the user profile"),
        ("profile", "call load_user_profile", "load user"),
        ("profile", "call loadUserProfile", "load user"),
        ("loadUserProfile", "call loadUserProfile", "load user profile"),
        ("2.4.1", "since v2.4.1,", "2 4 1 2.4 4.1 1.4.2 2.4.10"),
        ("v2.4.1", "since arc-2.4.1-beta", "v2 4 1 v2.4.2"),
        ("2026-03-09", "on 2026-03-09", "2026-09-03 2026 03 09"),
        ("2026-03-09", "at 2026-03-09T10:00Z", "2026-03-10 2025-03-09"),
        ("2026/03/09", "on 2026/03/09", "2026/09/03"),
        ("std::fs::read", "use std::fs::read;", "read fs std"),
        ("dry-run", "pass --dry-run", "run dry"),
        ("C++", "in C++17", "C# C"),
        ("C#", "in C#.", "C++ C"),
        ("emphasised", "an _emphasised_ word", "emphatic"),
        ("emphasised", "an __emphasised__ word", "emphatic"),
        ("IT", "ask IT", "it is what it is, It"),
        ("The Who", "by The Who", "who, the,"),
        ("\"launch date\"", "the launch date is", "date launch,"),
        ("resume", "her résumé", "result"),
        ("résumé", "her re\u{301}sume\u{301}", "result"),
        ("東京都", "来週は東京都で会議があります", "東京から京都へ"),
        ("北京", "我们下周在北京开会", "背景 北方 京剧"),
        ("ガス", "このガスは危険です", "カス"),
        ("회의", "내일 회의는 취소되었습니다", "의회"),
    ] {
        let decoy = format!("# {parts}\n\n{parts} {parts}\n");
        let fx = fixture(&[
            ("a.md", &decoy),
            ("b.md", &format!("# Notes\n\n{filler}\n{whole}\n")),
            ("x.md", "Else."),
        ]);
        let hits = fx.agent.call(SearchDocuments::new(query)).await.unwrap().data.hits;
        assert_eq!(hits.first().map(|hit| hit.path.as_str()), Some("b.md"), "{query}");
        assert!(hits[0].snippet.contains(&format!("4: {whole}")), "{query}: {}", hits[0].snippet);
    }
}

#[tokio::test]
async fn headings_and_file_names_weigh_more_and_ties_go_by_path() {
    let body = |word: &str| format!("{word} {}\n", "plain words here ".repeat(8));
    let fx = fixture(&[
        ("x/two.md", &format!("## One\n\n{}", body("budget tiger"))),
        ("x/one.md", &format!("## One\n\n{}", body("budget zebra"))),
        ("budget.md", &format!("## One\n\n{}", body("word word"))),
        ("heading.md", &format!("## Budget\n\n{}", body("word word"))),
    ]);
    let hits = fx.agent.call(SearchDocuments::new("budget")).await.unwrap().data.hits;
    let paths: Vec<_> = hits.iter().map(|hit| hit.path.as_str()).collect();
    assert_eq!(paths, ["heading.md", "budget.md", "x/one.md", "x/two.md"]);
    assert_eq!(hits[2].score, hits[3].score);
}

/// For documents of one section that is no stub, and a query that is in no name.
#[tokio::test]
async fn plain_scores_are_those_of_the_bm25_crate() {
    let words =
        ["launch", "budget", "rivers", "river", "planning", "the", "module", "moderate", "report", "of"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut text =
        |most| (0..random.usize(1..most)).map(|_| words[random.usize(..10)]).collect::<Vec<_>>().join(" ");
    let (folder, mut corpus) = (Folder::empty(), Vec::new());
    for number in 0..40_u64 {
        let (heading, body) = (text(3), text(40) + &" filler".repeat(12));
        folder.write(&format!("{number}.md"), format!("## {heading}\n\n{body}\n"));
        corpus.push(bm25::Document::new(number, format!("{heading} {heading} {heading} {body}")));
    }
    let oracle =
        bm25::SearchEngineBuilder::<u64, u64>::with_documents(bm25::Language::English, corpus).build();
    let fx = Fixture::new(folder);
    for query in ["launch", "the river module", "report report planned budgets"] {
        let hits = fx.agent.call(SearchDocuments::new(query).limit(50)).await.unwrap().data.hits;
        let expected = oracle.search(query, 50);
        assert_eq!(hits.len(), expected.len());
        for result in expected {
            let hit = hits.iter().find(|hit| hit.path == format!("{}.md", result.document.id)).unwrap();
            assert!(
                (hit.score - f64::from(result.score)).abs() < 1e-4,
                "{query}: {hit:?}, not {}",
                result.score
            );
        }
    }
}

#[tokio::test]
async fn the_language_is_the_rooms_and_can_change() {
    let fx = fixture(&[
        ("de.md", "Die Häuser stehen leer."),
        ("ru.md", "Мы читали книги."),
        ("fr.md", "L’idée développée."),
    ]);
    assert_eq!(ranked(&fx.agent, "Haus").await, NONE);
    for (language, query, path) in [
        (Language::German, "Haus", "de.md"),
        (Language::Russian, "книга", "ru.md"),
        (Language::French, "développer", "fr.md"),
        (Language::French, "developpee", "fr.md"),
        (Language::French, "idées", "fr.md"),
    ] {
        fx.room.update(|settings| settings.language = language).await.unwrap();
        assert_eq!(ranked(&fx.agent, query).await, [path], "{query}");
    }
}

#[tokio::test]
async fn front_matter_is_searchable_and_is_no_title() {
    let fx = fixture(&[("plan.md", "---\nowner:alice\n# a comment\nstatus: draft\n---\n# Plan\n")]);
    let hits = fx.agent.call(SearchDocuments::new("alice")).await.unwrap().data.hits;
    assert_eq!((hits[0].headings.len(), hits[0].start_line, hits[0].end_line), (0, 1, 5));
}

#[tokio::test]
async fn a_long_section_is_split_and_a_long_line_is_windowed() {
    let lines: Vec<_> = (2..3000).map(|line| if line == 2000 { "a quokka" } else { "some words" }).collect();
    let wide = format!("{} wombat {}", "left ".repeat(200_000), "right ".repeat(200_000));
    let fx = fixture(&[("long.md", &format!("# Log\n{}", lines.join("\n"))), ("wide.md", &wide)]);
    let hit = &fx.agent.call(SearchDocuments::new("quokka")).await.unwrap().data.hits[0];
    assert!(
        (hit.start_line..=hit.end_line).contains(&2000) && hit.end_line - hit.start_line < 100,
        "{hit:?}"
    );
    assert!(hit.snippet.starts_with("2000: a quokka") && hit.headings == ["Log"], "{hit:?}");
    let hit = &fx.agent.call(SearchDocuments::new("wombat")).await.unwrap().data.hits[0];
    assert!(hit.snippet.contains("left  wombat right") && hit.snippet.len() < 400, "{}", hit.snippet);
}

#[tokio::test]
async fn a_document_may_have_more_sections_than_one_block_holds() {
    let fx = fixture(&[("many.md", &format!("{}# quokka\n", "# a\n".repeat(70_000)))]);
    assert_eq!(fx.agent.call(SearchDocuments::new("quokka")).await.unwrap().hits[0].start_line, 70_001);
    fx.folder.write("many.md", "gone");
    assert_eq!(ranked(&fx.agent, "quokka").await, NONE);
}

#[tokio::test]
async fn no_hits_is_no_dead_end() {
    let fx =
        fixture(&[("a/plan.md", "# Deployment\n\nAuthentication for TICKET-0412.\n"), ("b/log.md", "Log.")]);
    let text = async |arguments| fx.agent.ok("search_documents", arguments).await.text;
    assert_snapshot!(text(json!({"query": "authentcation deploymnet"})).await,
        @r#"[no hits: no document has "authentcation" (nearest: Authentication), "deploymnet" (nearest: Deployment)]"#);
    assert_snapshot!(text(json!({"query": "xylophone"})).await,
        @r#"[no hits: no document has "xylophone"; try other words, or find part of a word or a link's target with `search_text`]"#);
    assert_snapshot!(text(json!({"query": "???"})).await,
        @"[no hits: the query has no words; find symbols with `search_text`]");
    assert_snapshot!(text(json!({"query": "deployment", "path": "b"})).await,
        @"[no hits in b; there are some elsewhere]");
    assert!(
        text(json!({"query": "TICKET-0413"}))
            .await
            .ends_with(r#"[no document has "TICKET-0413" (nearest: TICKET-0412)]"#)
    );
}

#[tokio::test]
async fn limits_are_kept() {
    let folder = Folder::empty();
    (0..60).for_each(|number| folder.write(&format!("{number}.md"), "鬱蒼 quokka 𠮷齉龘 ".repeat(40)));
    let fx = Fixture::new(folder);
    assert_eq!(ranked(&fx.agent, "quokka").await.len(), 8);
    let most = fx.agent.ok("search_documents", json!({"query": "quokka", "limit": 50})).await;
    let shown = most.data["hits"].as_array().unwrap().len();
    assert!(
        arc_tests::tokens(&most.text) >= 4500
            && most.text.ends_with(&format!("[{} more hits did not fit]", 50 - shown))
    );
    fx.agent.ok("search_documents", json!({"query": "é".repeat(10_000)})).await;
    for arguments in [
        json!({"query": "é".repeat(10_001)}),
        json!({"query": " "}),
        json!({"query": "a", "limit": 51}),
        json!({"query": "a", "limit": -1}),
    ] {
        assert_eq!(fx.agent.refused("search_documents", arguments).await.code(), Code::InvalidArgument);
    }
}

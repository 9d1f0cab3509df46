//! Front matter, dates, globs and order.

use std::time::{Duration, SystemTime};

use arc_core::Code;
use arc_core::tools::{ListFiles, SearchDocuments, SearchText, Sort};
use arc_tests::{Calls, Fixture, Folder};
use insta::assert_snapshot;
use serde_json::json;

use crate::{fixture, workspace};

fn notes() -> Fixture {
    let fx = fixture(&[
        (
            "a.md",
            "---\ntitle: Alpha\nStatus: Draft\ndate: 2025-03-09\ntags: [budget, q1]\nrank: 10\n---\nquokka\n",
        ),
        ("b/2024-12-31 call.md", "---\nstatus: done\nrank: 9\nauthor:\n  name: Ada\n---\nquokka #budget\n"),
        (
            "b/c.md",
            "+++\nstatus = \"draft\"\ndate = 2025-01-01T10:00:00Z\ntags = [\"q1\"]\n+++\nquokka\nquokka\n",
        ),
        ("d.md", "# Delta\n\nquokka `#budget` a#budget \\#budget #1\n\n```\n #budget\n```\n"),
    ]);
    let in_2020 = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000);
    std::fs::File::open(fx.folder.join("d.md")).unwrap().set_modified(in_2020).unwrap();
    fx
}

#[tokio::test]
async fn all_three_tools_filter_alike() {
    let fx = notes();
    for (filter, expected) in [
        (json!({"where": ["status=draft"]}), "a c"),
        (json!({"where": ["status != 'done'"]}), "a c d"),
        (json!({"where": ["status", "tags=q1"], "glob": ["!a.md"]}), "c"),
        (json!({"where": ["tags=#budget"]}), "a call"),
        (json!({"where": ["tags!=budget"]}), "c d"),
        (json!({"where": ["date>=2025-01-01"]}), "a c"),
        (json!({"where": ["date<=2024"]}), "call d"),
        (json!({"where": ["date=2025-03"]}), "a"),
        (json!({"where": ["rank>9"]}), "a"),
        (json!({"where": ["author", "author.name=ada"]}), "call"),
        (json!({"glob": ["b/**", "!c.md"]}), "call"),
        (json!({"paths": ["d.md", "b", "b/c.md", "e.txt"]}), "call c d"),
        (json!({"path": "b", "glob": ["a.md"]}), ""),
    ] {
        for (tool, key, mut arguments) in [
            ("list_files", "files", json!({})),
            ("search_documents", "hits", json!({"query": "quokka"})),
            ("search_text", "files", json!({"text": "quokka", "files_only": true})),
        ] {
            arguments.as_object_mut().unwrap().extend(filter.as_object().unwrap().clone());
            let items = fx.agent.every(tool, key, arguments).await;
            let mut paths: Vec<_> = items.iter().map(|item| item["path"].as_str().unwrap()).collect();
            paths.sort();
            let names: Vec<_> = paths.iter().filter_map(|path| path.rsplit(['/', ' ', '.']).nth(1)).collect();
            assert_eq!(names.join(" "), expected, "{tool} {filter}");
        }
    }
}

#[tokio::test]
async fn a_date_is_the_front_matters_then_the_paths_then_the_files() {
    let fx = notes();
    let listing = fx.agent.call(ListFiles::new().headings(false).sort(Sort::Newest)).await.unwrap();
    assert_snapshot!(listing.text, @r"
    a.md 2025-03-09
    b/c.md 2025-01-01
    b/2024-12-31 call.md 2024-12-31
    d.md modified 2020-09-13
    [4 documents]
    ");
    let titles: Vec<_> = listing.files.iter().map(|file| file.title.as_deref()).collect();
    assert_eq!(titles, [Some("Alpha"), None, None, Some("Delta")]);
    let hits = fx.agent.call(SearchDocuments::new("alpha")).await.unwrap();
    assert!(hits.text.starts_with(r#"a.md:1-8 ("Alpha", status: Draft, 2025-03-09)"#), "{}", hits.text);

    let counted =
        fx.agent.call(SearchText::new("quokka").files_only(true).sort(Sort::Newest).path("b")).await.unwrap();
    assert_eq!(
        (&*counted.text, counted.total),
        ("b/c.md:2 2025-01-01\nb/2024-12-31 call.md:1 2024-12-31", 3)
    );
}

#[tokio::test]
async fn pages_by_date_join_up() {
    let folder = Folder::empty();
    (0..12).for_each(|n| {
        folder.write(&format!("{n:02}.md"), format!("---\ndate: 2025-01-0{}\n---\nx\nx\n", 1 + n % 3))
    });
    let (fx, expected) =
        (Fixture::new(folder), [2, 5, 8, 11, 1, 4, 7, 10, 0, 3, 6, 9].map(|n| json!(format!("{n:02}.md"))));
    for (tool, key, each, arguments) in [
        ("list_files", "files", 1, json!({"sort": "newest", "limit": 5})),
        ("search_text", "files", 1, json!({"text": "x", "files_only": true, "sort": "newest", "limit": 5})),
        ("search_text", "matches", 2, json!({"text": "x", "sort": "newest", "limit": 5})),
    ] {
        let pages = fx.agent.pages(tool, arguments).await;
        let items: Vec<_> = pages.iter().flat_map(|page| page.data[key].as_array().unwrap()).collect();
        assert_eq!((pages.len(), items.len()), ((12_usize * each).div_ceil(5), 12 * each));
        assert_eq!(items.iter().step_by(each).map(|item| item["path"].clone()).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn broken_front_matter_costs_only_its_own_filters() {
    let fx = notes();
    fx.folder.write("bad.md", "---\nstatus: draft\ntitle: One: two\n---\n# Wombat\n");
    let listing = fx.agent.call(ListFiles::new().headings(false).conditions(["status=draft"])).await.unwrap();
    assert_eq!(listing.body(), "a.md\nb/c.md");
    assert!(listing.text.contains("[the front matter of bad.md is broken (line 3: "), "{}", listing.text);
    assert_eq!(
        fx.agent.call(SearchDocuments::new("wombat")).await.unwrap().hits[0].title.as_deref(),
        Some("Wombat")
    );

    fx.folder.write("bad.md", "---\ndate: 01/02/2024\n---\n");
    let listing = fx.agent.call(ListFiles::new().sort(Sort::Newest)).await.unwrap();
    assert!(
        listing.text.contains(r#"the date "01/02/2024" is not written as 2025-01-31"#),
        "{}",
        listing.text
    );
}

#[tokio::test]
async fn small_front_matter_cannot_stand_for_something_huge() {
    let deep = format!("{{ {}a = ", "a.".repeat(78)).repeat(78) + "1" + &"}".repeat(78);
    let copies = format!("a: &a {}\ntags: [{}]", "a".repeat(100_000), "*a, ".repeat(9000));
    let fx = notes();
    for (text, problem) in [
        (format!("+++\na = {deep}\n+++\n"), "it nests more than 32 levels deep"),
        (format!("---\n{copies}\n---\n"), "its aliases make it over 1 MiB"),
    ] {
        fx.folder.write("bad.md", text);
        let listing = fx.agent.ok("list_files", json!({"where": ["tags=b"]})).await.text;
        assert!(listing.contains(&format!("bad.md is broken ({problem})")), "{listing}");
    }
}

#[tokio::test]
async fn a_slip_in_a_filter_is_named() {
    let fx = notes();
    assert_snapshot!(fx.agent.ok("list_files", json!({"where": ["staus=done"]})).await.text, @r#"
    [no document in the work folder passes the filters]
    [no document has "staus" in its front matter; did you mean status?]
    "#);
    for arguments in [
        json!({"where": ["=a"]}),
        json!({"where": ["a=>1"]}),
        json!({"where": ["date>soon"]}),
        json!({"glob": ["[a"]}),
    ] {
        assert_eq!(fx.agent.refused("list_files", arguments).await.code(), Code::InvalidArgument);
    }
}

#[test]
fn yaml_is_read_in_all_its_forms() {
    let yaml = "---\nbase: &b {k: [1, 2]}\ncopy:\n  <<: *b\n\"é q\": 'it''s'\nv: 1.10\nnone:\nlong: >\n  a\n  b\nlist: []\nt: {{date}}\nlast: z\n...\n";
    let folder = Folder::with(&[("a.md", yaml)]);
    let document = workspace(&folder).read("a.md").unwrap();
    let fields: Vec<_> = document
        .properties()
        .filter(|(key, _)| !key.starts_with('t'))
        .map(|(k, v)| format!("{k}={v}"))
        .collect();
    assert_eq!(
        fields.join("|"),
        "base.k=1|base.k=2|copy.k=1|copy.k=2|é q=it's|v=1.10|none=|long=a b|list=|last=z"
    );
}

#[test]
fn front_matter_that_is_not_closed_or_not_first_is_named() {
    for (text, problem) in [
        ("---\nstatus: draft\n\n# Plan\n", Some("it has no closing line")),
        ("\n---\nstatus: draft\n---\n", Some("it must start on the first line")),
        ("---\nA rule, and then: prose.\n", None),
        ("---\nNote: a rule.\n", None),
    ] {
        let folder = arc_tests::Folder::with(&[("a.md", text)]);
        assert_eq!(
            crate::workspace(&folder).read("a.md").unwrap().front_matter_problem().as_deref(),
            problem
        );
    }
}

#[tokio::test]
async fn a_date_that_is_only_the_files_is_marked() {
    let fx = fixture(&[("a.md", "x"), ("2020-01-31.md", "x")]);
    let text =
        fx.agent.ok("search_text", json!({"text": "x", "files_only": true, "sort": "newest"})).await.text;
    assert!(text.starts_with("a.md:1 modified 2") && text.ends_with("2020-01-31.md:1 2020-01-31"), "{text}");
}

//! Files and folders whose size or shape could cost too much.

use arc_core::search::Index;
use arc_core::workspace::Links;
use arc_tests::{Calls, Folder};
use serde_json::json;

use crate::{fixture, workspace};

fn headings(text: &str) -> Vec<(usize, String)> {
    let folder = Folder::with(&[("a.md", text)]);
    workspace(&folder)
        .read("a.md")
        .unwrap()
        .headings()
        .map(|heading| (heading.line, heading.text.into()))
        .collect()
}

#[test]
fn a_long_table_with_a_rule_under_it_is_no_heading() {
    for rows in [30, 20_000] {
        let table: String = (0..rows).map(|number| format!("| {number} | GET /items |\n")).collect();
        assert_eq!(headings(&format!("{table}---\n# End\n")), [(rows + 2, "End".into())]);
    }
    assert_eq!(headings("| a |\n|---|\n| 1 |\n---\n"), []);
}

/// Each of these is longer than what is parsed at once.
#[test]
fn a_long_document_is_parsed_as_a_short_one() {
    let comments = "# a comment in code\n".repeat(20_000);
    for block in [
        format!("```sh\n{comments}```\n"),
        format!("<!--\n{comments}-->\n"),
        "- item\n\n  ```\n  # code\n  ```\n".repeat(12_000),
        "```\n# code\n\n```\n\ntext\n\n".repeat(15_000),
        "[".repeat(400_000) + "\n",
    ] {
        let last = block.lines().count() + 4;
        assert_eq!(
            headings(&format!("# First\n\n{block}\n# Last\n")),
            [(1, "First".into()), (last, "Last".into())]
        );
    }

    let folder = Folder::with(&[
        ("a.md", &format!("[far]\n\n{}[FAR]: b.md\n", "text\n\n".repeat(60_000))),
        ("b.md", ""),
    ]);
    assert_eq!(
        Links::build(&workspace(&folder)).unwrap().incoming("b.md").map(|link| link.line).collect::<Vec<_>>(),
        [1]
    );
}

#[tokio::test]
async fn headings_past_the_limit_are_searched_as_text() {
    let fx = fixture(&[("a.md", &format!("{}# quokka\n", "# a\n".repeat(100_010)))]);
    let listing = fx.agent.ok("list_files", json!({})).await;
    assert_eq!(listing.data["files"][0]["note"], "only its first 100000 headings are listed");
    let found = fx.agent.ok("search_documents", json!({"query": "quokka"})).await;
    assert!(found.text.contains("100011: # quokka"), "{}", found.text);
}

#[test]
fn the_pieces_of_one_long_line_are_one_hit() {
    let folder = Folder::with(&[("a.md", &format!("# {}\n", "quokka wombat ".repeat(30_000)))]);
    let index = Index::build(&workspace(&folder)).unwrap();
    assert!(index.section_count() > 1);
    assert_eq!(index.search("quokka").map(|hit| hit.lines).collect::<Vec<_>>(), [1..=1]);
}

#[test]
fn aliases_in_front_matter_cannot_multiply_without_end() {
    let levels: String = (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let folder = Folder::with(&[("a.md", &format!("---\nk0: &a0 x\n{levels}---\n"))]);
    let problem = workspace(&folder).read("a.md").unwrap().front_matter_problem();
    assert_eq!(problem.as_deref(), Some("it has over 10000 values"));
}

#[tokio::test]
async fn deep_folders_are_listed_and_denied() {
    let paths: Vec<_> = (0..300).map(|depth| "d/".repeat(depth) + "a.md").collect();
    let fx = fixture(&paths.iter().map(|path| (path.as_str(), "")).collect::<Vec<_>>());
    fx.room.update(|settings| settings.deny = vec![format!("/{}", "d/".repeat(200))]).await.unwrap();
    assert_eq!(fx.agent.ok("list_files", json!({})).await.data["total"], 200);
}

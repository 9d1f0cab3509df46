//! What comes first in notes as people write them.

use arc_core::search::Index;
use arc_tests::Folder;

use crate::workspace;

const TALK: &str = "The committee spent an hour on whether the linter should block merges. Most felt that the \
    linter is too noisy for that today, and two people offered to trim its rules before next month.";

/// The path and the last heading of each of the best hits.
fn best(files: &[(&str, &str)], query: &str) -> Vec<String> {
    let folder = Folder::with(files);
    let index = Index::build(&workspace(&folder)).unwrap();
    index
        .search(query)
        .take(8)
        .map(|hit| format!("{}#{}", hit.path, hit.headings.last().map_or("", |h| h)))
        .collect()
}

#[test]
fn stubs_and_empty_headings_come_after_a_discussion() {
    let talk = format!("## Tools\n\n{TALK}\n");
    assert_eq!(
        best(&[("a.md", "## Linter\n\nPostponed.\n"), ("b.md", "## Linter\n"), ("c.md", &talk)], "linter")[0],
        "c.md#Tools"
    );
    let named = format!("## Attendees\n\n## Minutes\n\n{TALK}\n\n## Actions\n\nNone.\n");
    assert_eq!(best(&[("retro.md", &named)], "retro")[0], "retro.md#Minutes");
}

#[test]
fn a_document_is_found_by_each_of_its_names() {
    let named = format!("---\ntitle: Handbook\naliases: [Playbook]\n---\n# Rules\n\n{TALK}\n");
    let files = [
        ("Receipts/1.md", "Paid."),
        ("Canoe day.md", ""),
        ("x.md", &named),
        ("y.md", "The handbook is a playbook."),
    ];
    for (query, path) in
        [("receipts", "Receipts/1.md"), ("canoe", "Canoe day.md"), ("handbook", "x.md"), ("playbook", "x.md")]
    {
        assert!(best(&files, query)[0].starts_with(path), "{query}");
    }
}

#[test]
fn targets_and_ids_are_no_words_and_fill_no_snippet() {
    let links =
        "https://v.example/XyzqKmw7oUX and [the guide](../design/UX/some-long-page.md#top) to colours";
    assert_eq!(best(&[("a.md", links), ("b.md", "On UX.")], "UX"), ["b.md#"]);
    assert_eq!(best(&[("a.md", links)], "XyzqKmw7oUX"), ["a.md#"]);
    let folder = Folder::with(&[("a.md", links)]);
    let index = Index::build(&workspace(&folder)).unwrap();
    let mut hits = index.search("colours");
    let hit = hits.next().unwrap();
    assert_eq!(
        hits.snippet(&hit, 300),
        [(1, "https://v.example/XyzqKmw7oUX and [the guide](…) to colours".into())]
    );
}

#[test]
fn neither_one_file_nor_its_copies_flood_the_hits() {
    let other = (
        "z.md",
        "## Other\n\nSomeone asked in passing, between two longer items, who looks after the linter these days.\n",
    );
    let long: String = (0..20).map(|number| format!("## Linter {number}\n\n{TALK}\n")).collect();
    assert!(best(&[("long.md", &long), other], "linter")[..6].contains(&"z.md#Other".to_owned()));

    let (copy, paths) =
        (format!("## Linter\n\n{TALK}\n"), (0..20).map(|n| format!("v{n}/guide.md")).collect::<Vec<_>>());
    let files: Vec<_> = paths.iter().map(|path| (path.as_str(), copy.as_str())).chain([other]).collect();
    assert_eq!(best(&files, "linter")[..3], ["v0/guide.md#Linter", "z.md#Other", "v1/guide.md#Linter"]);
}

#[test]
fn the_rest_of_a_document_counts_for_its_sections() {
    let (about, aside) = ("## A\n\nrefund\n\n## B\n\ninvoice\n", "## A\n\nrefund\n\n## B\n\nholiday\n");
    assert!(best(&[("a.md", aside), ("b.md", about)], "refund invoice").ends_with(&["a.md#A".to_owned()]));
}

#[test]
fn optional_vowel_marks_are_ignored() {
    for (written, query) in [("שָׁלוֹם", "שלום"), ("كَتَبَ", "كتب"), ("كتــب", "كَتَبَ")]
    {
        assert_eq!(best(&[("a.md", written)], query), ["a.md#"], "{query}");
    }
}

#[tokio::test]
async fn a_title_names_a_document_of_one_section_too() {
    let body = "The group met at noon, went through every open point in turn, and agreed on dates, costs, owners and risks.";
    let fx = crate::fixture(&[
        ("a.md", &format!("## Kayak\n\n{body}\n")),
        ("b.md", &format!("# Kayak\n\n{body}\n")),
    ]);
    assert_eq!(crate::ranked(&fx.agent, "kayak").await, ["b.md", "a.md"]);
}

#[tokio::test]
async fn phrases_on_one_line_come_first() {
    let fx = crate::fixture(&[("a.md", "東京の\n会議は\n明日\n"), ("b.md", "東京の、会議は\n明日か\n")]);
    assert_eq!(crate::ranked(&fx.agent, "東京 会議").await, ["b.md", "a.md"]);
}

/// Documents are scored in order of a bound, so one that is too low would put a better hit after a worse.
#[test]
fn hits_are_in_order_of_score_however_the_average_length_has_moved() {
    let words = ["river", "river", "river", "the", "the", "load_user", "user", "canoe"];
    let (folder, mut random, mut index) = (Folder::empty(), fastrand::Rng::with_seed(3), Index::default());
    let notes = workspace(&folder);
    for number in 0..200 {
        // No two sections are copies, and no document has so many that its hits are moved down.
        let mut text =
            |most| (0..random.usize(1..most)).map(|_| words[random.usize(..8)]).collect::<Vec<_>>();
        let sections =
            [1, 2, 3].map(|n| format!("## {}\n\n{} {number} {n}\n", text(2)[0], text(40).join(" ")));
        notes.open_buffer(&format!("{} {number}.md", text(2)[0]), sections.concat()).unwrap();
    }
    for filler in [0, 200, 300, 20_000, 100] {
        notes.open_buffer("other.md", "filler ".repeat(filler)).unwrap();
        index.update(&notes).unwrap();
        for query in ["river", "the", "canoe river", "load_user", "load_user river 7"] {
            let scores: Vec<_> = index.search(query).map(|hit| hit.score).collect();
            assert!(scores.len() > 300 && scores.is_sorted_by(|a, b| a >= b), "{query}, {filler}");
        }
    }
}

//! Headings beyond CommonMark, and reading one section.

use arc_core::Code;
use arc_core::tools::{ListFiles, ReadFile};
use insta::assert_snapshot;

use crate::fixture;

#[tokio::test]
async fn html_and_mdx_have_headings_and_formulas_have_none() {
    let fx = fixture(&[
        (
            "a.md",
            "<div>\n<H1 align=\"center\">\n<img src=\"x.png\"> R&amp;D\n</H1>\n<!-- <h2>No</h2> -->\n</div>\n\n$$\nx\n=\ny\n\nz\n=\n1\n$$\n\nReal\n====\n",
        ),
        (
            "b.mdx",
            "<Tabs>\n  <Tab title=\"a\">\n    ## Install\n\n    ```sh\n    # comment\n    ```\n\n    ### Linux\n  </Tab>\n</Tabs>\n",
        ),
    ]);
    let files = fx.agent.call(ListFiles::new()).await.unwrap().data.files;
    let headings: Vec<_> =
        files.iter().flat_map(|file| &file.headings).map(|h| (h.line, h.level, &*h.text)).collect();
    assert_eq!(headings, [(2, 1, "R&D"), (18, 1, "Real"), (3, 2, "Install"), (9, 3, "Linux")]);
}

#[tokio::test]
async fn a_section_is_named_by_its_heading_or_its_anchor() {
    let fx =
        fixture(&[("a.md", "# Plan\n## Key `dates`!\n### Notes\nx\n## C#\n### Notes\n## C {#plain}\nend\n")]);
    for (name, expected) in [
        ("Key dates!", (2, 4)),
        ("#key-dates", (2, 4)),
        ("## key dates", (2, 4)),
        ("C#", (5, 6)),
        ("C", (7, 8)),
        ("plain", (7, 8)),
        ("notes-1", (6, 6)),
        ("Key dates > Notes", (3, 4)),
        ("plan", (1, 8)),
    ] {
        let lines = fx.agent.call(ReadFile::new("a.md").section(name)).await.unwrap().data.lines;
        assert_eq!((lines[0].line, lines[lines.len() - 1].line), expected, "{name}");
    }
    assert_snapshot!(fx.agent.call(ReadFile::new("a.md#notes")).await.unwrap().text, @r"
    a.md
    3: ### Notes
    4: x
    [other sections of that name: lines 6-6]
    [lines 3-4 of 8]
    ");
    let error = fx.agent.call(ReadFile::new("a.md").section("dates")).await.unwrap_err();
    assert_eq!((error.code(), error.hint()), (Code::NotFound, Some(r#"did you mean "Key dates!"?"#)));
}

#[tokio::test]
async fn a_name_is_found_with_a_space_that_only_looks_plain() {
    let fx = fixture(&[("Call 9.15\u{202f}AM.md", "notes")]);
    assert_eq!(fx.agent.call(ReadFile::new("Call 9.15 AM.md")).await.unwrap().path, "Call 9.15\u{202f}AM.md");
}

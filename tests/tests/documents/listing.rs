use arc_core::Code;
use arc_core::tools::ListFiles;
use arc_tests::{Calls, Fixture, Folder, tokens};
use insta::assert_snapshot;
use serde_json::json;

use crate::{fixture, listed};

#[tokio::test]
async fn headings_are_commonmarks() {
    let text = "---\ntitle: Not one\n---\n# The *real* `one` #\n\n```sh\n# comment\n```\n\nTwo\nlines\n---\n\n    # code\n\n\
        <!--\n# hidden\n-->\n\n> ### [Quoted][q] &amp; ![badge](b.svg)\n\n#tag\n\n[q]: /url\n";
    let fx = fixture(&[
        ("a.md", text),
        ("b/rule.md", "---\nSetext\n---\n"),
        ("b/toml.md", "+++\n# note\na = 1\n+++\n"),
        ("c.mdx", ""),
    ]);
    assert_snapshot!(fx.agent.call(ListFiles::new()).await.unwrap().text, @r#"
    a.md (18 words) ("Not one")
      4 # The real one
      10 ## Two lines
      20 ### Quoted &
    b/rule.md (1 word)
      2 ## Setext
    b/toml.md (3 words)
    c.mdx (0 words)
    [4 documents]
    "#);
}

#[tokio::test]
async fn words_are_counted_in_text_without_spaces() {
    let fx = fixture(&[("ja.md", "来週の会議は東京で開きます。"), ("mixed.md", "# Rust の所有権 is it")]);
    let files = fx.agent.call(ListFiles::new()).await.unwrap().data.files;
    assert_eq!(files.iter().map(|file| file.words).collect::<Vec<_>>(), [7, 5]);
}

#[tokio::test]
async fn a_large_folder_opens_with_an_overview() {
    let folder = Folder::empty();
    for number in 0..900 {
        folder.write(&format!("docs/{}/{number}.md", ["api", "api", "guide"][number % 3]), "# A title\n");
    }
    let fx = Fixture::new(folder);
    let pages = fx.agent.pages("list_files", json!({})).await;
    assert_snapshot!(pages[0].text.lines().take(6).collect::<Vec<_>>().join("\n"), @r"
    900 documents, too many for one reply. The largest subfolders:
    docs/ 900
    docs/api/ 600
    docs/guide/ 300

    docs/api/0.md (2 words)
    ");
    assert_eq!(pages[0].data["folders"][2], json!({"path": "docs/guide", "files": 300}));
    assert!(pages[1].data["folders"].is_null());
    assert_eq!(fx.agent.ok("list_files", json!({"path": "docs/guide/"})).await.data["total"], 300);
}

#[tokio::test]
async fn gitignore_applies_with_no_repository_and_read_file_is_exempt() {
    let fx = fixture(&[
        (".gitignore", "\u{feff}build/\r\n*.tmp.md\r\n/top.md\r\n"),
        ("sub/.gitignore", "!keep.tmp.md\n"),
        ("build/out.md", "out"),
        ("a.tmp.md", ""),
        ("top.md", ""),
        ("sub/top.md", ""),
        ("sub/keep.tmp.md", ""),
    ]);
    assert_eq!(listed(&fx.agent).await, ["sub/keep.tmp.md", "sub/top.md"]);
    assert_eq!(fx.room.documents().await.unwrap(), ["sub/keep.tmp.md", "sub/top.md"]);
    assert_eq!(fx.agent.ok("read_file", json!({"path": "build/out.md"})).await.data["total_lines"], 1);
    assert_snapshot!(fx.agent.ok("list_files", json!({"path": "build/out.md"})).await.text,
        @r#"[build/out.md is ignored by .gitignore; read it all the same with `read_file` path "build/out.md"]"#);
}

#[tokio::test]
async fn the_repositorys_gitignore_reaches_a_work_folder_inside_it() {
    let fx = fixture(&[
        (".gitignore", "/docs/gen/\nout/\n*.x.md\n"),
        ("docs/a.md", ""),
        ("docs/gen/b.md", ""),
        ("out/c.x.md", ""),
    ]);
    let docs = fx.host.room(fx.folder.join("docs")).unwrap().agent("a");
    assert_eq!(listed(&docs).await, ["a.md", "gen/b.md"], "outside a repository, nothing above counts");
    fx.folder.git(&["init", "-q"]);
    assert_eq!(listed(&docs).await, ["a.md"]);
    let chosen = fx.host.room(fx.folder.join("out")).unwrap().agent("a");
    assert_eq!(listed(&chosen).await, ["c.x.md"], "an ignored folder was chosen on purpose");
    fx.folder.write(".gitignore", "a.md\n");
    assert_eq!(listed(&docs).await, ["gen/b.md"]);
}

#[tokio::test]
async fn a_mistyped_path_suggests_the_nearest() {
    let fx = fixture(&[("docs/plan.md", ""), ("docs/2026-budget.md", ""), ("guides/setup.md", "")]);
    for (tool, path, hint) in [
        ("read_file", "docs/plna.md", "did you mean docs/plan.md?"),
        ("read_file", "Plan.md", "did you mean docs/plan.md?"),
        ("read_file", "budget.md", "did you mean docs/2026-budget.md?"),
        ("read_file", "unlike-any.md", "see what there is with `list_files`"),
        ("list_files", "guide", "did you mean guides?"),
    ] {
        let error = fx.agent.refused(tool, json!({"path": path})).await;
        assert_eq!((error.code(), error.hint()), (Code::NotFound, Some(hint)));
    }
    let error = fx.agent.refused("search_documents", json!({"query": "a", "path": "dcos"})).await;
    assert_eq!(error.hint(), Some("did you mean docs?"));
}

#[tokio::test]
async fn the_six_tools_are_cheap_to_offer() {
    let tools = fixture(&[]).agent.tools();
    let cost = |tool: &arc_core::tools::ToolInfo| {
        tokens(
            &json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema})
                .to_string(),
        )
    };
    assert_eq!(tools[5].name, "list_links");
    let total: usize = tools[..6].iter().map(cost).sum();
    assert!(total <= 750, "{total} tokens");
}

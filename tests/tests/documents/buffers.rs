use std::sync::Mutex;
use std::sync::mpsc;

use arc_core::Code;
use arc_core::tools::{CheckQuotes, Quote, QuoteStatus, ReadFile, SearchDocuments, SearchText, Source};
use arc_tests::{Fixture, Folder};

use crate::{NONE, both_ways, fixture, holders, listed};

#[tokio::test]
async fn every_tool_sees_a_buffer_until_it_is_closed() {
    for fx in both_ways(&[("a.md", "wombat\n")]) {
        assert_eq!(holders(&fx.agent, "wombat").await, ["a.md"]);
        fx.room.open_buffer("./a.md", "\u{feff}# New\r\nquokka\r\n").unwrap();
        fx.folder.write("a.md", "wombat again\n");
        assert_eq!(holders(&fx.agent, "wombat").await, NONE);
        assert_eq!(holders(&fx.agent, "quokka").await, ["a.md"]);
        let read = fx.agent.call(ReadFile::new("a.md")).await.unwrap();
        assert_eq!(
            (read.source, read.text.as_str()),
            (Source::Editor, "a.md (as in the editor)\n1: # New\n2: quokka")
        );
        let checked = fx.agent.call(CheckQuotes::new([Quote::new("a.md", 2, "quokka")])).await.unwrap();
        assert_eq!(checked.results[0].status, QuoteStatus::Exact);

        fx.room.close_buffer("a.md").unwrap();
        assert_eq!(holders(&fx.agent, "again").await, ["a.md"]);
        assert_eq!(fx.agent.call(ReadFile::new("a.md")).await.unwrap().source, Source::Disk);
    }
}

#[tokio::test]
async fn a_buffer_needs_no_file() {
    let fx = fixture(&[(".gitignore", "build/\n"), ("z.md", "")]);
    fx.room.open_buffer("new/café.md", "quokka").unwrap();
    fx.room.open_buffer("build/out.md", "quokka").unwrap();
    assert_eq!(listed(&fx.agent).await, ["new/café.md", "z.md"]);
    assert_eq!(fx.room.documents().await.unwrap(), ["new/café.md", "z.md"]);
    assert_eq!(fx.agent.call(SearchText::new("quokka").path("new")).await.unwrap().total, 1);
    fx.agent.call(ReadFile::new("build/out.md")).await.unwrap();

    fx.folder.write("new/cafe\u{301}.md", "saved in another normal form");
    assert_eq!(listed(&fx.agent).await.len(), 2);
    assert_eq!(holders(&fx.agent, "saved").await, NONE);
    assert_eq!(fx.agent.call(ReadFile::new("new/cafe\u{301}.md")).await.unwrap().source, Source::Editor);
}

#[tokio::test]
async fn buffers_are_limited_in_size_and_in_all() {
    let (fx, most) = (fixture(&[]), "a".repeat(32 << 20));
    assert_eq!(fx.room.open_buffer("a.md", format!("{most}a")).unwrap_err().code(), Code::TooLarge);
    (0..8).for_each(|number| fx.room.open_buffer(&format!("{number}.md"), most.clone()).unwrap());
    assert_eq!(fx.room.open_buffer("a.md", "a").unwrap_err().code(), Code::TooLarge);
    fx.room.open_buffer("0.md", "less").unwrap();
    fx.room.open_buffer("a.md", "a").unwrap();
}

/// The build is held at its progress report, which it makes while it has the index locked.
#[tokio::test(flavor = "multi_thread")]
async fn a_build_blocks_only_ranked_search_and_may_be_cancelled() {
    let folder = Folder::with(&[("a.md", "quokka")]);
    (0..17).for_each(|number| {
        folder.write(&format!("big{number}.md"), format!("wombat{}", " ".repeat(1 << 20)))
    });
    let fx = Fixture::new(folder);
    let ((started, has_started), (go_on, may_go_on)) = (mpsc::channel(), mpsc::channel::<()>());
    let may_go_on = Mutex::new(may_go_on);
    let builder = fx.agent.clone().with_progress(move |doing| {
        started.send(doing.to_owned()).unwrap();
        may_go_on.lock().unwrap().recv().unwrap();
    });
    let build = tokio::spawn(async move { builder.call(SearchDocuments::new("quokka")).await });
    assert_eq!(has_started.recv().unwrap(), "indexing 18 documents");

    fx.room.open_buffer("b.md", "quokka").unwrap();
    fx.agent.call(ReadFile::new("a.md")).await.unwrap();
    assert_eq!(fx.agent.call(SearchText::new("quokka")).await.unwrap().total, 2);

    build.abort();
    assert!(build.await.unwrap_err().is_cancelled());
    go_on.send(()).unwrap();
    assert_eq!(holders(&fx.agent, "quokka").await, ["a.md", "b.md"]);
    assert_eq!(fx.agent.call(SearchDocuments::new("wombat").limit(50)).await.unwrap().hits.len(), 17);
}

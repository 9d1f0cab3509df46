//! The manual's links lead somewhere, and the Rust in its guides is code that other tests run.

use std::fs;
use std::path::PathBuf;

use arc_core::Host;
use arc_core::tools::{LinkDirection, ListLinks};
use arc_tests::repository_root;

/// Each file of a folder of the repository that has this extension, with its text.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(repository_root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn unindented(text: &str) -> String {
    text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn no_link_to_a_page_or_a_heading_is_broken() {
    let host = Host::builder().build().unwrap();
    let agent = host.room(repository_root()).unwrap().agent("reader");
    for path in ["README.md", "docs"] {
        let broken = agent.call(ListLinks::new(LinkDirection::Broken).path(path)).await.unwrap();
        assert_eq!(broken.total, 0, "{}", broken.text);
    }
}

#[test]
fn each_rust_block_of_a_guide_is_from_an_example_or_the_readme() {
    let sources = [files("arc-core/examples", "rs"), files(".", "md")].concat();
    let sources: Vec<_> = sources.iter().map(|(_, text)| unindented(text)).collect();
    let mut blocks = 0;
    for (path, text) in files("docs/guides", "md") {
        for rest in text.split("```rust\n").skip(1) {
            let block = unindented(rest.split_once("```").unwrap().0);
            assert!(sources.iter().any(|source| source.contains(&block)), "{path:?} has:\n{block}");
            blocks += 1;
        }
    }
    assert!(blocks > 0);
}

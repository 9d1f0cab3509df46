//! The document tools, through the public API and on real folders.

mod boundary;
mod budget;
mod buffers;
mod context;
mod encodings;
mod engines;
mod filters;
mod freshness;
mod growth;
mod links;
mod listing;
mod paging;
mod quotes;
mod ranking;
mod relevance;
mod sections;
mod shell;
mod text_search;

use arc_core::tools::{ListFiles, SearchDocuments, SearchText};
use arc_core::workspace::Workspace;
use arc_core::{Agent, Host, Scope};
use arc_tests::{Fixture, Folder};

fn fixture(files: &[(&str, &str)]) -> Fixture {
    Fixture::new(Folder::with(files))
}

fn workspace(folder: &Folder) -> Workspace {
    Workspace::open(Scope::new(folder.path()).unwrap()).unwrap()
}

/// Fills a folder past the size at which every file is checked on every call, so that a test of a
/// watched folder depends on the watches.
fn padded(folder: Folder) -> Folder {
    (0..40).for_each(|number| folder.write(&format!("zz/{number}.md"), "padding\n"));
    folder
}

/// The same files in a room that is watched, and in one that is walked on every call.
fn both_ways(files: &[(&str, &str)]) -> [Fixture; 2] {
    [true, false].map(|watch| {
        Fixture::on(Host::builder().watch_folders(watch).build().unwrap(), padded(Folder::with(files)))
    })
}

/// The paths on the first page of the listing, without the padding.
async fn listed(agent: &Agent) -> Vec<String> {
    let files = agent.call(ListFiles::new()).await.unwrap().data.files;
    files.into_iter().map(|file| file.path).filter(|path| !path.starts_with("zz/")).collect()
}

/// The path of each hit, best first.
async fn ranked(agent: &Agent, query: &str) -> Vec<String> {
    agent.call(SearchDocuments::new(query)).await.unwrap().data.hits.into_iter().map(|hit| hit.path).collect()
}

/// The documents that have a word, on which both kinds of search must agree.
async fn holders(agent: &Agent, word: &str) -> Vec<String> {
    let mut hits = ranked(agent, word).await;
    hits.sort();
    let matches = agent.call(SearchText::new(word)).await.unwrap().data.matches;
    assert_eq!(hits, matches.into_iter().map(|found| found.path).collect::<Vec<_>>());
    hits
}

const NONE: [&str; 0] = [];

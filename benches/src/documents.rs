//! The document tools: how well they rank, how fast they are, and whether they read CommonMark.

mod commonmark;
mod growth;
mod peers;
mod quality;
mod questions;
mod speed;
mod stopwatch;

use std::path::Path;

use arc_core::tools::{ListFiles, ListedFile, Tool};
use arc_core::{Agent, Host};
use tokio::runtime::Runtime;

use crate::{Row, Setup};

pub use growth::run as growth;
pub use questions::run as questions;
pub use speed::{ranking, speed};

pub fn quality(setup: &Setup) -> Vec<Row> {
    [commonmark::run(setup), quality::cranfield(setup), quality::japanese(setup)]
        .into_iter()
        .flatten()
        .collect()
}

/// A new host with one room, called as an embedding application would.
struct Subject {
    agent: Agent,
    _host: Host,
    runtime: Runtime,
}

impl Subject {
    fn new(folder: &Path) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let host = Host::builder().build().unwrap();
        Self { agent: host.room(folder).unwrap().agent("bench"), _host: host, runtime }
    }

    fn call<T: Tool>(&self, request: T) -> T::Output {
        self.runtime.block_on(self.agent.call(request)).unwrap().data
    }

    /// Every page of the listing, with each file once.
    fn files(&self) -> Vec<ListedFile> {
        let (mut files, mut request) = (Vec::<ListedFile>::new(), Some(ListFiles::new()));
        while let Some(page) = request.map(|request| self.call(request)) {
            for file in page.files {
                match files.last_mut().filter(|last| last.path == file.path) {
                    Some(last) => last.headings.extend(file.headings),
                    None => files.push(file),
                }
            }
            request = page.next_cursor.map(|cursor| ListFiles::new().cursor(cursor));
        }
        files
    }
}

/// A heading and the text up to the next, as the peers are given it.
struct Section {
    path: String,
    start_line: usize,
    text: String,
}

/// Splits the folder's files at the headings that Arc lists.
fn sections(subject: &Subject, folder: &Path) -> Vec<Section> {
    let mut sections = Vec::new();
    for file in subject.files() {
        let bytes = std::fs::read(folder.join(&file.path)).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        let headings = file.headings.iter().map(|heading| heading.line.min(lines.len() + 1));
        let starts: Vec<_> = [1].into_iter().chain(headings).chain([lines.len() + 1]).collect();
        for pair in starts.windows(2).filter(|pair| pair[0] < pair[1]) {
            let text = lines[pair[0] - 1..pair[1] - 1].join("\n");
            sections.push(Section { path: file.path.clone(), start_line: pair[0], text });
        }
    }
    sections
}

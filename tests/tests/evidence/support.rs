use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use arc_core::tools::{PutArtifact, Receipt};
use arc_core::{Agent, Host};
use arc_tests::{Fixture, Folder, repository_root};
use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// An image of 24 × 16 pixels.
pub fn sample(name: &str) -> Vec<u8> {
    fs::read(repository_root().join("tests/fixtures/images").join(name)).unwrap()
}

/// A PNG that differs from that of any other `n` in what follows its end.
pub fn png(n: usize) -> Vec<u8> {
    [sample("plain.png"), n.to_be_bytes().into()].concat()
}

pub fn png_of_size(n: usize, bytes: usize) -> Vec<u8> {
    let mut image = png(n);
    image.resize(bytes, 0);
    image
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn put_arguments(bytes: &[u8]) -> Value {
    json!({"action": "put", "data_base64": base64(bytes), "alt": "A square"})
}

pub fn with(mut arguments: Value, name: &str, value: impl Into<Value>) -> Value {
    arguments[name] = value.into();
    arguments
}

pub async fn put(agent: &Agent, bytes: Vec<u8>) -> Receipt {
    agent.call(PutArtifact::new(bytes, "A square")).await.unwrap().data
}

pub fn host_in(state: &Path) -> Host {
    Host::builder().state_dir(state).build().unwrap()
}

/// A room whose host keeps its state in `state`.
pub fn lasting(state: &Folder) -> Fixture {
    Fixture::on(host_in(state.path()), Folder::empty())
}

/// The same room in a new host.
pub fn restart(fixture: Fixture, state: &Folder) -> Fixture {
    drop(fixture.host);
    Fixture::on(host_in(state.path()), fixture.folder)
}

pub fn blob_count(state: &Path) -> usize {
    fs::read_dir(state.join("blobs")).unwrap().count()
}

/// The mode, time of writing and hash of `path` and of everything under it.
pub fn survey(path: &Path) -> BTreeMap<PathBuf, (u32, i64, String)> {
    let metadata = fs::metadata(path).unwrap();
    let hash = if metadata.is_file() { sha256(&fs::read(path).unwrap()) } else { String::new() };
    let mut found = BTreeMap::from([(path.to_owned(), (metadata.mode(), metadata.mtime_nsec(), hash))]);
    for entry in fs::read_dir(path).into_iter().flatten() {
        found.extend(survey(&entry.unwrap().path()));
    }
    found
}

/// The test cases of a JUnit file as another parser reads them: each one's name, and the text of its elements.
pub fn junit(file: &Path) -> Value {
    let script = "import json, sys, xml.etree.ElementTree as xml; cases = xml.parse(sys.argv[1]).iter('testcase'); \
                  print(json.dumps([{'name': case.get('name'), **{part.tag: part.text for part in case}} for case in cases]))";
    arc_tests::succeed(arc_tests::python().args(["-c", script]).arg(file)).parse().unwrap()
}

//! The documents of a work folder, as they are on disk and in the editor.
//!
//! [`read`] opens one document and keeps nothing. A [`Mirror`] keeps all of them in memory and hands
//! out [`Snapshot`]s, each as fresh as the moment it was asked for. Knows nothing of searching.

mod buffers;
mod document;
mod fault;
mod mirror;
mod open;
mod outline;
pub(crate) mod parallel;
mod reading;
mod rules;
mod snapshot;
mod tree;
mod walk;
mod watch;

use std::sync::Arc;

pub(crate) use buffers::Buffers;
pub(crate) use document::Document;
pub(crate) use fault::Fault;
pub(crate) use mirror::Mirror;
pub(crate) use open::Kind;
use open::{Opened, Opener, Root};
pub(crate) use outline::{Heading, Section};
pub(crate) use snapshot::{Skipped, Snapshot};
use tree::Tree;

use crate::cancel::Cancel;
use crate::error::Result;
use crate::policy::{DocPath, Scope};

/// What long work needs from its caller.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub cancel: &'a Cancel,
    /// Told what is being done, if that may take over a second.
    pub progress: &'a dyn Fn(&str),
}

/// One document, from its buffer if it has one, whether or not .gitignore ignores it.
pub(crate) fn read(scope: &Scope, buffers: &Buffers, path: &DocPath) -> Result<Arc<Document>, Fault> {
    if let Some(buffer) = buffers.get(path).filter(|buffer| !are_twins(scope, &buffer.path, path)) {
        return Ok(buffer);
    }
    let (spelled, file) = open(scope, path.as_str())?;
    Ok(Arc::new(Document::saved(scope.admit(&spelled).ok_or(Fault::NotPlain)?, file.decode()?)))
}

/// The bytes of a file of any type at a path that the scope has found visible, and its spelling.
#[cfg(feature = "store")]
pub(crate) fn read_bytes(
    scope: &Scope,
    buffers: &Buffers,
    path: &str,
    limit: u64,
) -> Result<(String, Vec<u8>)> {
    let read = match scope.admit(path).and_then(|path| buffers.get(&path)) {
        Some(buffer) if buffer.text.len() as u64 > limit => Err(Fault::TooLarge),
        Some(buffer) => Ok((buffer.path.as_str().to_owned(), buffer.text.as_bytes().to_vec())),
        None => open(scope, path).and_then(|(spelled, file)| Ok((spelled, file.bytes(limit)?))),
    };
    read.map_err(|fault| match fault {
        Fault::TooLarge => {
            let problem = format!("{} is over {limit} bytes", crate::text::inline(path, 200));
            crate::Error::new(crate::Code::TooLarge, problem).with_hint("name a smaller file")
        }
        other => other.about(path),
    })
}

fn open(scope: &Scope, path: &str) -> Result<(String, Opened), Fault> {
    let root = Root::open(scope.folder())?;
    let mut opener = Opener::new(&root);
    match opener.locate(path)? {
        (spelled, Kind::File) => opener.open(&spelled).map(|file| (spelled, file)),
        (_, Kind::Missing) => Err(Fault::Missing),
        (_, Kind::Folder | Kind::Link | Kind::Special) => Err(Fault::NotPlain),
    }
}

/// Whether two spellings of one name are two files on disk, as NFC and NFD can be on Linux.
fn are_twins(scope: &Scope, a: &DocPath, b: &DocPath) -> bool {
    let spelled = |path: &DocPath| locate(scope, path.as_str()).ok().filter(|(_, kind)| *kind == Kind::File);
    a != b && spelled(a) != spelled(b)
}

/// What is at a relative path, and how the disk spells it.
pub(crate) fn locate(scope: &Scope, path: &str) -> Result<(String, Kind), Fault> {
    Opener::new(&Root::open(scope.folder())?).locate(path)
}

/// The paths that a listing would show, in order, by a walk of its own that reads no document.
pub(crate) fn paths(scope: &Arc<Scope>, buffers: &Buffers, cancel: &Cancel) -> Result<Vec<DocPath>> {
    let root = Root::open(scope.folder()).map_err(|fault| fault.about(""))?;
    let mut tree = Tree::new(false);
    tree.notice(scope, &root);
    let mut paths: Vec<_> = tree.revisit(scope, &root, cancel)?.into_iter().flat_map(|r| r.files).collect();
    let edited = buffers.all().1.into_iter().map(|buffer| buffer.path.clone());
    paths.extend(edited.filter(|path| tree.would_list(scope, path)));
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// `folder/name`, where the work folder itself is the empty path.
fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders that hold a path, nearest first, ending with the work folder.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0)).skip(1)
}

/// The keys that are `path` or lie under it, in order.
fn keys_under<K, V>(map: &std::collections::BTreeMap<K, V>, path: &str) -> Vec<K>
where
    K: std::borrow::Borrow<str> + Ord + Clone,
{
    use std::ops::Bound::{Included, Unbounded};
    let prefix = join(path, "");
    let inside = map.range::<str, _>((Included(prefix.as_str()), Unbounded)).map(|(key, _)| key);
    let itself = map.get_key_value(path).filter(|_| !path.is_empty()).map(|(key, _)| key);
    itself.into_iter().chain(inside.take_while(|key| (*key).borrow().starts_with(&prefix))).cloned().collect()
}

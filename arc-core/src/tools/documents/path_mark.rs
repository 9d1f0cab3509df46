//! A place in a list of documents, short enough for a cursor however long the path is.

use serde::{Deserialize, Serialize};

use super::narrowing::Sort;
use crate::budget::cursor::{self, changed, fingerprint};
use crate::error::Result;
use crate::tools::Note;

const MAX_PREFIX_BYTES: usize = 48;

/// A document's [sort key](Sort::key). Of a long path, its start and a fingerprint of all of it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PathMark(i64, String, Option<u32>);

impl PathMark {
    pub(super) fn of((rank, path): (i64, &str)) -> Self {
        let prefix = &path[..path.floor_char_boundary(MAX_PREFIX_BYTES)];
        // These would take up to six bytes each in JSON.
        let prefix =
            prefix.split(|c: char| c.is_control() || matches!(c, '"' | '\\')).next().unwrap_or_default();
        Self(rank, prefix.to_owned(), (prefix != path).then(|| fingerprint(path)))
    }

    /// Where to go on in `items`, which are in order of `key`, and whether the marked item is there.
    /// It is only ever compared with paths in scope, so a made-up one reaches nothing else.
    pub(super) fn find<T>(&self, items: &[T], key: impl Fn(&T) -> (i64, &str)) -> Result<(usize, bool)> {
        let Self(rank, prefix, whole) = self;
        let start = items.partition_point(|item| key(item) < (*rank, prefix.as_str()));
        let sharing = items[start..]
            .iter()
            .map(&key)
            .take_while(|(other, path)| other == rank && path.starts_with(prefix));
        let mut paths = sharing.map(|(_, path)| path);
        match whole {
            None => Ok((start, paths.next() == Some(prefix))),
            Some(whole) => {
                Ok((start + paths.position(|path| fingerprint(path) == *whole).ok_or_else(changed)?, true))
            }
        }
    }
}

/// A closing note as long as one whose cursor has the mark of one of these paths.
pub(super) fn sample_note<'a>(sort: Sort, mut paths: impl Iterator<Item = &'a str>) -> Note {
    let longest = if paths.any(|path| path.len() >= MAX_PREFIX_BYTES / 2) {
        MAX_PREFIX_BYTES
    } else {
        MAX_PREFIX_BYTES / 2
    };
    let sample = &"Zq7_kX2/vB9-mW4.jR6_tY1/hG8-nC3.pL5_dF0/sQ7-xJ2.md"[..longest];
    let position =
        ((if sort == Sort::Path { 0 } else { i64::MIN }, sample, u32::MAX), 999_999, 9999, u32::MAX);
    Note::more("lines 99999-99999 of 99999", &cursor::encode(&(), &position))
}

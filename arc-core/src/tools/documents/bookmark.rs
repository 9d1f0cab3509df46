//! A place in a list of paths, short enough for a cursor however long the path is.

use serde::{Deserialize, Serialize};

use crate::budget::cursor::{changed, fingerprint};
use crate::budget::{Page, cursor};
use crate::error::Result;

const MAX_PREFIX_BYTES: usize = 48;

/// The path, or its start and a fingerprint of all of it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Bookmark(String, Option<u32>);

impl Bookmark {
    pub(super) fn of(path: &str) -> Self {
        let prefix = &path[..path.floor_char_boundary(MAX_PREFIX_BYTES)];
        // These would take up to six bytes each in JSON.
        let prefix =
            prefix.split(|c: char| c.is_control() || matches!(c, '"' | '\\')).next().unwrap_or_default();
        Self(prefix.to_owned(), (prefix != path).then(|| fingerprint(path)))
    }

    /// Where to go on in `items`, which are in path order, and whether the marked item is there.
    /// It is only ever compared with paths in scope, so a made-up one reaches nothing else.
    pub(super) fn find<T>(&self, items: &[T], path: impl Fn(&T) -> &str) -> Result<(usize, bool)> {
        let Self(prefix, whole) = self;
        let start = items.partition_point(|item| path(item) < prefix.as_str());
        let mut sharing = items[start..].iter().map(&path).take_while(|path| path.starts_with(prefix));
        match whole {
            None => Ok((start, sharing.next() == Some(prefix))),
            Some(whole) => {
                Ok((start + sharing.position(|path| fingerprint(path) == *whole).ok_or_else(changed)?, true))
            }
        }
    }
}

/// Keeps room on the page for a closing line whose cursor has a bookmark of one of these paths.
pub(super) fn reserve<'a>(page: &mut Page, paths: impl Iterator<Item = &'a str>) {
    let longest = paths
        .map(str::len)
        .find(|&length| length >= MAX_PREFIX_BYTES / 2)
        .map_or(MAX_PREFIX_BYTES / 2, |_| MAX_PREFIX_BYTES);
    let sample = &"Zq7_kX2/vB9-mW4.jR6_tY1/hG8-nC3.pL5_dF0/sQ7-xJ2.md"[..longest];
    let position = ((sample, u32::MAX), 999_999, 999_999, u32::MAX);
    page.reserve(&cursor::footer("lines 99999-99999 of 99999", &cursor::encode(&(), &position)));
}

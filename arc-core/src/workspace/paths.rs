//! Relative paths with `/`, in which the work folder itself is the empty path.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folder and the name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders that hold a path, nearest first, ending with the work folder.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0)).skip(1)
}

/// The keys that are `path` or lie under it, in order.
pub(super) fn keys_under<K: Borrow<str> + Ord + Clone, V>(map: &BTreeMap<K, V>, path: &str) -> Vec<K> {
    let prefix = join(path, "");
    let inside = map.range::<str, _>((Included(prefix.as_str()), Unbounded)).map(|(key, _)| key);
    let itself = map.get_key_value(path).filter(|_| !path.is_empty()).map(|(key, _)| key);
    itself.into_iter().chain(inside.take_while(|key| (*key).borrow().starts_with(&prefix))).cloned().collect()
}

//! The files that Git's index lists, in scope or not, to which no `.gitignore` applies. They are never shown.

use std::sync::Arc;

use parking_lot::Mutex;

use super::database::Database;
use super::reftable::varint;
use super::repository::Repository;
use crate::platform::stat::Stat;

/// Of the file, and again of its paths, which it may hold as changes to one another.
const MAX_BYTES: usize = 256 << 20;
/// What an entry has of `stat`, before its hash.
const STAT_BYTES: usize = 40;
/// Set in the first byte of an entry's flags if two more bytes of them follow.
const EXTENDED: u8 = 0x40;

type Paths = Arc<[Vec<u8>]>;

/// Remembers an index until Git puts another file in its place.
#[derive(Debug, Default)]
pub(crate) struct StagedFiles(Mutex<Option<(Stat, Paths)>>);

impl StagedFiles {
    /// Their paths from the work folder, in byte order. `None` if there is no index that can be read.
    pub(crate) fn paths(&self, repository: &Repository) -> Option<Paths> {
        let database = Arc::clone(&repository.reader.lock().database);
        // Opening a pipe could hang.
        let metadata = database
            .index
            .metadata()
            .ok()
            .filter(|found| found.is_file() && found.len() <= MAX_BYTES as u64)?;
        let (stat, mut known) =
            (Stat::of(&cap_std::fs::Metadata::from_just_metadata(metadata)), self.0.lock());
        if known.as_ref().is_none_or(|(earlier, _)| *earlier != stat) {
            *known = read(&database).map(|paths| (stat, paths));
        }
        known.as_ref().map(|(_, paths)| Arc::clone(paths))
    }
}

fn read(database: &Database) -> Option<Paths> {
    let all = parse(&std::fs::read(&database.index).ok()?, database.store.object_hash().len_in_bytes())?;
    let prefix: Vec<u8> = database.prefix.iter().flat_map(|name| name.iter().chain(b"/")).copied().collect();
    let paths = all.iter().filter_map(|path| path.strip_prefix(&prefix[..]));
    // Git stages none of these, and they could lead out of the folder.
    let is_plain =
        |path: &&[u8]| path.split(|&byte| byte == b'/').all(|name| !matches!(name, b"" | b"." | b".."));
    Some(paths.filter(is_plain).map(<[u8]>::to_vec).collect())
}

/// The path of each entry. A split index has only those that were staged since it was last split.
fn parse(index: &[u8], hash_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let (&[b'D', b'I', b'R', b'C', 0, 0, 0, version @ 2..=4, a, b, c, d], mut rest) =
        index.split_first_chunk()?
    else {
        return None;
    };
    let (mut paths, mut path, mut total) = (Vec::new(), Vec::new(), 0);
    for _ in 0..u32::from_be_bytes([a, b, c, d]) {
        let flags = STAT_BYTES + hash_bytes;
        let fixed = flags + if rest.get(flags)? & EXTENDED == 0 { 2 } else { 4 };
        rest = rest.get(fixed..)?;
        let dropped = if version == 4 { varint(&mut rest)? } else { path.len() };
        let length = memchr::memchr(0, rest)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&rest[..length]);
        let padded = if version == 4 { length + 1 } else { (fixed + length + 1).next_multiple_of(8) - fixed };
        (rest, total) = (rest.get(padded..)?, total + path.len());
        paths.push((total <= MAX_BYTES).then(|| path.clone())?);
    }
    Some(paths)
}

//! Finding HEAD where references are kept in a reftable, which gix cannot read.
//!
//! A stack of tables is listed in `tables.list`, oldest first. A table starts with blocks of references
//! in the order of their names. Its index, object and log blocks come after those, and are not read.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use gix::ObjectId;

/// As many as Git follows.
const MAX_SYMBOLIC_DEPTH: usize = 5;
/// Git may merge tables, and delete them, after the list has been read.
const ATTEMPTS: usize = 8;
const BLOCK_HEADER_BYTES: usize = 4;

enum Value {
    Deleted,
    Object(ObjectId),
    Symbolic(Vec<u8>),
}

/// `None` if HEAD names a branch that has no commit yet.
pub(super) fn head(git_dir: &Path, common_dir: &Path) -> io::Result<Option<ObjectId>> {
    // A linked worktree has a HEAD of its own, and shares the branches.
    let mut value = find_in_stack(&git_dir.join("reftable"), b"HEAD")?.ok_or_else(malformed)?;
    for _ in 0..MAX_SYMBOLIC_DEPTH {
        value = match value {
            Value::Deleted => return Ok(None),
            Value::Object(id) => return Ok(Some(id)),
            Value::Symbolic(name) => {
                find_in_stack(&common_dir.join("reftable"), &name)?.unwrap_or(Value::Deleted)
            }
        };
    }
    Err(malformed())
}

fn find_in_stack(stack: &Path, name: &[u8]) -> io::Result<Option<Value>> {
    let find = || {
        let list = std::fs::read_to_string(stack.join("tables.list"))?;
        let tables = list.lines().rev().filter(|table| !table.is_empty() && !table.contains('/'));
        tables.map(|table| find_in_table(&stack.join(table), name)).find_map(Result::transpose).transpose()
    };
    let was_replaced = |found: &io::Result<_>| found.as_ref().is_err_and(|e| e.kind() == ErrorKind::NotFound);
    (1..ATTEMPTS).map(|_| find()).find(|found| !was_replaced(found)).unwrap_or_else(find)
}

fn find_in_table(path: &Path, name: &[u8]) -> io::Result<Option<Value>> {
    let mut table = File::open(path)?;
    let mut read = |start: usize, length: usize| {
        let mut bytes = vec![0; length];
        table.seek(SeekFrom::Start(start as u64))?;
        table.read_exact(&mut bytes).map(|()| bytes)
    };
    let header = read(0, 28)?;
    let (header_bytes, hash_bytes) = match (&header[..5], &header[24..]) {
        (b"REFT\x01", _) => (24, 20),
        (b"REFT\x02", b"sha1") => (28, 20),
        (b"REFT\x02", b"s256") => (28, 32),
        _ => return Err(malformed()),
    };
    let block_size = big_endian(&header[5..8]);

    // The first block's length counts the table's header too.
    let (mut start, mut skipped) = (0, header_bytes);
    loop {
        let block_header = read(start + skipped, BLOCK_HEADER_BYTES)?;
        if block_header[0] != b'r' {
            return Ok(None);
        }
        let length = big_endian(&block_header[1..]);
        let block = read(start, length + 1)?;
        let body = block.get(skipped + BLOCK_HEADER_BYTES..length).ok_or_else(malformed)?;
        match find_in_block(body, name, hash_bytes).ok_or_else(malformed)? {
            (Ordering::Less, _) => {}
            (order, value) => return Ok(order.is_eq().then_some(value)),
        }
        let is_padded = block[length] == 0;
        (start, skipped) = (start + if is_padded { block_size.max(length) } else { length }, 0);
    }
}

/// The first record at or after `wanted`, or else the last, and how its name compares. `None` if malformed.
fn find_in_block(body: &[u8], wanted: &[u8], hash_bytes: usize) -> Option<(Ordering, Value)> {
    let (body, restarts) = body.split_last_chunk::<2>()?;
    let mut rest = body.get(..body.len().checked_sub(3 * big_endian(restarts))?)?;
    let mut name = Vec::new();
    loop {
        name.truncate(varint(&mut rest)?);
        let length_and_type = varint(&mut rest)?;
        name.extend(rest.split_off(..length_and_type >> 3)?);
        let _update_index = varint(&mut rest)?;
        let value = match length_and_type & 7 {
            0 => Value::Deleted,
            // The second hash is what a tag points to.
            hashes @ (1 | 2) => {
                let hashes = rest.split_off(..hashes * hash_bytes)?;
                Value::Object(ObjectId::try_from(&hashes[hashes.len() - hash_bytes..]).ok()?)
            }
            3 => {
                let length = varint(&mut rest)?;
                Value::Symbolic(rest.split_off(..length)?.to_vec())
            }
            _ => return None,
        };
        let order = name.as_slice().cmp(wanted);
        if order.is_ge() || rest.is_empty() {
            return Some((order, value));
        }
    }
}

/// Seven bits to a byte, where each byte that is continued also adds one.
pub(super) fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *rest.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn malformed() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "a table is malformed")
}

//! The paths in a repository's index, which are those that Git tracks.

const SIGNATURE: &[u8] = b"DIRC";
/// The times, ids, mode and size that begin an entry.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// In version 4 an entry may repeat the whole path before it, so long ones would multiply the index's size.
const MAX_REPEATED_BYTES: usize = 4096;

/// Reads versions 2 to 4. `None` if it is damaged.
///
/// Of a split index it reads only the changes, so most files count as untracked and stay out of a seal if hidden.
pub(super) fn paths(index: &[u8], hash_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let mut rest = index.strip_prefix(SIGNATURE)?;
    let (version, count) = (u32::from_be_bytes(take(&mut rest)?), u32::from_be_bytes(take(&mut rest)?));
    (2..=4).contains(&version).then_some(())?;
    let mut paths = Vec::<Vec<u8>>::new();
    for _ in 0..count {
        let before = rest.len();
        rest = rest.get(STAT_BYTES + hash_bytes..)?;
        if u16::from_be_bytes(take(&mut rest)?) & HAS_MORE_FLAGS != 0 {
            take::<2>(&mut rest)?;
        }
        let mut path = Vec::new();
        if version == 4 {
            let previous = paths.last().map_or(&[][..], Vec::as_slice);
            let repeated = previous.len().checked_sub(varint(&mut rest)?)?;
            path.extend(previous.get(..repeated).filter(|_| repeated <= MAX_REPEATED_BYTES)?);
        }
        let end = memchr::memchr(0, rest)?;
        path.extend(&rest[..end]);
        rest = &rest[end + 1..];
        if version < 4 {
            let length = before - rest.len();
            rest = rest.get(length.next_multiple_of(8) - length..)?;
        }
        paths.push(path);
    }
    paths.sort_unstable();
    Some(paths)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (bytes, after) = rest.split_first_chunk()?;
    *rest = after;
    Some(*bytes)
}

/// How many bytes of the previous path to drop.
fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let [byte] = take(rest)?;
        number |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_longer_than_any_file_has_is_not_repeated() {
        let entry = |name: &[u8]| [&[0; STAT_BYTES + 20 + 3][..], name, b"\0"].concat();
        let index = |first: &[u8]| [&b"DIRC\0\0\0\x04\0\0\0\x02"[..], &entry(first), &entry(b"b")].concat();
        assert_eq!(paths(&index(b"a"), 20), Some(vec![b"a".into(), b"ab".into()]));
        assert_eq!(paths(&index(&[b'a'; 5000]), 20), None);
    }
}

//! The format of the token table, shared with the build script that writes it.
//!
//! It is an open-addressed hash table of little-endian [`Slot`]s, in which zero is an empty slot,
//! beside the bytes of all tokens end to end. Both are used where they lie in the executable.

pub const SLOTS: usize = 320_000;

/// From the top: 17 bits of the hash, 18 of rank, 21 of offset into the tokens' bytes, 8 of length.
pub type Slot = u64;

pub const TAG_SHIFT: u32 = 47;
pub const RANK_SHIFT: u32 = 29;
pub const OFFSET_SHIFT: u32 = 8;

/// The slots in which to look for a token, in order, and the tag that its own slot carries.
pub fn probe(token: &[u8]) -> (impl Iterator<Item = usize> + use<>, u64) {
    let hash = token.iter().fold(0, |hash: u64, &byte| {
        (hash.rotate_left(23) ^ (u64::from(byte) + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    let first = (((hash >> 32) * SLOTS as u64) >> 32) as usize;
    ((first..SLOTS).chain(0..first), (hash >> 15) & 0x1_ffff)
}

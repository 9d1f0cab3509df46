//! Cursors: a position, and a check that ties it to the call it came from.
//!
//! A cursor is neither secret nor signed. Put nothing in it that the caller may not see, and treat
//! what comes out of it as the caller's input.

use std::hash::{DefaultHasher, Hasher};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::error::{Code, Error, Result};

const CHECK_BYTES: usize = 3;
const MAX_CURSOR_BYTES: usize = 16 << 10;

/// `call` is the tool's name and the arguments that must stay the same. Tuples make the shortest positions.
pub(crate) fn encode(call: &impl Serialize, position: &impl Serialize) -> String {
    let mut bytes = serde_json::to_vec(position).unwrap_or_default();
    bytes.extend(check(call, &bytes));
    URL_SAFE_NO_PAD.encode(bytes)
}

pub(crate) fn decode<P: DeserializeOwned>(call: &impl Serialize, cursor: &str) -> Result<P> {
    let position = || {
        let bytes =
            URL_SAFE_NO_PAD.decode(Some(cursor.trim()).filter(|c| c.len() <= MAX_CURSOR_BYTES)?).ok()?;
        let (position, given) = bytes.split_last_chunk()?;
        serde_json::from_slice(Some(position).filter(|p| check(call, p) == *given)?).ok()
    };
    position().ok_or_else(|| {
        Error::argument("cursor", "did not come from this call")
            .with_hint("repeat the call that gave it, with the same arguments, or leave it out to start over")
    })
}

/// [`decode`] for a tool's optional `cursor` argument.
pub(crate) fn decode_optional<P: DeserializeOwned>(
    call: &impl Serialize,
    cursor: Option<&str>,
) -> Result<Option<P>> {
    cursor.map(|cursor| decode(call, cursor)).transpose()
}

fn check(call: &impl Serialize, position: &[u8]) -> [u8; CHECK_BYTES] {
    let digest = Sha256::new()
        .chain_update(serde_json::to_vec(call).unwrap_or_default())
        .chain_update(position)
        .finalize();
    std::array::from_fn(|index| digest[index])
}

pub(crate) fn changed() -> Error {
    stale("the file has changed")
}

/// The error for a cursor into something that is no longer the same. `change` says what happened to it.
pub(crate) fn stale(change: &str) -> Error {
    Error::new(Code::StaleCursor, format!("{change} since that cursor was given"))
        .with_hint("start again without the cursor")
}

/// Tells one state of a text from another, in any process of the same build.
pub(crate) fn fingerprint(content: &str) -> u32 {
    let mut hasher = DefaultHasher::new();
    hasher.write(content.as_bytes());
    hasher.finish() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_works_only_for_its_own_call() {
        let cursor = encode(&("read_file", "a.md"), &(12, 0));
        assert_eq!(decode(&("read_file", "a.md"), &cursor), Ok((12, 0)));
        assert!(decode::<(u32, u32)>(&("read_file", "b.md"), &cursor).is_err());
        assert!(decode::<(u32, u32)>(&("read_file", "a.md"), &cursor[1..]).is_err());
    }
}

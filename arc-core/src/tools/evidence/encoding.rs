//! Base64 as callers write it: wrapped or not, padded or not, in either alphabet, or in a `data:` URL.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::error::{Error, Result};
use crate::store::{MAX_IMAGE_BYTES, too_large};

/// The size follows from the length, so too much is refused without being decoded.
pub(super) fn decode(given: &str) -> Result<Vec<u8>> {
    let payload = given.trim_start().strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    let payload = payload.map_or(given, |(_claimed_type, payload)| payload);
    let unpadded = payload.trim_end_matches(|c: char| c == '=' || c.is_ascii_whitespace());
    let symbols = || unpadded.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let size = symbols().count() * 3 / 4;
    if size > MAX_IMAGE_BYTES {
        return Err(too_large(size));
    }
    let standard = symbols().map(|symbol| match symbol {
        b'-' => b'+',
        b'_' => b'/',
        symbol => symbol,
    });
    let refusal =
        |problem| Error::argument("data_base64", problem).with_hint("send the whole image file, in base64");
    match STANDARD_NO_PAD.decode(standard.collect::<Vec<_>>()) {
        Ok(bytes) if bytes.is_empty() => Err(refusal("is empty")),
        Ok(bytes) => Ok(bytes),
        Err(_) => Err(refusal("is not base64, or is cut short")),
    }
}

//! Telling an image by its content. Only its header is read; nothing is ever decoded.

use sha2::{Digest, Sha256};

use crate::error::{Code, Error, Result};

pub(crate) const MAX_IMAGE_BYTES: usize = 8 << 20;

/// What names a stored image.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct BlobId {
    pub sha256: String,
    pub media_type: String,
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    crate::text::hex(&Sha256::digest(bytes))
}

/// Bytes that may be stored.
#[derive(Debug)]
pub(crate) struct Image {
    pub(super) bytes: Vec<u8>,
    pub(super) blob: BlobId,
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Image {
    pub(crate) fn new(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_IMAGE_BYTES {
            return Err(too_large(bytes.len()));
        }
        let media_type = media_type(&bytes).ok_or_else(|| unsupported(&bytes))?;
        let (width, height) = dimensions(&bytes).ok_or_else(|| {
            Error::new(
                Code::UnsupportedMedia,
                format!("the bytes start like {media_type}, but its header is damaged"),
            )
            .with_hint("send the whole file")
        })?;
        let blob = BlobId { sha256: sha256(&bytes), media_type: media_type.to_owned() };
        Ok(Self { bytes, blob, width, height })
    }

    pub(crate) fn sha256(&self) -> &str {
        &self.blob.sha256
    }
}

pub(crate) fn too_large(bytes: usize) -> Error {
    Error::new(
        Code::TooLarge,
        format!("the image has {bytes} bytes, and the limit is {MAX_IMAGE_BYTES} (8 MiB)"),
    )
    .with_hint("crop it, scale it down, or save it as JPEG or WebP")
}

/// `imagesize` goes by as few as three bytes, so the whole signature is checked here.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let at = |offset: usize, mark: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    if at(0, b"\x89PNG\r\n\x1a\n") && at(12, b"IHDR") {
        Some("image/png")
    } else if at(0, b"\xff\xd8\xff") {
        Some("image/jpeg")
    } else if at(0, b"GIF87a") || at(0, b"GIF89a") {
        Some("image/gif")
    } else if at(0, b"RIFF") && at(8, b"WEBPVP8") {
        Some("image/webp")
    } else {
        None
    }
}

fn dimensions(bytes: &[u8]) -> Option<(u32, u32)> {
    let side = |pixels: usize| u32::try_from(pixels).ok().filter(|&pixels| pixels > 0);
    let size = imagesize::blob_size(bytes).ok()?;
    side(size.width).zip(side(size.height))
}

fn unsupported(bytes: &[u8]) -> Error {
    let hint = if bytes.trim_ascii_start().starts_with(b"<") {
        "SVG and HTML can hold scripts: open it in the browser and take a screenshot instead"
    } else {
        "convert it to one of those"
    };
    Error::new(Code::UnsupportedMedia, "the bytes are not PNG, JPEG, GIF or WebP").with_hint(hint)
}

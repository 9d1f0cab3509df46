//! A PNG as a window of decoded rows that moves down it.

use std::io::Cursor;
use std::ops::Range;

use png::{Decoder, DecodingError, Limits, Reader, Transformations};

use super::size::Size;
use crate::error::{Code, Error, Result};

/// As many as the largest screenshot has.
const MAX_PIXELS: u64 = 64_000_000;
const MAX_SIDE: u32 = 100_000;
/// What the decoder may allocate for itself.
const DECODER_BYTES: usize = 16 << 20;
/// How many rows above and below the current one can be read.
const REACH: u32 = 2;
/// Holds those and the current one. A power of two, so that finding a row takes no division.
const WINDOW: u32 = 8;

/// Red, green and blue times alpha, and alpha. So all that is transparent is the same.
pub(super) type Pixel = [u8; 4];

pub(super) struct Rows<'a> {
    pub size: Size,
    name: &'a str,
    reader: Reader<Cursor<&'a [u8]>>,
    channels: usize,
    /// Row `y` lies at `y & mask`. An interlaced image has no row until it has all, so it is held whole.
    bytes: Vec<u8>,
    mask: u32,
    decoded: u32,
}

impl<'a> Rows<'a> {
    pub(super) fn open(name: &'a str, file: &'a [u8]) -> Result<Self> {
        if !file.starts_with(b"\x89PNG\r\n\x1a\n") {
            return Err(Error::new(Code::UnsupportedMedia, format!("{name} is not a PNG"))
                .with_hint("only PNG images can be compared"));
        }
        let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: DECODER_BYTES });
        decoder.set_transformations(Transformations::normalize_to_color8());
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(damaged(name))?.size();
        if u64::from(width) * u64::from(height) > MAX_PIXELS || width.max(height) > MAX_SIDE {
            let limit = format!("the limit is {MAX_PIXELS} pixels, and {MAX_SIDE} a side");
            return Err(Error::new(Code::TooLarge, format!("{name} is {width}x{height}, and {limit}"))
                .with_hint("compare a part of it"));
        }
        let reader = decoder.read_info().map_err(damaged(name))?;
        let (channels, interlaced) = (reader.output_color_type().0.samples(), reader.info().interlaced);
        let (held, mask) = if interlaced { (height, u32::MAX) } else { (WINDOW, WINDOW - 1) };
        let bytes = vec![0; width as usize * channels * held as usize];
        let mut rows = Self { size: Size { width, height }, name, reader, channels, bytes, mask, decoded: 0 };
        if interlaced {
            rows.reader.next_frame(&mut rows.bytes).map_err(damaged(name))?;
            rows.decoded = height;
        }
        Ok(rows)
    }

    /// Makes the rows around `y` readable.
    pub(super) fn advance_to(&mut self, y: u32) -> Result<()> {
        while self.decoded < self.size.height.min(y + REACH + 1) {
            let row = self.span(0..self.size.width, self.decoded);
            if self.reader.read_row(&mut self.bytes[row]).map_err(damaged(self.name))?.is_none() {
                return Err(refusal(self.name, "it has fewer rows than its header says"));
            }
            self.decoded += 1;
        }
        Ok(())
    }

    /// Reads the rest, since damage anywhere is a reason not to vouch for the image.
    pub(super) fn finish(mut self) -> Result<()> {
        self.advance_to(self.size.height)?;
        self.reader.finish().map_err(damaged(self.name))
    }

    /// Equal bytes are equal pixels, since each number of channels has one meaning.
    pub(super) fn bytes(&self, columns: Range<u32>, y: u32) -> &[u8] {
        &self.bytes[self.span(columns, y)]
    }

    pub(super) fn pixel(&self, x: u32, y: u32) -> Pixel {
        let ([red, green, blue], alpha) = match *self.bytes(x..x + 1, y) {
            [red, green, blue] => return [red, green, blue, u8::MAX],
            [red, green, blue, alpha] => ([red, green, blue], alpha),
            [grey, alpha] => ([grey; 3], alpha),
            ref grey => ([grey[0]; 3], u8::MAX),
        };
        let seen = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        [seen(red), seen(green), seen(blue), alpha]
    }

    fn span(&self, columns: Range<u32>, y: u32) -> Range<usize> {
        let row = (y & self.mask) as usize * self.size.width as usize;
        (row + columns.start as usize) * self.channels..(row + columns.end as usize) * self.channels
    }
}

fn damaged(name: &str) -> impl FnOnce(DecodingError) -> Error {
    move |error| match error {
        DecodingError::IoError(_) => refusal(name, "it is cut short"),
        other => refusal(name, other.to_string().trim_end_matches('.')),
    }
}

fn refusal(name: &str, problem: &str) -> Error {
    Error::new(Code::UnsupportedMedia, format!("{name} is a damaged PNG: {problem}"))
        .with_hint("save the whole file again")
}

//! A copy of an image that model APIs and clients accept: cut into tiles, scaled down, or both.

use std::fmt;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits, Rgb, RgbImage};

/// Anthropic's API refuses a longer side once a conversation has more than 20 images.
pub const MAX_SIDE: u32 = 2000;
/// Each costs the model up to a few thousand tokens.
pub const MAX_TILES: u32 = 4;
/// The largest screenshot, at four bytes a pixel, with some to spare.
const MAX_DECODED_BYTES: u64 = 300 << 20;

#[derive(Debug)]
pub struct Tiles {
    pub tiles: Vec<Vec<u8>>,
    pub format: ImageFormat,
    /// Of all the tiles together.
    size: (u32, u32),
    scale: f64,
}

/// Makes at most `max_tiles` tiles, of at most `max_bytes` together.
pub fn fit(bytes: &[u8], max_bytes: usize, max_tiles: u32) -> ImageResult<Tiles> {
    let original = decode(bytes)?;
    let (width, height) = (f64::from(original.width()), f64::from(original.height()));
    let (short, long, side) = (width.min(height), width.max(height), f64::from(MAX_SIDE));
    // A picture of ordinary shape stays in one piece. A long page would be unreadable so.
    let tiles = if long > short * 2.0 { max_tiles.max(1) } else { 1 };
    let mut scale = (side / short).min(side * f64::from(tiles) / long).min(1.0);
    loop {
        let size = ((width * scale).round().max(1.0) as u32, (height * scale).round().max(1.0) as u32);
        let scaled = (scale < 1.0).then(|| original.thumbnail_exact(size.0, size.1));
        let mut total = 0;
        // PNG keeps text sharp, and JPEG makes a photograph small.
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let tiles = encode_tiles(scaled.as_ref().unwrap_or(&original), format)?;
            total = tiles.iter().map(Vec::len).sum();
            if total <= max_bytes {
                return Ok(Tiles { tiles, format, size, scale });
            }
        }
        scale *= (max_bytes as f64 / total as f64).sqrt().min(0.95) * 0.95;
    }
}

/// The image as a viewer shows it: upright, and on white where it is transparent.
fn decode(bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    if !image.color().has_alpha() {
        return Ok(image.into_rgb8().into());
    }
    let image = image.into_rgba8();
    let on_white = |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u16::from);
        Rgb([red, green, blue].map(|channel| (255 - (255 - channel) * alpha / 255) as u8))
    };
    Ok(RgbImage::from_fn(image.width(), image.height(), on_white).into())
}

fn encode_tiles(image: &DynamicImage, format: ImageFormat) -> ImageResult<Vec<Vec<u8>>> {
    let (width, height) = (image.width(), image.height());
    let length = width.max(height);
    let step = length.div_ceil(length.div_ceil(MAX_SIDE));
    let encode = |start| {
        let tile = if height > width {
            image.crop_imm(0, start, width, step)
        } else {
            image.crop_imm(start, 0, step, height)
        };
        let mut bytes = Cursor::new(Vec::new());
        tile.write_to(&mut bytes, format).map(|()| bytes.into_inner())
    };
    (0..length).step_by(step as usize).map(encode).collect()
}

impl fmt::Display for Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.size;
        match self.scale {
            1.0 if self.format == ImageFormat::Jpeg => f.write_str("a compressed copy at full size")?,
            1.0 => f.write_str("a copy at full size")?,
            scale => write!(f, "a copy scaled to {:.0}%, {width}x{height}", scale * 100.0)?,
        }
        match self.tiles.len() {
            1 => Ok(()),
            count if height > width => write!(f, ", in {count} tiles from top to bottom"),
            count => write!(f, ", in {count} tiles from left to right"),
        }
    }
}

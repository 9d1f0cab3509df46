//! The contrast of a text against what is behind it.

use std::fmt;
use std::io::Cursor;

use serde::Deserialize;

/// The contrast of a text against what is behind it. It displays as `4.54 (#767676 on #ffffff)`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// WCAG's ratio, from 1 to 21.
    pub ratio: f64,
    /// The text's red, green and blue on the screen, after any opacity.
    pub text: [u8; 3],
    /// The same for what is behind it.
    pub background: [u8; 3],
    /// An image, a gradient or an effect is behind the text, so the background is the median of the pixels there.
    #[serde(default)]
    pub sampled: bool,
}

/// A line of text whose background only a screenshot can tell.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Sample {
    /// Red, green and blue from 0 to 255, and alpha from 0 to 1.
    colour: [f64; 4],
    /// The width and height of the screenshot in which `line` is right.
    size: [f64; 2],
    /// Left, top, right and bottom.
    line: [f64; 4],
}

impl Sample {
    /// Letters cover less than half of their line, so its median pixel is one of the background.
    pub(super) fn contrast_in(&self, png: &[u8]) -> Option<Contrast> {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
        let mut bytes = vec![0; reader.output_buffer_size()?];
        let image = reader.next_frame(&mut bytes).ok()?;
        let off = |side: u32, expected: f64| (f64::from(side) - expected).abs() > 2.0;
        let channels = image.color_type.samples();
        if channels < 3 || off(image.width, self.size[0]) || off(image.height, self.size[1]) {
            return None;
        }
        let [left, top, right, bottom] = self.line.map(|side| side.round() as usize);
        let rows = bytes.chunks_exact(image.line_size).take(bottom).skip(top);
        let pixels = rows.flat_map(|row| row.chunks_exact(channels).take(right).skip(left));
        let mut pixels: Vec<_> = pixels.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        pixels.sort_by_cached_key(|pixel| luminance(*pixel).to_bits());
        let background = *pixels.get(pixels.len() / 2)?;
        let alpha = self.colour[3];
        let mixed = |part: usize| self.colour[part] * alpha + f64::from(background[part]) * (1.0 - alpha);
        let text = [0, 1, 2].map(|part| mixed(part).round() as u8);
        let [one, other] = [text, background].map(|colour| luminance(colour) + 0.05);
        Some(Contrast { ratio: one.max(other) / one.min(other), text, background, sampled: true })
    }
}

fn luminance(colour: [u8; 3]) -> f64 {
    let [red, green, blue] = colour.map(|part| match f64::from(part) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

impl Contrast {
    /// The ratio to two places. It is rounded down, so that it never passes a threshold that the text misses.
    pub(crate) fn rounded(&self) -> f64 {
        (self.ratio * 100.0 + 1e-6).floor() / 100.0
    }
}

impl fmt::Display for Contrast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [text, background] = [self.text, self.background].map(|colour| crate::text::hex(&colour));
        let about = if self.sampled { "about " } else { "" };
        write!(f, "{} (#{text} on {about}#{background})", self.rounded())
    }
}

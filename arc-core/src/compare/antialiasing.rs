//! Telling an edge that is smoothed differently from one that has changed.
//!
//! The idea is that of Vyšniauskas (2009): a smoothed pixel lies on a slope of brightness, at one end of which
//! is a flat area.

use std::cmp::{max_by_key, min_by_key};

use super::rows::{Pixel, Rows};
use super::size::Size;

/// With this many neighbours of its own colour, a pixel is part of a flat area.
const FLAT_FROM: usize = 3;
/// By how much of 255 a channel may miss the mix of an edge's two sides, as gamma and rounding make it.
const MIX_TOLERANCE: i64 = 16;

/// Whether a pixel that differs is, in either image, a blend across an edge that both have.
pub(super) fn explains(a: &Rows, b: &Rows, shared: Size, x: u32, y: u32) -> bool {
    is_blend(a, b, shared, x, y) || is_blend(b, a, shared, x, y)
}

fn is_blend(image: &Rows, other: &Rows, shared: Size, x: u32, y: u32) -> bool {
    let pixel = image.pixel(x, y);
    let (mut alike, mut darkest, mut brightest) = (0, pixel, pixel);
    for (x, y) in neighbours(shared, x, y) {
        let near = image.pixel(x, y);
        alike += usize::from(near == pixel);
        if alike == FLAT_FROM {
            return false;
        }
        darkest = min_by_key(darkest, near, |colour| brightness(*colour));
        brightest = max_by_key(near, brightest, |colour| brightness(*colour));
    }
    let is_mix = |colour| is_mix(colour, darkest, brightest);
    if pixel == darkest || pixel == brightest || !is_mix(pixel) || !is_mix(other.pixel(x, y)) {
        return false;
    }
    neighbours(shared, x, y).any(|(x, y)| {
        let side = image.pixel(x, y);
        [darkest, brightest].map(brightness).contains(&brightness(side))
            && side == other.pixel(x, y)
            && is_flat(image, shared, x, y)
            && is_flat(other, shared, x, y)
    })
}

/// A colour that is no mix of the two sides is a change wherever it lies, as when a border turns red.
fn is_mix(colour: Pixel, dark: Pixel, bright: Pixel) -> bool {
    let [own, low, high] = [colour, dark, bright].map(|pixel| i64::from(brightness(pixel)));
    let is_near = |channel: usize| {
        let [found, from, to] = [colour, dark, bright].map(|pixel| i64::from(pixel[channel]));
        (from + (to - from) * (own - low) / (high - low).max(1) - found).abs() <= MIX_TOLERANCE
    };
    (low..=high).contains(&own) && (0..colour.len()).all(is_near)
}

fn is_flat(image: &Rows, shared: Size, x: u32, y: u32) -> bool {
    let pixel = image.pixel(x, y);
    neighbours(shared, x, y).filter(|&(x, y)| image.pixel(x, y) == pixel).nth(FLAT_FROM - 1).is_some()
}

fn neighbours(shared: Size, x: u32, y: u32) -> impl Iterator<Item = (u32, u32)> {
    const AROUND: [(i32, i32); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
    let places =
        AROUND.into_iter().map(move |(dx, dy)| (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)));
    places.filter(move |&(x, y)| x < shared.width && y < shared.height)
}

/// Luma by BT.601, over white, in thousandths.
fn brightness([red, green, blue, alpha]: Pixel) -> u32 {
    299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) + 1000 * u32::from(u8::MAX - alpha)
}

//! Compares two PNG images: how many pixels differ, and where. It makes no image.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let found = arc_core::compare::pngs(&std::fs::read("before.png")?, &std::fs::read("after.png")?)?;
//! for region in &found.regions {
//!     println!("{} × {} at {}, {}", region.width, region.height, region.x, region.y);
//! }
//! # Ok(()) }
//! ```

mod antialiasing;
mod regions;
mod rows;
mod size;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::text::counted;
use regions::Grid;
pub use regions::Region;
use rows::{Pixel, Rows};
pub use size::Size;

/// By how much of 255 a channel may differ unseen. Shadows and gradients are rounded this differently.
const TOLERANCE: u8 = 2;
/// How many pixels of a row are compared as bytes, before any is looked at by itself.
const RUN: u32 = 32;

/// How two images differ.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The pixels that differ by more than antialiasing, and those that only one image has.
    pub changed_pixels: u64,
    /// At most 20 boxes that hold them all, from the top.
    pub regions: Vec<Region>,
    /// The size of each image, if the two differ in that. They are compared from their top left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sizes: Option<[Size; 2]>,
}

/// Compares two PNG files of up to 64 million pixels, with a few rows of each in memory. It blocks.
///
/// Fails with `unsupported_media` if one is no PNG or is damaged, and with `too_large` before it decodes a
/// larger one.
pub fn pngs(first: &[u8], second: &[u8]) -> Result<Comparison> {
    named_pngs([("the first image", first), ("the second image", second)])
}

/// The same, with what to call each image in a refusal.
pub(crate) fn named_pngs([first, second]: [(&str, &[u8]); 2]) -> Result<Comparison> {
    let (mut a, mut b) = (Rows::open(first.0, first.1)?, Rows::open(second.0, second.1)?);
    let sizes = [a.size, b.size];
    let shared = Size { width: a.size.width.min(b.size.width), height: a.size.height.min(b.size.height) };
    let (mut grid, mut changed_pixels) = (Grid::new(shared), 0);
    for y in 0..shared.height {
        a.advance_to(y)?;
        b.advance_to(y)?;
        for start in (0..shared.width).step_by(RUN as usize) {
            let run = start..shared.width.min(start + RUN);
            if a.bytes(run.clone(), y) == b.bytes(run.clone(), y) {
                continue;
            }
            for x in run.filter(|&x| differ(a.pixel(x, y), b.pixel(x, y))) {
                if !antialiasing::explains(&a, &b, shared, x, y) {
                    changed_pixels += 1;
                    grid.mark(x, y);
                }
            }
        }
    }
    a.finish()?;
    b.finish()?;

    let unshared: Vec<_> = sizes.iter().flat_map(|size| Region::beyond(shared, *size)).collect();
    changed_pixels += unshared.iter().map(Region::area).sum::<u64>();
    Ok(Comparison {
        changed_pixels,
        regions: grid.regions(unshared),
        sizes: (sizes[0] != sizes[1]).then_some(sizes),
    })
}

fn differ(a: Pixel, b: Pixel) -> bool {
    a.iter().zip(b).any(|(a, b)| a.abs_diff(b) > TOLERANCE)
}

/// Reads "1204 pixels changed in 2 regions", and says if the sizes differ.
impl std::fmt::Display for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.changed_pixels {
            0 => f.write_str("no pixel changed")?,
            pixels => write!(
                f,
                "{} changed in {}",
                counted(pixels as usize, "pixel"),
                counted(self.regions.len(), "region")
            )?,
        }
        self.sizes.map_or(Ok(()), |[a, b]| {
            write!(f, "; the images differ in size: {}x{} and {}x{}", a.width, a.height, b.width, b.height)
        })
    }
}
